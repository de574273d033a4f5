// Package value is the data that mappings compute with. A value is nil, a
// bool, a string, an int, a [Number], a commerce.Money, an [Element], a []any
// or a map[string]any, and never a float.
//
// A value may be a secret or a buyer's, so errors here name its kind only.
package value

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// ErrBareMoney is the error of writing money out without naming a unit.
var ErrBareMoney = errors.New("money must be written out with to_decimal, to_number, to_centavos or to_brl")

// Number is a number that no int holds, kept as it was written.
type Number struct{ text string }

// NewNumber makes the value of a JSON number.
func NewNumber(text string) any {
	if whole, err := strconv.Atoi(text); err == nil {
		return whole
	}
	return Number{text}
}

// maxDigits keeps 1e999999999 from being computed with.
const maxDigits = 60

// exact reads an int or a Number.
func exact(v any) (decimal.Decimal, bool) {
	switch v := v.(type) {
	case int:
		return decimal.NewFromInt(int64(v)), true
	case Number:
		if len(v.text) <= maxDigits {
			number, err := decimal.NewFromString(v.text)
			return number, err == nil && -maxDigits <= number.Exponent() && number.Exponent() <= maxDigits
		}
	}
	return decimal.Decimal{}, false
}

// Kind says what a value is, for messages.
func Kind(v any) string {
	switch v.(type) {
	case nil:
		return "nothing"
	case bool:
		return "true or false"
	case string:
		return "text"
	case int, Number:
		return "a number"
	case commerce.Money:
		return "money"
	case Element:
		return "XML, which is read with xpath(…)"
	case []any:
		return "a list"
	case map[string]any:
		return "an object"
	}
	return "an unsupported value"
}

// Expected is the error of a value of the wrong kind.
func Expected(want string, got any) error {
	return fmt.Errorf("expected %s, but got %s", want, Kind(got))
}

// Text writes a single value as text. Nothing is the empty text.
func Text(v any) (string, error) {
	switch v := v.(type) {
	case nil:
		return "", nil
	case string:
		return v, nil
	case bool:
		return strconv.FormatBool(v), nil
	case int:
		return strconv.Itoa(v), nil
	case Number:
		return v.text, nil
	case commerce.Money:
		return "", ErrBareMoney
	}
	return "", Expected("text", v)
}

// Texts reads one text or a list of them, and leaves out what is missing or empty.
func Texts(v any) (texts []string, _ error) {
	for _, entry := range OneOrMore(v) {
		text, err := Text(entry)
		if err != nil {
			return nil, err
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	return texts, nil
}

// Integer reads a whole number, also from 2.0 and from "2".
func Integer(v any) (int, error) {
	number := v
	if text, ok := v.(string); ok {
		if ambiguous.MatchString(text) {
			return 0, errAmbiguous
		}
		number = Number{text}
	}
	if read, ok := exact(number); ok {
		if whole, err := strconv.Atoi(read.String()); err == nil {
			return whole, nil
		}
		return 0, errors.New("expected a whole number, but got a fraction or one too large")
	}
	return 0, Expected("a whole number", v)
}

// List reads a list. Nothing is not an empty list: it may be a misspelt member.
func List(v any) ([]any, error) {
	list, ok := v.([]any)
	if !ok {
		return nil, Expected("a list", v)
	}
	return list, nil
}

// OneOrMore reads a list, or a value that stands for a list of one.
func OneOrMore(v any) []any {
	if list, ok := v.([]any); ok {
		return list
	}
	return []any{v}
}

// Bool reads true or false.
func Bool(v any) (bool, error) {
	truth, ok := v.(bool)
	if !ok {
		return false, Expected("true or false", v)
	}
	return truth, nil
}
