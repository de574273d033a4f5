package expression

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// Record is a map of the file that describes a Go struct.
type Record[T any] []filler[T]

type filler[T any] func(Variables, *T) error

// Field ties a key of a Record to a member of its struct.
type Field[T any] struct {
	key      string
	stated   bool
	required bool
	compile  func(scope Scope, node source.Node, required bool) filler[T]
}

// Stated makes the key mandatory.
func (f Field[T]) Stated() Field[T] {
	f.stated = true
	return f
}

// Required is Stated, and makes empty text an error.
func (f Field[T]) Required() Field[T] {
	f.required = true
	return f.Stated()
}

// NewRecord compiles a map that has the given fields, and may have otherKeys.
func NewRecord[T any](scope Scope, node source.Node, fields []Field[T], otherKeys ...string) (record Record[T]) {
	var keys []string
	for _, field := range fields {
		keys = append(keys, field.key)
	}
	node.Only(slices.Concat(keys, otherKeys)...)
	for _, field := range fields {
		if field.stated {
			node.Need(field.key)
		}
		if entry := node.Get(field.key); entry.Present() {
			record = append(record, field.compile(scope, entry, field.required))
		}
	}
	return record
}

// Fill sets the members whose keys the file has, and leaves the others.
func (r Record[T]) Fill(variables Variables, into *T) error {
	for _, fill := range r {
		if err := fill(variables, into); err != nil {
			return err
		}
	}
	return nil
}

func scalarField[T, V any](key string, compile func(Scope, source.Node) *Scalar, convert func(any) (V, error), member func(*T) *V) Field[T] {
	return Field[T]{key: key, compile: func(scope Scope, node source.Node, required bool) filler[T] {
		scalar := compile(scope, node)
		return func(variables Variables, into *T) (err error) {
			*member(into), err = As(scalar, variables, func(v any) (none V, _ error) {
				if required && (v == nil || v == "") {
					return none, errors.New("the value is missing")
				}
				return convert(v)
			})
			return err
		}
	}}
}

// TextField is a field of text.
func TextField[T any](key string, member func(*T) *string) Field[T] {
	return scalarField(key, Scope.Text, value.Text, member)
}

var code = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9_]{0,63}|\d{1,5})$`)

// CodeField is a field of text that may be logged. What a shop puts there may be
// a sentence that quotes the buyer, so anything but a code becomes the fallback.
func CodeField[T any](key, fallback string, member func(*T) *string) Field[T] {
	compile := func(scope Scope, node source.Node) *Scalar {
		scalar := scope.Text(node)
		if scalar.IsConstant() && !code.MatchString(node.Text()) {
			node.Fail("%s is one word, such as out_of_stock", node.Key)
		}
		return scalar
	}
	return scalarField(key, compile, func(v any) (string, error) {
		text, err := value.Text(v)
		if !code.MatchString(text) {
			text = fallback
		}
		return text, err
	}, member)
}

// MoneyField is a field of money. If its key is there, so must the amount be.
func MoneyField[T any](key string, member func(*T) *commerce.Money) Field[T] {
	return scalarField(key, Scope.Money, value.Money, member)
}

// OptionalMoneyField is a field of money that is zero if the amount is missing.
func OptionalMoneyField[T any](key string, member func(*T) *commerce.Money) Field[T] {
	return scalarField(key, Scope.Money, func(v any) (commerce.Money, error) {
		if v == nil {
			return 0, nil
		}
		return value.Money(v)
	}, member)
}

// TextsField is a list of texts. Each of its values in the file gives one or a list.
func TextsField[T any](key string, member func(*T) *[]string) Field[T] {
	return Field[T]{key: key, compile: func(scope Scope, node source.Node, _ bool) filler[T] {
		var entries Record[T]
		for _, entry := range node.OneOrMore() {
			scalar := scope.Text(entry)
			entries = append(entries, func(variables Variables, into *T) error {
				texts, err := As(scalar, variables, value.Texts)
				*member(into) = append(*member(into), texts...)
				return err
			})
		}
		return entries.Fill
	}}
}

// IntegerField is a field that holds a whole number.
func IntegerField[T any](key string, member func(*T) *int) Field[T] {
	return scalarField(key, Scope.Text, value.Integer, member)
}

// BoolField is a field that is true or false.
func BoolField[T any](key string, member func(*T) *bool) Field[T] {
	return scalarField(key, Scope.Condition, value.Bool, member)
}

// WordField is a field that holds one of the given words, and no expression.
func WordField[T any, W ~string](key string, words []string, member func(*T) *W) Field[T] {
	return Field[T]{key: key, compile: func(_ Scope, node source.Node, _ bool) filler[T] {
		word := W(node.OneOf(words...))
		return func(_ Variables, into *T) error {
			*member(into) = word
			return nil
		}
	}}
}

// ChoiceField is a field whose value is one of the given words, or missing.
func ChoiceField[T any, W ~string](key string, words []W, member func(*T) *W) Field[T] {
	convert := func(v any) (W, error) {
		text, err := value.Text(v)
		if text != "" && !slices.Contains(words, W(text)) {
			return "", fmt.Errorf("the value is not one of %v", words)
		}
		return W(text), err
	}
	return scalarField(key, func(scope Scope, node source.Node) *Scalar {
		scalar := scope.Text(node)
		if _, err := convert(node.Text()); scalar.IsConstant() && err != nil {
			node.Fail("%s: %w", key, err)
		}
		return scalar
	}, convert, member)
}

// TimeField is a field that holds a time in RFC 3339, or is missing.
func TimeField[T any](key string, member func(*T) *time.Time) Field[T] {
	return scalarField(key, Scope.Text, readTime, member)
}

// RecordField is a record inside another.
func RecordField[T, E any](key string, fields []Field[E], member func(*T) *E) Field[T] {
	return Field[T]{key: key, compile: func(scope Scope, node source.Node, _ bool) filler[T] {
		record := NewRecord(scope, node, fields)
		return func(variables Variables, into *T) error { return record.Fill(variables, member(into)) }
	}}
}

// ListField is a list of records, each of which may have RepeatKeys.
func ListField[T, E any](key string, fields []Field[E], member func(*T) *[]E) Field[T] {
	return Field[T]{key: key, compile: func(scope Scope, node source.Node, _ bool) filler[T] {
		var entries Record[T]
		for _, entry := range node.List() {
			repeat, inner := scope.Repeat(entry)
			record := NewRecord(inner, entry.Called("an entry of "+key), fields, RepeatKeys...)
			entries = append(entries, func(variables Variables, into *T) error {
				return repeat.Do(variables, func(variables Variables) error {
					var element E
					err := record.Fill(variables, &element)
					*member(into) = append(*member(into), element)
					return err
				})
			})
		}
		return entries.Fill
	}}
}
