package rest_test

import (
	"encoding/json/v2"
	"math/big"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
)

func FuzzReais(f *testing.F) {
	for _, seed := range []string{`39.9`, `"1.0E7"`, `1e-2`, `9999999999999999e9`, `-1`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var amount rest.Reais
		if json.Unmarshal([]byte(text), &amount) != nil || strings.TrimSpace(text) == "null" {
			return
		}
		if exact, ok := new(big.Rat).SetString(strings.Trim(text, "\" \t\r\n")); !ok || amount < 0 || exact.Cmp(big.NewRat(int64(amount), 100)) != 0 {
			t.Fatalf("%s is read as %d", text, amount)
		}
	})
}
