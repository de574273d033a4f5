package tree

import (
	"fmt"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// Difference is one way in which what happened is not what a file expects.
type Difference struct {
	At source.Position
	// What names the value, or says all.
	What string
	// Want and Got are empty if What says all.
	Want, Got string
}

// Compare holds got to what want states. A member that want leaves out may be
// anything, and one that is null there must be null or absent. A list must have
// as many entries.
func Compare(path string, want, got Tree) (differences []Difference) {
	if got.Kind == Repeated && !want.isList() && want.Kind != Null && want.Kind != Absent {
		want = Tree{Kind: Repeated, Children: []Tree{want}, At: want.At}
	}
	switch {
	case want.Kind == Absent:
	case want.isObject() && got.isObject():
		for _, member := range want.Children {
			differences = append(differences, compareMember(path, member, got)...)
		}
	case want.isList() && got.isList() && len(want.Children) == len(got.Children):
		for i, entry := range want.Children {
			inner := fmt.Sprintf("%s[%d]", path, i)
			if got.Kind == Repeated && len(got.Children) == 1 {
				inner = path
			}
			differences = append(differences, Compare(inner, entry, got.Children[i])...)
		}
	case want.isList() && got.isList():
		return []Difference{{want.At, path, counted(want), counted(got)}}
	case !equal(want, got):
		return []Difference{{want.At, path, shown(want), shown(got)}}
	}
	return differences
}

func compareMember(path string, want, object Tree) []Difference {
	got := object.Get(want.Key)
	if got.Kind == Absent && object.Kind == Record {
		var keys []string
		for _, member := range object.Children {
			keys = append(keys, member.Key)
		}
		return []Difference{{At: want.At, What: fmt.Sprintf("unknown key %q in %s; the keys are: %s", want.Key, path, strings.Join(keys, ", "))}}
	}
	if want.Key != xmlText {
		path += "." + want.Key
	}
	return Compare(path, want, got)
}

func equal(want, got Tree) bool {
	switch {
	case want.Kind == Null:
		return got.Kind == Null || got.Kind == Absent
	case want.isObject() || want.isList():
		return false
	case got.Kind == Money:
		amount, err := value.Reais(want.Value)
		return err == nil && amount.Decimal() == got.Value
	case got.Kind == Number && want.Kind == Number && want.Value != got.Value:
		// An exponent can describe a number too large to compare.
		a, errA := decimal.NewFromString(want.Value)
		b, errB := decimal.NewFromString(got.Value)
		return errA == nil && errB == nil && !strings.ContainsAny(want.Value+got.Value, "eE") && a.Equal(b)
	}
	// An accent looks the same however it is composed, so nobody could see that difference.
	return norm.NFC.String(want.Value) == norm.NFC.String(got.Value) && (got.Kind == Text || got.Kind == want.Kind)
}

func counted(list Tree) string { return fmt.Sprintf("%d: %s", len(list.Children), shown(list)) }

func shown(t Tree) string {
	if t.Kind == Absent || t.Kind == Null {
		return "nothing"
	}
	return t.brief().JSON()
}

// brief drops what says nothing: a record's empty members, and the empty text
// of an XML element.
func (t Tree) brief() Tree {
	children := t.Children
	t.Children = nil
	for _, child := range children {
		if (t.Kind != Record || !child.isEmpty()) && (child.Key != xmlText || child.Value != "") {
			t.Children = append(t.Children, child.brief())
		}
	}
	if len(t.Children) == 1 && t.Children[0].Key == xmlText {
		return t.Children[0].Named(t.Key)
	}
	return t
}
