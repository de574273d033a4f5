package br_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce/br"
	"github.com/caddybcp/caddy-bcp/internal/testenv"
)

type parser func(string) (string, error)

// checkParser takes, for each input, the string or the error that it must give.
func checkParser(t *testing.T, parse parser, cases map[string]any) {
	t.Helper()
	for input, want := range cases {
		got, err := parse(input)
		if wantErr, fails := want.(error); fails {
			if got != "" || !errors.Is(err, wantErr) {
				t.Errorf("%q gave %q, %v; want the error %q", input, got, err, wantErr)
			}
		} else if got != want || err != nil {
			t.Errorf("%q gave %q, %v; want %q", input, got, err, want)
		}
	}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func TestParseCPF(t *testing.T) {
	checkParser(t, br.ParseCPF, map[string]any{
		"123.456.789-09":                  "12345678909",
		" 123 456 789 09\n":               "12345678909",
		"123456789/09":                    "12345678909",
		"\u202a123.456.789\u201109\u202c": "12345678909",
		"123.456.789-19":                  br.ErrCPFCheckDigit,
		"123.456.789-08":                  br.ErrCPFCheckDigit,
		"222.222.222-22":                  br.ErrCPFRepeated,
		"123.456.789-O9":                  br.ErrCPFFormat,
		"x12345678909":                    br.ErrCPFFormat,
		"":                                br.ErrCPFFormat,
	})
}

func TestParseCNPJ(t *testing.T) {
	checkParser(t, br.ParseCNPJ, map[string]any{
		"19.131.243/0001-97":  "19131243000197",
		"12.abc.345/01de-35 ": "12ABC34501DE35",
		"19.131.243/0001-79":  br.ErrCNPJCheckDigit,
		"00.000.000/0000-00":  br.ErrCNPJRepeated,
		"123.456.789-09":      br.ErrCNPJFormat,
		// The dotless i has an ASCII capital.
		"ıOUQF000000114": br.ErrCNPJFormat,
	})
}

func TestFormatsLeaveOtherShapesAlone(t *testing.T) {
	for _, c := range [][2]string{
		{br.FormatCPF("12345678909"), "123.456.789-09"},
		{br.FormatCPF("123.456.789"), "123.456.789"},
		{br.FormatCNPJ("12ABC34501DE35"), "12.ABC.345/01DE-35"},
		{br.FormatCNPJ(""), ""},
		{br.FormatCEP("01310100"), "01310-100"},
		{br.FormatCEP("01310-100"), "01310-100"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestTaxIDVectors(t *testing.T) {
	data, err := os.ReadFile(testenv.Shared(t, "spec/pix/vectors.json"))
	if err != nil {
		t.Fatal(err)
	}
	type vectors struct {
		Valid, Invalid []struct{ Input, Normalized, Reason string }
	}
	var file struct{ CPF, CNPJ vectors }
	if err := json.Unmarshal(data, &file); err != nil {
		t.Fatal(err)
	}
	check := func(set vectors, parse parser, reasons map[string]error) {
		if len(set.Valid) == 0 || len(set.Invalid) == 0 {
			t.Fatal("the file has no vectors")
		}
		cases := make(map[string]any)
		for _, v := range set.Valid {
			cases[v.Input] = v.Normalized
		}
		for _, v := range set.Invalid {
			cases[v.Input] = reasons[v.Reason]
		}
		checkParser(t, parse, cases)
	}
	check(file.CPF, br.ParseCPF, map[string]error{
		"format": br.ErrCPFFormat, "repeated": br.ErrCPFRepeated, "check_digit": br.ErrCPFCheckDigit,
	})
	check(file.CNPJ, br.ParseCNPJ, map[string]error{
		"format": br.ErrCNPJFormat, "repeated": br.ErrCNPJRepeated, "check_digit": br.ErrCNPJCheckDigit,
	})
}

func TestEveryBodyHasOneValidEndingThatSurvivesItsMask(t *testing.T) {
	random := seeded()
	for _, kind := range []struct {
		alphabet string
		length   int
		parse    parser
		format   func(string) string
	}{
		{"0123456789", 9, br.ParseCPF, br.FormatCPF},
		{"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", 12, br.ParseCNPJ, br.FormatCNPJ},
	} {
		for range 200 {
			body := make([]byte, kind.length)
			for i := range body {
				body[i] = kind.alphabet[random.IntN(len(kind.alphabet))]
			}
			var valid []string
			for ending := range 100 {
				if id, err := kind.parse(fmt.Sprintf("%s%02d", body, ending)); err == nil {
					valid = append(valid, id)
				}
			}
			if len(valid) != 1 {
				t.Fatalf("%s has the valid forms %v", body, valid)
			}
			checkParser(t, kind.parse, map[string]any{strings.ToLower(kind.format(valid[0])): valid[0]})
		}
	}
}
