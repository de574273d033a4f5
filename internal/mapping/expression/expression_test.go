package expression_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

const reply = `{"price": 19.99, "big": 9007199254740993, "huge": 1e999999999, "name": "Lima", "lines": [{"p": 0.1}, {"p": 0.2}]}`

// evaluate returns the value of an expression as JSON.
func evaluate(t *testing.T, code string) (string, error) {
	t.Helper()
	file, err := source.Parse("test.yaml", []byte(strconv.Quote("$("+code+")")))
	if err != nil {
		t.Fatal(err)
	}
	scalar := expression.NewScope(nil).With("body", types.Any).Scalar(file.Root)
	body, err := value.FromJSON([]byte(reply))
	if err != nil || file.Err() != nil {
		t.Fatal(err, file.Err())
	}
	result, err := expression.As(scalar, expression.Variables{"body": body}, value.ToJSON)
	return string(result), err
}

func TestValues(t *testing.T) {
	for code, want := range map[string]string{
		`body.price * 100`:                                `1999`,
		`body.big + 2`:                                    `9007199254740995`,
		`sum(body.lines, .p) == 0.3`:                      `true`,
		`[1 < 2, 2 <= 2, "b" > "a", 1 >= 2, 1.0 != 1]`:    `[true,true,true,false,false]`,
		`[body.none == nil, body.price == "19.99"]`:       `[true,false]`,
		`to_centavos(reais(body.price))`:                  `1999`,
		`to_decimal(3 * reais("39,90") - centavos("70"))`: `"119.00"`,
		`to_number(sum(body.lines, reais(.p)))`:           `0.30`,
		`to_brl(-reais(2469) / 2)`:                        `"-R$ 1.234,50"`,
		`to_centavos(sum([]) + reais(1))`:                 `100`,
		`[reais(1) == centavos(100), reais(1) > 0]`:       `[true,true]`,
		`reais(1) == nil`:                                 `false`,

		`[round(59.96999999999999, 2), round("0.125", 2), round(-2.5, 0)]`: `[59.97,0.13,-3]`,
		`to_centavos(reais(from_json("39.900")) + reais(digits("1.000")))`: `103990`,

		`format_cpf("12345678909")`:     `"123.456.789-09"`,
		`format_cnpj("19131243000197")`: `"19.131.243/0001-97"`,
		`format_cep("01310100")`:        `"01310-100"`,
		`format_cep(body.none)`:         `null`,
		`let p = "+5511912345678"; [format_phone(p), phone_area(p), phone_number(p)]`: `["(11) 91234-5678","11","912345678"]`,
		`[state_name(state_of_cep("01310-100")), state_of_cep("x")]`:                  `["São Paulo",null]`,

		`digits("(11) 9-1")`: `"1191"`,
		`plain_text("<style>p{}</style>Caf<b>é</b><!-- x -->")`: `"Café"`,
		`plain_text("<p>Caf&eacute;&nbsp;&amp; p&#227;o</p>")`:  `"Café & pão"`,
		`join([upper("a"), nil, lower("B"), trim(" ")], ", ")`:  `"A, b"`,
		`split(replace("a-b", "-", "_"), "_")`:                  `["a","b"]`,
		`[text(body.big), integer("2"), integer(2.0)]`:          `["9007199254740993",2,2]`,
		`from_json(to_json(body.lines))[0].p`:                   `0.1`,
		`to_base64("a:b")`:                                      `"YTpi"`,
		`uniq(flatten(concat([[1]], [1, last([2])])))`:          `[1,2]`,
	} {
		if got, err := evaluate(t, code); got != want {
			t.Errorf("%s is %s (%v), want %s", code, got, err, want)
		}
	}
}

func TestErrorsNameTheCauseButNoValue(t *testing.T) {
	for code, cause := range map[string]string{
		`reais(1) + 1`:                    "+ does not work on money and a number",
		`reais(1) == 100`:                 "== does not work on money and a number",
		`reais(1) == body.name`:           "== does not work on money and text",
		`reais(1) * reais(1)`:             "* does not work on money and money",
		`reais(1) + body.none`:            "money and nothing",
		`round(body.none, 2)`:             "expected a number, but got nothing",
		`round(1, 99)`:                    "from 0 to 9",
		`reais("39.900")`:                 "ambiguous",
		`reais(1) / 3`:                    "no exact result",
		`reais(1) / 0`:                    "division by zero",
		`centavos(1) * 0.5`:               "fraction of a centavo",
		`centavos(body.price)`:            "a fraction",
		`reais(body.big)`:                 "too large",
		`reais(body.huge)`:                "expected an amount",
		`reais(body.name)`:                "not an amount",
		`to_decimal(body.price)`:          "expected money",
		`[reais(1)]`:                      "written out with to_decimal",
		`body.none.id`:                    `cannot read "id"`,
		`body.none[body.name]`:            "cannot read",
		`body.lines[5]`:                   "no such entry",
		`map(body.name, 1)`:               "expected a list, but got text",
		`"a" matches (body.name + "(")`:   "wrong kind",
		`integer(body.name)`:              "expected a whole number",
		`from_json(body.name)`:            "not JSON",
		`body.name ? body.name : "other"`: "wrong kind",
	} {
		_, err := evaluate(t, code)
		if err == nil || !strings.HasPrefix(err.Error(), "test.yaml:1: ") || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "Lima") {
			t.Errorf("%s: want an error about %q, got: %v", code, cause, err)
		}
	}
}
