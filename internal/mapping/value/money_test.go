package value_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
	_ "github.com/caddybcp/caddy-bcp/internal/testenv/seeded"
)

func TestReais(t *testing.T) {
	for written, want := range map[any]commerce.Money{
		"39.90": 3990, "39,9": 3990, "39": 3900, "39.900000": 3990, "0.500": 50, "1234.500": 123450,
		"R$ 1.234,56": 123456, "R$\u00a01.234.567": 123456700, "1,234.56": 123456, " R$5 ": 500,
		"-R$ 5,00": -500, "R$ -5,00": -500, "−5": -500,
		39: 3900, value.NewNumber("39.9"): 3990, value.NewNumber("1.230"): 123, value.NewNumber("1.5E3"): 150000,
	} {
		if got, err := value.Reais(written); got != want || err != nil {
			t.Errorf("%v is %d (%v), want %d", written, got, err, want)
		}
	}
}

func TestWhatIsNoAmount(t *testing.T) {
	for _, written := range []any{
		nil, true, "", "R$", "Grátis", "1.234", "1,230", "R$ 1.000", "39.9051", "1.23.4", "12.34,5", "1e3", "--5", "US$ 5", "5,", ".5",
		value.NewNumber("39.900000000000006"),
	} {
		if got, err := value.Reais(written); err == nil {
			t.Errorf("%#v is read as %s", written, got)
		}
	}
	for _, written := range []any{nil, "", "39.90", "1.000", "R$ 5", value.NewNumber("0.5")} {
		if got, err := value.Centavos(written); err == nil {
			t.Errorf("%#v is read as %d centavos", written, got)
		}
	}
}

func TestEveryAmountSurvivesEverySpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount := commerce.Money(rapid.Int64Range(-int64(commerce.MaxMoney), int64(commerce.MaxMoney)).Draw(t, "centavos"))
		number, _ := value.FromJSON([]byte(amount.Decimal()))
		for _, written := range []any{amount.String(), amount.Decimal(), number} {
			if got, err := value.Reais(written); got != amount || err != nil {
				t.Fatalf("%v is read as %d (%v)", written, got, err)
			}
		}
	})
}
