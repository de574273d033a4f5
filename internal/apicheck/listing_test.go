package apicheck

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// gatewayOnly, as the last line of a declaration's comment, leaves it out of the promise.
const gatewayOnly = "Gateway only."

// listing has one line for each thing that a program can rely on, so that any change which
// could break one takes a line away.
type listing struct {
	lines []string
	// promised are the objects that are listed, and mentioned the named types in their lines.
	promised  map[types.Object]bool
	mentioned map[types.Object]string
}

func newListing() *listing {
	return &listing{promised: map[types.Object]bool{}, mentioned: map[types.Object]string{}}
}

func (l *listing) addPackage(pkg *types.Package, files []*ast.File, info *types.Info) {
	withheld := withheldIn(files, info)
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() || withheld[object] {
			continue
		}
		l.promised[object] = true
		name = pkg.Name() + "." + name
		switch object := object.(type) {
		case *types.Const:
			l.add(name, "const %s = %s", l.spell(name, object.Type()), object.Val().ExactString())
		case *types.Var:
			l.add(name, "var %s", l.spell(name, object.Type()))
		case *types.Func:
			l.add(name, "%s", l.spell(name, object.Type()))
		case *types.TypeName:
			l.addType(name, object.Type(), withheld)
		}
	}
}

func (l *listing) addType(name string, defined types.Type, withheld map[types.Object]bool) {
	switch shape := defined.Underlying().(type) {
	case *types.Interface:
		// One line for all methods: one more would break whoever implements it.
		var methods []string
		for method := range shape.Methods() {
			l.promised[method] = true
			methods = append(methods, method.Name()+strings.TrimPrefix(l.spell(name, method.Type()), "func"))
		}
		l.add(name, "interface { %s }", strings.Join(methods, "; "))
		return
	case *types.Struct:
		l.add(name, "struct")
		if types.Comparable(shape) {
			l.add(name, "is comparable")
		}
		for i := range shape.NumFields() {
			if field := shape.Field(i); field.Exported() {
				l.promised[field] = true
				kind := "field"
				if field.Embedded() {
					kind = "embedded"
				}
				l.add(name+"."+field.Name(), "%s %s %s", kind, l.spell(name, field.Type()), shape.Tag(i))
			}
		}
	default:
		l.add(name, "type %s", l.spell(name, shape))
	}
	ofValue := types.NewMethodSet(defined)
	for selection := range types.NewMethodSet(types.NewPointer(defined)).Methods() {
		method, receiver := selection.Obj(), "pointer"
		if ofValue.Lookup(method.Pkg(), method.Name()) != nil {
			receiver = "value"
		}
		if method.Exported() && !withheld[method] {
			l.promised[method] = true
			l.add(name+"."+method.Name(), "%s method %s", receiver, l.spell(name, method.Type()))
		}
	}
}

func (l *listing) add(name, format string, args ...any) {
	l.lines = append(l.lines, strings.TrimSpace(name+" "+fmt.Sprintf(format, args...)))
}

// spell writes a type without the names of parameters, which no program can depend on.
func (l *listing) spell(user string, t types.Type) string {
	return types.TypeString(l.anonymous(user, t), (*types.Package).Name)
}

func (l *listing) anonymous(user string, t types.Type) types.Type {
	switch t := t.(type) {
	case *types.Signature:
		unnamed := func(tuple *types.Tuple) *types.Tuple {
			var all []*types.Var
			for v := range tuple.Variables() {
				all = append(all, types.NewParam(0, nil, "", l.anonymous(user, v.Type())))
			}
			return types.NewTuple(all...)
		}
		return types.NewSignatureType(nil, nil, nil, unnamed(t.Params()), unnamed(t.Results()), t.Variadic())
	case interface{ Obj() *types.TypeName }:
		l.mentioned[t.Obj()] = user
	case *types.Map:
		l.anonymous(user, t.Key())
		l.anonymous(user, t.Elem())
	case interface{ Elem() types.Type }:
		l.anonymous(user, t.Elem())
	}
	return t
}

func withheldIn(files []*ast.File, info *types.Info) map[types.Object]bool {
	withheld := map[types.Object]bool{}
	note := func(comment *ast.CommentGroup, names ...*ast.Ident) {
		for _, name := range names {
			withheld[info.Defs[name]] = strings.HasSuffix(comment.Text(), "\n"+gatewayOnly+"\n")
		}
	}
	for _, file := range files {
		for _, declaration := range file.Decls {
			switch declaration := declaration.(type) {
			case *ast.FuncDecl:
				note(declaration.Doc, declaration.Name)
			case *ast.GenDecl:
				for _, spec := range declaration.Specs {
					switch spec := spec.(type) {
					case *ast.TypeSpec:
						note(declaration.Doc, spec.Name)
					case *ast.ValueSpec:
						note(declaration.Doc, spec.Names...)
					}
				}
			}
		}
	}
	return withheld
}

// missing returns the lines that are not among the others.
func missing(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
