package source

import (
	"regexp"
	"testing"
)

var located = regexp.MustCompile(`^(f|base):[1-9]\d*: `)

func FuzzParseAndExtend(f *testing.F) {
	for _, seed := range []string{
		"steps: [{amend: a, get: /x}, {after: b, name: c}, {remove: a}, {replace: b, post: /y}]\nwithout: [map.k, steps.b.get]",
		"map: {k: [1], z: &x {y: ~}}\nfirst: [*x]\n---\n", "a: &a [*a]", "a: &a [x, x]\nb: &b [*a, *a]\nc: [*b, *b]",
		"\xff\xfea\x00:\x00 \x001\x00", "? [a]\n: !t b\n<<: {}", "a: |\r\n  b\r\n\tc",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := Parse("f", content)
		if err == nil {
			base, _ := Parse("base", []byte("steps: [{name: a, get: /a}, {name: b, get: /b}]\nmap: {k: {v: 1}}\nfirst: [1]"))
			before := dump(base.Root)
			file.Extend(base, file.Root.Get("without").OneOrMore(), func(path string) Merging {
				return map[string]Merging{"/steps": Editing, "/first": Preceding}[path]
			})
			dump(file.Root)
			if err = file.Err(); dump(base.Root) != before {
				t.Fatal("the base has changed")
			}
		}
		if err != nil && !located.MatchString(err.Error()) {
			t.Fatalf("the error has no line: %v", err)
		}
	})
}
