package value_test

import (
	"math/big"
	"reflect"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

func FuzzAmounts(f *testing.F) {
	for _, seed := range []string{"R$ 1.234,56", "-R$\u00a00,50", "1,234.5", "1.234", "3990", "2.0", "1e999999999", "0.1e2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if amount, err := value.Reais(text); err == nil {
			for _, form := range []string{amount.String(), amount.Decimal()} {
				if again, err := value.Reais(form); again != amount || err != nil {
					t.Fatalf("%q gives %d, and %q gives %d, %v", text, amount, form, again, err)
				}
			}
		}
		if amount, err := value.Centavos(text); err == nil {
			if exact, ok := new(big.Rat).SetString(strings.ReplaceAll(text, "−", "-")); !ok || exact.Cmp(big.NewRat(int64(amount), 1)) != 0 || max(amount, -amount) > commerce.MaxMoney {
				t.Fatalf("%q is read as %d centavos", text, amount)
			}
		}
	})
}

func FuzzFromJSON(f *testing.F) {
	f.Add([]byte("\ufeff" + `{"a": [19.990, 1e999999999, -0, 9223372036854775808, null, "\u00e9"]}`))
	f.Add([]byte(strings.Repeat("[", 65) + strings.Repeat("]", 65)))
	f.Fuzz(func(t *testing.T, data []byte) {
		read, err := value.FromJSON(data)
		if err != nil {
			return
		}
		written, _ := value.ToJSON(read)
		if again, err := value.FromJSON(written); err != nil || !reflect.DeepEqual(again, read) {
			t.Fatalf("%s is written as %s: %v", data, written, err)
		}
	})
}

func FuzzXMLAndPaths(f *testing.F) {
	const document = `<?xml version="1.0" encoding="x"?><r xmlns:n="urn:n" a="1"><n:b>2<![CDATA[<]]></n:b><c/></r>`
	for _, path := range []string{"/r/n:b", "//*[@a='1']/c | /r/@a", "//b[contains(., '2')]/text()", "r/*[last()]/..", "count(//b)"} {
		f.Add([]byte(document), path)
	}
	f.Add([]byte(`<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>`), ".")
	f.Add([]byte(strings.Repeat("<a>", 65)+strings.Repeat("</a>", 65)), ".")
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		read, err := value.FromXML(data)
		path, pathErr := value.NewPath(text, map[string]string{"n": "urn:n"})
		if err != nil || pathErr != nil {
			return
		}
		first, textErr := path.Text(read)
		all, allErr := path.All(read)
		if found, _ := all.([]any); first != nil && textErr == nil && allErr == nil && len(found) == 0 {
			t.Fatalf("%s finds %q in %s, and no node", text, first, data)
		}
	})
}
