package br_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/caddybcp/caddy-bcp/commerce/br"
)

// Each document's clean form and its masked form must both read as the clean form.
func FuzzDocuments(f *testing.F) {
	for _, seed := range []string{"123.456.789-09", "12.abc.345/01de-35", "CEP: 01.310-100", "0 21 (11) 91234-5678", "+55 55 3222-1111", "+1 202 555 0100", "São Paulo - SP"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []struct {
			parse  func(string) (string, error)
			format func(string) string
		}{
			{br.ParseCPF, br.FormatCPF}, {br.ParseCNPJ, br.FormatCNPJ}, {br.ParseCEP, br.FormatCEP}, {br.ParsePhone, br.FormatPhone}, {br.ParseState, br.StateName},
		} {
			clean, err := kind.parse(text)
			if err != nil {
				if _, typed := errors.AsType[br.Error](err); !typed || clean != "" {
					t.Fatalf("%q gives %q, %v", text, clean, err)
				}
				continue
			}
			for _, form := range []string{clean, kind.format(clean), "\u200e " + text + "\u00a0"} {
				if again, err := kind.parse(form); again != clean {
					t.Fatalf("%q gives %q, and %q gives %q, %v", text, clean, form, again, err)
				}
			}
		}
	})
}

func digitsOf(text string) []rune {
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc([]rune(text), func(r rune) bool { return r < '0' || r > '9' }))))
}

func FuzzSplitAddress(f *testing.F) {
	f.Add("Av. Paulista, nº 1.578 - Bela Vista", "apto 12, Bairro: Bela Vista")
	f.Add("Rodovia BR-116 km 12,5", "Galpão 3 - Santos/SP")
	f.Add("Rua Dom Pedro 2 s/n", "fundos – Sé")
	f.Add("a \u0301 7", "nº 8")
	f.Fuzz(func(t *testing.T, line1, line2 string) {
		a := br.SplitAddress(line1, line2)
		all := a.Street + a.Number + a.Complement + a.District
		if !slices.Equal(digitsOf(all), digitsOf(line1+line2)) || !utf8.ValidString(all) || strings.ContainsFunc(all, unicode.IsControl) {
			t.Fatalf("%q and %q give %+q", line1, line2, a)
		}
		if a.Number != "" && !br.IsHouseNumber(a.Number) {
			t.Fatalf("%q and %q have the number %q, which is none", line1, line2, a.Number)
		}
	})
}

func FuzzSearchWords(f *testing.F) {
	f.Add("Café de CAFÉ, sem açúcar 500g")
	f.Fuzz(func(t *testing.T, text string) {
		words := br.SearchWords(text)
		if slices.Contains(words, "") || len(slices.Compact(slices.Sorted(slices.Values(words)))) != len(words) || strings.ContainsAny(strings.Join(words, ""), ` "'%*\`) {
			t.Fatalf("%q gives %q", text, words)
		}
	})
}
