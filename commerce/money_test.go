package commerce_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/caddybcp/caddy-bcp/commerce"
	_ "github.com/caddybcp/caddy-bcp/internal/testenv/seeded"
)

func TestParseDecimal(t *testing.T) {
	for text, want := range map[string]commerce.Money{
		"0": 0, "19.99": 1999, "39.9": 3990, "39.900": 3990, "040": 4000, ".5": 50, "5.": 500, "+1": 100, "-0.01": -1,
		"90071992547409.91": commerce.MaxMoney,
	} {
		if got, err := commerce.ParseDecimal(text); err != nil || got != want {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
		}
	}
	for cause, texts := range map[string][]string{
		"not an amount": {"", " ", ".", "-", "39,90", "1.234.567", "R$ 1", " 1", "1\n", "1e2", "0x10", "1_000", "NaN", ".-5", ".+5", strings.Repeat("1", 41)},
		"fraction":      {"0.001", "19.999", "-1.005"},
		"too large":     {"90071992547409.92", "-90071992547409.92", "184467440737095516.16"},
	} {
		for _, text := range texts {
			if got, err := commerce.ParseDecimal(text); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%q: got %d, %v; want %q", text, got, err, cause)
			}
		}
	}
}

func TestMoneyIsWrittenForMachinesAndForBrazilians(t *testing.T) {
	for amount, want := range map[commerce.Money][2]string{
		0:          {"0.00", "R$ 0,00"},
		-5:         {"-0.05", "-R$ 0,05"},
		99999:      {"999.99", "R$ 999,99"},
		100000:     {"1000.00", "R$ 1.000,00"},
		-123456789: {"-1234567.89", "-R$ 1.234.567,89"},
	} {
		if got := [2]string{amount.Decimal(), amount.String()}; got != want {
			t.Errorf("%d: got %q, want %q", amount, got, want)
		}
	}
}

func TestEitherSpellingKeepsEveryCentavo(t *testing.T) {
	grouped := regexp.MustCompile(`^-?R\$ \d{1,3}(\.\d{3})*,\d\d$`)
	toDecimal := strings.NewReplacer("R$ ", "", ".", "", ",", ".")
	rapid.Check(t, func(t *rapid.T) {
		amount := commerce.Money(rapid.Int64Range(-int64(commerce.MaxMoney), int64(commerce.MaxMoney)).Draw(t, "centavos"))
		if back, err := commerce.ParseDecimal(amount.Decimal()); err != nil || back != amount {
			t.Fatalf("%s is read back as %d, %v", amount.Decimal(), back, err)
		}
		if text := amount.String(); !grouped.MatchString(text) || toDecimal.Replace(text) != amount.Decimal() {
			t.Fatalf("%s is written %s", amount.Decimal(), text)
		}
	})
}
