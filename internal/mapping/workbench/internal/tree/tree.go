// Package tree is one shape for what an example expects and for what a request
// or a result holds, so that any two can be compared and shown.
package tree

import (
	"iter"
	"strconv"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

// Kind tells how a value compares.
type Kind int

// The kinds of value.
const (
	Absent Kind = iota
	Null
	// String, Number and Bool are JSON's, and differ from each other: "1" is not 1.
	String
	Number
	Bool
	// Text equals anything that is written the same.
	Text
	// Money is in reais, and equals the same amount however it is written.
	Money
	Object
	// Record is an object that has all the members there can be.
	Record
	List
	// Repeated is a list for which a single value stands for a list of one.
	Repeated
)

// Tree is a value with all that it holds.
type Tree struct {
	Kind Kind
	// Key is the name of an object's member.
	Key      string
	Value    string
	Children []Tree
	// At is set for what was read from a file.
	At source.Position
}

// Named makes the value a member.
func (t Tree) Named(key string) Tree {
	t.Key = key
	return t
}

// Get finds a member, or returns an absent value.
func (t Tree) Get(key string) Tree {
	for _, member := range t.Children {
		if member.Key == key {
			return member
		}
	}
	return Tree{}
}

func (t Tree) isObject() bool { return t.Kind == Object || t.Kind == Record }
func (t Tree) isList() bool   { return t.Kind == List || t.Kind == Repeated }

// Leaves yields each single value, with the name of the member that it is in.
func (t Tree) Leaves() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) { t.leaves("", yield) }
}

func (t Tree) leaves(name string, yield func(string, string) bool) bool {
	if t.Key != "" && t.Key != xmlText {
		name = t.Key
	}
	for _, child := range t.Children {
		if !child.leaves(name, yield) {
			return false
		}
	}
	return t.Value == "" || t.Kind == Null || t.Kind == Bool || yield(name, t.Value)
}

// OfText is null for empty text.
func OfText(key, text string) Tree {
	if text == "" {
		return Tree{Kind: Null, Key: key}
	}
	return Tree{Kind: Text, Key: key, Value: text}
}

// OfMoney makes a member that is an amount.
func OfMoney(key string, amount commerce.Money) Tree {
	return Tree{Kind: Money, Key: key, Value: amount.Decimal()}
}

// OfInt makes a member that is a number.
func OfInt(key string, number int) Tree {
	return Tree{Kind: Number, Key: key, Value: strconv.Itoa(number)}
}

// OfBool makes a member that is true or false.
func OfBool(key string, truth bool) Tree {
	return Tree{Kind: Bool, Key: key, Value: strconv.FormatBool(truth)}
}

// OfRecord makes a record.
func OfRecord(members ...Tree) Tree { return Tree{Kind: Record, Children: members} }

// OfList makes a member that is a list.
func OfList[T any](key string, entries []T, convert func(T) Tree) Tree {
	list := Tree{Kind: List, Key: key}
	for _, entry := range entries {
		list.Children = append(list.Children, convert(entry))
	}
	return list
}

// OfTexts makes a member that is a list of text.
func OfTexts(key string, texts []string) Tree {
	return OfList(key, texts, func(text string) Tree { return Tree{Kind: Text, Value: text} })
}
