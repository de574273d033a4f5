package apicheck

import (
	"flag"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const (
	module  = "github.com/caddybcp/caddy-bcp"
	root    = "../.."
	golden  = "testdata/api.txt"
	example = "examples/bookshop"
)

var promisedPackages = []string{
	"adapters", "adapters/adaptertest", "card", "card/processortest", "commerce", "commerce/br",
	"host", "pix", "pix/brcode", "pix/providertest", "psp",
}

var promise = flag.Bool("promise", false, "add what is new to "+golden+"; nothing is ever taken out")

func TestThePromisedAPI(t *testing.T) {
	t.Parallel()
	l, third := load(t)

	t.Run("is as listed", func(t *testing.T) {
		text, err := os.ReadFile(golden)
		if err != nil {
			t.Fatal(err)
		}
		listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
		if broken := missing(listed, l.lines); len(broken) > 0 {
			t.Fatalf("removed or changed, which breaks adapters:\n%s", strings.Join(broken, "\n"))
		}
		if *promise {
			if err := os.WriteFile(golden, []byte(strings.Join(slices.Sorted(slices.Values(l.lines)), "\n")+"\n"), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if added := missing(l.lines, listed); len(added) > 0 {
			t.Errorf("not listed; unexport it, end its comment with the paragraph %q, or run this test with -promise:\n%s", gatewayOnly, strings.Join(added, "\n"))
		}
	})

	t.Run("mentions only promised types", func(t *testing.T) {
		for object, user := range l.mentioned {
			if !l.promised[object] && !inStandardLibrary(object) {
				t.Errorf("%s mentions %s.%s", user, object.Pkg().Path(), object.Name())
			}
		}
	})

	t.Run("is enough for an adapter", func(t *testing.T) {
		for _, object := range third.TypesInfo.Uses {
			if pkg := object.Pkg(); pkg != nil && pkg != third.Types && strings.HasPrefix(pkg.Path(), module) && !l.promised[object] {
				t.Errorf("%s uses %s", example, object)
			}
		}
	})
}

func TestEveryOtherPackageSaysThatItIsNotPromised(t *testing.T) {
	t.Parallel()
	comments := map[string]string{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "internal", "testdata", "examples", "e2e"}, entry.Name()):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || path.Dir(name) == ".":
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join(root, name), nil, parser.PackageClauseOnly|parser.ParseComments)
		if err == nil && file.Name.Name != "main" {
			comments[path.Dir(name)] += strings.Join(strings.Fields(file.Doc.Text()), " ")
		}
		return err
	})
	if err != nil || len(comments) <= len(promisedPackages) {
		t.Fatalf("%d packages are found: %v", len(comments), err)
	}
	const disclaimer = "no part of the promised API"
	for name, comment := range comments {
		if slices.Contains(promisedPackages, name) == strings.Contains(comment, disclaimer) {
			t.Errorf("%s must either be promised, or say in its comment that it is %q", name, disclaimer)
		}
	}
}

// load lists the promised packages, and returns the example beside them.
func load(t *testing.T) (l *listing, third *packages.Package) {
	t.Helper()
	patterns := []string{"./" + example}
	for _, name := range promisedPackages {
		patterns = append(patterns, "./"+name)
	}
	mode := packages.NeedName | packages.NeedImports | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo
	loaded, err := packages.Load(&packages.Config{Mode: mode, Dir: root, Context: t.Context()}, patterns...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("the packages do not load: %v", err)
	}
	l = newListing()
	for _, pkg := range loaded {
		if pkg.PkgPath == path.Join(module, example) {
			third = pkg
		} else {
			l.addPackage(pkg.Types, pkg.Syntax, pkg.TypesInfo)
		}
	}
	return l, third
}

func inStandardLibrary(object types.Object) bool {
	if object.Pkg() == nil {
		return true
	}
	domain, _, _ := strings.Cut(object.Pkg().Path(), "/")
	return !strings.Contains(domain, ".")
}
