package expression_test

import (
	"strings"
	"testing"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// A template is refused with its line, or gives a value or an error that keeps the reply's
// text, which may be a buyer's, to itself.
func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{
		`a $(body.name) b $(")")`, `{n: $(to_decimal(reais(body.price) * 2)), l: [{each: $(body.lines), p: $(item.p)}, null]}`,
		`$(sum(body.lines, .p) / 3 ?? body.huge + 1)`, `$(round(body.price, 1))`, `$(digits(body.name)[1:-1])`,
		`$(xpath(from_xml("<a>1</a>"), "/a"))`, `$(map(filter(body.lines, .p > 0), from_json("1")))`,
	} {
		f.Add(seed)
	}
	for _, name := range expression.FunctionNames() {
		f.Add("$(" + name + "(body.name))")
		f.Add("$(" + name + `(body.name, "a"))`)
	}
	body, _ := value.FromJSON([]byte(strings.Replace(reply, "Lima", "Zuleide", 1)))
	f.Fuzz(func(t *testing.T, text string) {
		file, err := source.Parse("f", []byte(text))
		if err != nil {
			return
		}
		template := expression.NewScope(nil).With("body", types.Any).Template(file.Root)
		if err = file.Err(); err == nil {
			_, err = template.Value(expression.Variables{"body": body})
		}
		if err != nil && (!strings.HasPrefix(err.Error(), "f:") || strings.Contains(err.Error(), "Zuleide") && !strings.Contains(text, "Zuleide")) {
			t.Fatalf("%s gives %v", text, err)
		}
	})
}
