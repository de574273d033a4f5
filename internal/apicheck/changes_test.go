package apicheck

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"
)

func TestTheListingTellsABreakFromAnAddition(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		before, after string
		breaks, adds  bool
	}{
		{"func F(a int) (err error)", "func F(b int) error", false, false},
		{"type S struct{ F func(a int) }", "type S struct{ F func(b int); hidden int }", false, false},
		{"", "// F is ours.\n//\n// Gateway only.\nfunc F()", false, false},
		{"", "func F()", false, true},
		{"type S struct{ A int }", "type S struct{ A, B int }", false, true},
		{"type T int", "type T int; func (T) M()", false, true},
		{"func F()", "", true, false},
		{"func F()", "// F is ours.\n//\n// Gateway only.\nfunc F()", true, false},
		{"func F(int)", "func F(int, ...string)", true, true},
		{`const C = "a"`, `const C = "b"`, true, true},
		{"type T int", "type T int64", true, true},
		{"type I interface{ A() }", "type I interface{ A(); B() }", true, true},
		{"type I interface{ A() }", "type I interface{ A(); sealed() }", true, true},
		{"type I interface{ A() }", "type I interface{ A(); error }", true, true},
		{"type S struct{ A int }", "type S struct{ A int; hidden []int }", true, false},
		{"type S struct{ A int `json:\"a\"` }", "type S struct{ A int `json:\"b\"` }", true, true},
		{"type T int; func (T) M()", "type T int; func (*T) M()", true, true},
	} {
		before, after := listingOf(t, c.before).lines, listingOf(t, c.after).lines
		if broken, added := missing(before, after), missing(after, before); len(broken) > 0 != c.breaks || len(added) > 0 != c.adds {
			t.Errorf("from %q to %q, %q is lost and %q added", c.before, c.after, broken, added)
		}
	}
}

func TestTheListingSeesATypeDeepInASignature(t *testing.T) {
	t.Parallel()
	l := listingOf(t, "type hidden int; type S struct{ F func() map[string][]*hidden }")
	for object, user := range l.mentioned {
		if object.Name() == "hidden" && user == "p.S" && !l.promised[object] {
			return
		}
	}
	t.Errorf("the types mentioned are %v", l.mentioned)
}

func listingOf(t *testing.T, source string) *listing {
	t.Helper()
	positions, info := token.NewFileSet(), &types.Info{Defs: map[*ast.Ident]types.Object{}}
	file, err := parser.ParseFile(positions, "p.go", "package p\n\n"+source, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := (&types.Config{IgnoreFuncBodies: true}).Check("p", positions, []*ast.File{file}, info)
	if err != nil {
		t.Fatal(err)
	}
	l := newListing()
	l.addPackage(pkg, []*ast.File{file}, info)
	return l
}
