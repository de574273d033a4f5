package br_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce/br"
)

func TestParseCEP(t *testing.T) {
	checkParser(t, br.ParseCEP, map[string]any{
		"01310100":         "01310100",
		"01310-100":        "01310100",
		"01.310-100":       "01310100",
		" 01310\u00a0100 ": "01310100",
		"CEP: 01310–100":   "01310100",
		"1310-100":         br.ErrCEPSevenDigits,
		"01310":            br.ErrCEPFormat,
		"013101000":        br.ErrCEPFormat,
		"O1310-100":        br.ErrCEPFormat,
		"":                 br.ErrCEPFormat,
		"00000-000":        br.ErrCEPUnassigned,
	})
}

func TestStateOfCEP(t *testing.T) {
	for cep, want := range map[string]string{
		"01000-000": "SP", "19999999": "SP", "20000000": "RJ", "68899999": "PA", "68900000": "AP",
		"69299999": "AM", "69300000": "RR", "69400000": "AM", "69900000": "AC", "72799999": "DF",
		"72800000": "GO", "73000000": "DF", "73700000": "GO", "76800000": "RO", "99999999": "RS",
		"00999999": "", "78900000": "", "013": "", "": "",
	} {
		if got, found := br.StateOfCEP(cep); got != want || found != (want != "") {
			t.Errorf("%q is in %q, %v; want %q", cep, got, found, want)
		}
	}
}

func TestEveryStateHasCEPsAndAnswersToItsNames(t *testing.T) {
	states := make(map[string]bool)
	for prefix := 10; prefix <= 999; prefix++ {
		if code, found := br.StateOfCEP(fmt.Sprintf("%03d00000", prefix)); found {
			states[code] = true
		} else if prefix != 789 {
			t.Errorf("no state has the prefix %03d", prefix)
		}
	}
	if len(states) != 27 {
		t.Errorf("CEPs lead to %d states, want 27", len(states))
	}
	for code := range states {
		name := br.StateName(code)
		checkParser(t, br.ParseState, map[string]any{code: code, "br-" + code: code, name: code, strings.ToUpper(name): code})
	}
}

func TestParseState(t *testing.T) {
	checkParser(t, br.ParseState, map[string]any{
		"sp":              "SP",
		"S.P.":            "SP",
		" sao  paulo ":    "SP",
		"Sa\u0303o Paulo": "SP",
		"São Paulo (SP)":  "SP",
		"para":            "PA",
		"São Paulo - RJ":  br.ErrState,
		"Rio Grande":      br.ErrState,
		"BR":              br.ErrState,
		"":                br.ErrState,
	})
	if name := br.StateName("XX"); name != "" {
		t.Errorf("XX is called %q", name)
	}
}

func TestIsBrazil(t *testing.T) {
	for country, want := range map[string]bool{
		"BR": true, "bra": true, " Brasil ": true, "BRAZIL": true, "": false, "PT": false, "Brasília": false,
	} {
		if br.IsBrazil(country) != want {
			t.Errorf("IsBrazil(%q) is not %v", country, want)
		}
	}
}
