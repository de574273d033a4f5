package value_test

import (
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

func TestABadArgumentInAPredicateIsAnError(t *testing.T) {
	t.Parallel()
	document, err := value.FromXML([]byte(`<r><a>(segredo</a></r>`))
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"//a[contains(1, 2)]", "//a[starts-with(., 2)]", "//a[matches('x', string(.))]"} {
		path, err := value.NewPath(text, nil)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		for name, read := range map[string]func(any) (any, error){"Text": path.Text, "All": path.All} {
			found, err := read(document)
			if found != nil || err == nil || !strings.Contains(err.Error(), "argument") || strings.Contains(err.Error(), "segredo") {
				t.Errorf("%s of %s gives %v and %v, want an error that quotes no value", name, text, found, err)
			}
		}
	}
}

func TestACDATASectionIsPartOfTheTextAroundIt(t *testing.T) {
	path, err := value.NewPath("/a/text()", nil)
	if err != nil {
		t.Fatal(err)
	}
	for document, want := range map[string]string{"<a>\n<![CDATA[39,90]]>\n</a>": "39,90", "<a>1<![CDATA[0]]></a>": "10", "<a>um<b/>dois</a>": "um"} {
		parsed, err := value.FromXML([]byte(document))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := path.Text(parsed); got != want {
			t.Errorf("%q gives %v, %v", document, got, err)
		}
	}
}
