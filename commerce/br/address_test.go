package br_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/caddybcp/caddy-bcp/commerce/br"
)

// fields writes an address as street|number|complement|district.
func fields(a br.StreetAddress) string {
	return strings.Join([]string{a.Street, a.Number, a.Complement, a.District}, "|")
}

func TestSplitAddress(t *testing.T) {
	for _, c := range []struct{ line1, line2, want string }{
		{"", "", "|||"},
		{"Av. Paulista, 1000", "apto 12 - Bela Vista", "Av. Paulista|1000|apto 12|Bela Vista"},
		{"Av. Paulista, 1000, apto 12 - Bela Vista", "", "Av. Paulista|1000|apto 12|Bela Vista"},
		{" Av.  Paulista ,1.000 apto 12 – Bela Vista,", "", "Av. Paulista|1000|apto 12|Bela Vista"},
		{"Av. Paulista, 1000\napto 12", "", "Av. Paulista|1000|apto 12|"},
		{"Av. Paulista, 1000, apto 12 - Bela Vista, São Paulo - SP, 01310-100", "",
			"Av. Paulista|1000|apto 12, São Paulo - SP, 01310-100|Bela Vista"},

		// Ways to write the number.
		{"Rua X 100", "", "Rua X|100||"},
		{"Paulista 1000", "", "Paulista|1000||"},
		{"Rua Augusta nº 100", "", "Rua Augusta|100||"},
		{"Rua Augusta, N.º100", "", "Rua Augusta|100||"},
		{"rua augusta n 100 ap12", "", "rua augusta|100|ap12|"},
		{"Rua Augusta - 100 - Centro", "", "Rua Augusta|100||Centro"},
		{"Rua Augusta, 100-Centro", "", "Rua Augusta|100||Centro"},
		{"Rua Augusta, 123A", "", "Rua Augusta|123A||"},
		{"Rua Augusta, 123-A, fundos", "", "Rua Augusta|123-A|fundos|"},
		{"Rua Augusta 100 bloco B apto 3", "", "Rua Augusta|100|bloco B apto 3|"},
		{"Rua Augusta 100, 2 andar", "", "Rua Augusta|100|2 andar|"},
		{"Rua Augusta nº 100, 12", "", "Rua Augusta|100|12|"},
		{"Rua Augusta", "nº 100, casa 2", "Rua Augusta|100|casa 2|"},
		{"Estrada Velha S/Nº", "", "Estrada Velha|s/n||"},
		{"Estrada Velha, sem número - Zona Rural", "", "Estrada Velha|s/n||Zona Rural"},
		{"Rodovia BR-116 KM 12", "", "Rodovia BR-116|km 12||"},
		{"Rodovia BR - 116, km 12,5, galpão 3", "", "Rodovia BR - 116|km 12,5|galpão 3|"},
		{"Rodovia Rio - Santos, 500", "", "Rodovia Rio - Santos|500||"},

		// Numbers that belong to the street's name.
		{"Rua 25 de Março", "", "Rua 25 de Março|||"},
		{"Rua 25 de Março 100", "", "Rua 25 de Março|100||"},
		{"Rua, 25 de Março", "", "Rua, 25 de Março|||"},
		{"Rua 7", "", "Rua 7|||"},
		{"Rua nº 7", "", "Rua nº 7|||"},
		{"Rua 7, 100", "", "Rua 7|100||"},
		{"Rua Ipê 2, 100", "", "Rua Ipê 2|100||"},
		{"Rua Projetada 3", "", "Rua Projetada 3|||"},
		{"Rua Dom Pedro 2", "", "Rua Dom Pedro 2|||"},
		{"Rua Dom Pedro 200", "", "Rua Dom Pedro|200||"},
		{"Rodovia SP 55", "", "Rodovia SP 55|||"},
		{"Rodovia Rio - Santos", "", "Rodovia Rio - Santos|||"},
		{"SQS 308 Bloco C", "101", "SQS 308 Bloco C||101|"},
		{"SQS 308 Bloco C, apto 101 - Asa Sul", "", "SQS 308 Bloco C||apto 101|Asa Sul"},
		{"SHIS QI 5 Conjunto 3 Casa 10", "", "SHIS QI 5 Conjunto 3 Casa 10|||"},
		{"Rua Goiás Quadra 5 Lote 3", "", "Rua Goiás Quadra 5 Lote 3|||"},
		{"Rua Augusta apto nº 12", "", "Rua Augusta apto nº 12|||"},
		{"Rua Casa do Ator 100", "", "Rua Casa do Ator|100||"},

		// The bairro.
		{"Rua A, 1", "Bairro: Centro", "Rua A|1||Centro"},
		{"Rua A, 1", "bairro Centro, apto 2", "Rua A|1|apto 2|Centro"},
		{"Rua A, 1", "apto 2 BAIRRO:Centro", "Rua A|1|apto 2|Centro"},
		{"Rua A, 1", "Bairro Alto", "Rua A|1||Bairro Alto"},
		{"Rua A, 1", "- Centro", "Rua A|1||Centro"},
		{"Rua A, 1", "apto 2 - Casa Verde", "Rua A|1|apto 2|Casa Verde"},
		{"Rua A, 1", "Ed. Sol - apto 2 - Centro", "Rua A|1|Ed. Sol - apto 2|Centro"},
		{"Rua A, 1 - Centro", "apto 2 - centro", "Rua A|1|apto 2|Centro"},
		{"Rua A, 1 - Solar", "Bairro: Centro", "Rua A|1|Solar|Centro"},

		// What may or may not be a bairro.
		{"Rua A, 1", "Centro", "Rua A|1|Centro|"},
		{"Rua A, 1", "Bloco B - apto 2", "Rua A|1|Bloco B - apto 2|"},
		{"Rua A, 1 - 3º andar", "", "Rua A|1|3º andar|"},
		{"Rua A, 1", "fundos - casa verde", "Rua A|1|fundos - casa verde|"},
		{"Rua A, 1", "apto 2 - próximo ao mercado", "Rua A|1|apto 2 - próximo ao mercado|"},
		{"Rua A, 1 - Santos/SP", "", "Rua A|1|Santos/SP|"},
		{"Rua A, 1 - Gonzaga - Santos", "", "Rua A|1|Gonzaga - Santos|"},
	} {
		if got := fields(br.SplitAddress(c.line1, c.line2)); got != c.want {
			t.Errorf("%q, %q\n got %s\nwant %s", c.line1, c.line2, got, c.want)
		}
	}
}

func TestAnAddressComesApartAsItWasPutTogether(t *testing.T) {
	random := seeded()
	for range 2000 {
		want := br.StreetAddress{
			Street:     pick(random, "Rua Augusta", "Av. 9 de Julho", "Rua 7", "Travessa São João", "Rua Mogi-Mirim"),
			Number:     pick(random, "15", "1000", "123A", "s/n", "km 12"),
			Complement: pick(random, "", "apto 12", "bloco B, apto 3", "fundos", "3º andar"),
			District:   pick(random, "Centro", "Bela Vista", "Jardim 25 de Agosto", "Sé"),
		}
		line1 := want.Street + pick(random, ", ", ",", " ", " - ", " ,\u00a0") + want.Number
		line2 := want.Complement + pick(random, " - ", " — ", ", Bairro: ", " bairro: ") + want.District
		if random.IntN(2) == 0 {
			line1, line2 = line1+", "+line2, ""
		}
		if got := br.SplitAddress(line1, line2); got != want {
			t.Fatalf("%q, %q\n got %s\nwant %s", line1, line2, fields(got), fields(want))
		}
	}
}

func TestSplittingNeitherLosesNorInventsText(t *testing.T) {
	characters := func(text string) string {
		kept := slices.DeleteFunc([]rune(text), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit) })
		slices.Sort(kept)
		return string(kept)
	}
	random := seeded()
	for range 5000 {
		// No word comes twice and none is a label, for those may be dropped.
		words := strings.Fields("Rua Rodovia BR SP Augusta São de 7 100 1.000 12B km s/n apto Bloco C Centro 3º andar ( \u0301 \xff")
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		var lines [2]string
		for _, word := range words[:random.IntN(12)] {
			lines[random.IntN(3)/2] += word + pick(random, " ", " ", " ", ", ", " - ", ",", "-", " ,- ")
		}
		if got := fields(br.SplitAddress(lines[0], lines[1])); characters(got) != characters(lines[0]+lines[1]) {
			t.Fatalf("%q became %q", lines, got)
		}
	}
}
