package brcode

import (
	"encoding/json/v2"
	"os"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv"
)

type vector struct {
	Name    string `json:"name"`
	Payload string `json:"payload"`
	Reason  string `json:"reason"`
	Fields  struct {
		Initiation string            `json:"01"`
		Account    map[string]string `json:"26"`
		Amount     string            `json:"54"`
		Name       string            `json:"59"`
		City       string            `json:"60"`
		Recurrence map[string]string `json:"80"`
	} `json:"fields"`
}

type vectors struct {
	Checksums []struct {
		Input string `json:"input"`
		CRC   string `json:"crc"`
	} `json:"crc16"`
	Codes struct {
		Valid   []vector `json:"valid"`
		Invalid []vector `json:"invalid"`
	} `json:"brcode"`
}

func readVectors(t *testing.T) vectors {
	t.Helper()
	content, err := os.ReadFile(testenv.Shared(t, "spec/pix/vectors.json"))
	if err != nil {
		t.Fatal(err)
	}
	var v vectors
	if err := json.Unmarshal(content, &v); err != nil {
		t.Fatal(err)
	}
	if len(v.Checksums) == 0 || len(v.Codes.Valid) == 0 || len(v.Codes.Invalid) == 0 {
		t.Fatal("the file lacks some vectors")
	}
	return v
}

func TestChecksumVectors(t *testing.T) {
	for _, v := range readVectors(t).Checksums {
		if got := checksum(v.Input); got != v.CRC {
			t.Errorf("checksum(%q) = %s, want %s", v.Input, got, v.CRC)
		}
	}
}

func TestCheckVectors(t *testing.T) {
	codes := readVectors(t).Codes
	for _, v := range codes.Valid {
		if err := Check(v.Payload); err != nil {
			t.Errorf("%s: %v", v.Name, err)
		}
	}
	for _, v := range codes.Invalid {
		err := Check(v.Payload)
		// What the fields say is the PSP's business.
		whole := v.Reason == "not_pix" || (v.Reason == "missing_field" && strings.Contains(v.Name, "right CRC"))
		want := map[string]string{"tlv": "malformed", "crc": "wrong checksum", "missing_field": "does not end"}[v.Reason]
		if whole && err != nil || !whole && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s (%s): got %v", v.Name, v.Reason, err)
		}
	}
}

func TestDynamicReproducesVectors(t *testing.T) {
	built := 0
	for _, v := range readVectors(t).Codes.Valid {
		f := v.Fields
		if f.Initiation == "" || f.Amount != "" || f.Recurrence != nil || f.Account["00"] != "br.gov.bcb.pix" {
			continue
		}
		built++
		if got, err := Dynamic(f.Account["25"], f.Name, f.City); got != v.Payload {
			t.Errorf("%s: got %q, %v", v.Name, got, err)
		}
	}
	if built < 5 {
		t.Errorf("only %d vectors are plain dynamic codes", built)
	}
}

func TestDynamicMakesLabelsFit(t *testing.T) {
	code, err := Dynamic("https://pix.example.com/qr/1", " Açaí  do João Comércio de Alimentos", "São José dos Campos")
	if err != nil || Check(code) != nil {
		t.Fatalf("got %q, %v", code, err)
	}
	for _, want := range []string{"2520pix.example.com/qr/152", "5924Acai do Joao Comercio de60", "6015Sao Jose dos Ca62"} {
		if !strings.Contains(code, want) {
			t.Errorf("%q lacks %q", code, want)
		}
	}
}

func TestDynamicRefuses(t *testing.T) {
	for _, in := range [][3]string{
		{"", "Loja", "Recife"},
		{strings.Repeat("a", 78), "Loja", "Recife"},
		{"http://pix.example.com/1", "Loja", "Recife"},
		{"pix.example.com/é", "Loja", "Recife"},
		{"pix.example.com/a b", "Loja", "Recife"},
		{"pix.example.com/1", " ", "Recife"},
		{"pix.example.com/1", "Loja", "東京"},
	} {
		if code, err := Dynamic(in[0], in[1], in[2]); err == nil {
			t.Errorf("Dynamic(%q) = %q", in, code)
		}
	}
}

func TestCheckNoticesAnyCutOrChangedCharacter(t *testing.T) {
	code := sampleCode(t, 54)
	for i := range code {
		if Check(code[:i]) == nil || Check(code[:i]+"#"+code[i+1:]) == nil || Check(code[:i]+"\xff"+code[i+1:]) == nil {
			t.Errorf("damage at %d went unnoticed", i)
		}
	}
}

func sampleCode(t *testing.T, locationLength int) string {
	t.Helper()
	code, err := Dynamic(("pix.example.com/" + strings.Repeat("7f3a", 20))[:locationLength], "Loja de Teste", "Recife")
	if err != nil {
		t.Fatal(err)
	}
	return code
}
