package commerce_test

import (
	"math/big"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func FuzzParseDecimal(f *testing.F) {
	for _, seed := range []string{"39.90", "-0.5", ".5", "1e9", "90071992547409.91", "1.005", "1.-5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		amount, err := commerce.ParseDecimal(text)
		if err != nil {
			return
		}
		if exact, ok := new(big.Rat).SetString(strings.ReplaceAll(text, "−", "-")); !ok || exact.Cmp(big.NewRat(int64(amount), 100)) != 0 || max(amount, -amount) > commerce.MaxMoney {
			t.Fatalf("%q is read as %d", text, amount)
		}
		if again, err := commerce.ParseDecimal(amount.Decimal()); again != amount || err != nil {
			t.Fatalf("%d comes back as %d, %v", amount, again, err)
		}
	})
}
