package caddymodule

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestAmountsAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"12": "12.00", "12,5": "12.50", "12,50": "12.50", "12.50": "12.50", "0,01": "0.01", "R$ 1.234,50": "1234.50", "R$\u00a01,00": "1.00",
		"1,234.50": "1234.50", "1.234.567": "1234567.00",
		"1.234": "ambiguous", "1,234": "ambiguous", "0,125": "ambiguous", "0": "above zero", "0,00": "above zero", "99999999999999999": "too large",
		"": "not an amount", "-5": "not an amount", "1e3": "not an amount", "12,": "not an amount", "1.23,45": "not an amount", "1 000": "not an amount",
	} {
		amount, err := parseAmount(typed)
		if (err == nil && amount.Decimal() != want) || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gives %s, %v; want %s", typed, amount, err, want)
		}
	}
}

// findCaddy dials nothing.
func TestACommandNeverGuessesWhichCaddy(t *testing.T) {
	t.Chdir(t.TempDir())
	if address, err := new(adminClient).findCaddy(); err == nil {
		t.Errorf("with no configuration it finds %s", address)
	}
	for admin, want := range map[string]string{"unix/admin.sock": "unix/admin.sock", "off": ""} {
		if err := os.WriteFile("Caddyfile", []byte("{\n\tadmin "+admin+"\n}\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if address, err := new(adminClient).findCaddy(); address != want || (err != nil) != (want == "") {
			t.Errorf("with admin %s it finds %q, %v", admin, address, err)
		}
	}
}

// An amount that is taken has the digits that were typed, with its centavos after the last mark.
func FuzzRefundAmount(f *testing.F) {
	for _, typed := range []string{"12,50", "R$ 1.234,5", "1,234.56", "1.234", "1.234.567", "007"} {
		f.Add(typed)
	}
	amount := regexp.MustCompile(`(?s)^(.*?)(?:[.,](\d\d?))?$`)
	f.Fuzz(func(t *testing.T, typed string) {
		got, err := parseAmount(typed)
		if err != nil {
			return
		}
		parts := amount.FindStringSubmatch(strings.TrimSpace(typed))
		want := regexp.MustCompile(`\D`).ReplaceAllString(parts[1], "") + (parts[2] + "00")[:2]
		if got <= 0 || strings.TrimLeft(want, "0") != fmt.Sprint(int64(got)) {
			t.Fatalf("%q is read as %d centavos", typed, got)
		}
		if again, err := parseAmount(got.String()); again != got {
			t.Fatalf("%s is read back as %s, %v", got, again, err)
		}
	})
}
