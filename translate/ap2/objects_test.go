package ap2

import (
	"encoding/json/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/caddybcp/caddy-bcp/commerce"
	_ "github.com/caddybcp/caddy-bcp/internal/testenv/seeded"
)

func TestAnyAmountComesBackToTheCentavo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount := Reais(rapid.Int64Range(-int64(commerce.MaxMoney), int64(commerce.MaxMoney)).Draw(t, "centavos"))
		var read Reais
		encoded, err := json.Marshal(amount)
		if err != nil || json.Unmarshal(encoded, &read) != nil || read != amount {
			t.Fatalf("%d is written as %s and read as %d: %v", amount, encoded, read, err)
		}
	})
}

func TestEveryPriceSurvivesAnAgentThatHoldsItInAFloat(t *testing.T) {
	for centavos := range 30_000 {
		var read Reais
		encoded, err := json.Marshal(float64(centavos) / 100)
		if err != nil || json.Unmarshal(encoded, &read) != nil || read != Reais(centavos) {
			t.Fatalf("%s is read as %d: %v", encoded, read, err)
		}
	}
}

func TestReaisAreNeverRounded(t *testing.T) {
	for encoded, want := range map[string]Reais{`120.0`: 12000, `0.1`: 10, `"19.990"`: 1999, `-11.97`: -1197} {
		var read Reais
		if err := json.Unmarshal([]byte(encoded), &read); err != nil || read != want {
			t.Errorf("%s is read as %d: %v", encoded, read, err)
		}
	}
	for _, encoded := range []string{`0.30000000000000004`, `19.999`, `"19,99"`, `""`, `null`, `true`, `1e400`, `90071992547409.92`} {
		var read Reais
		if json.Unmarshal([]byte(encoded), &read) == nil {
			t.Errorf("%s is read as %d", encoded, read)
		}
	}
}
