package bacen

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/pix/brcode"
	"github.com/caddybcp/caddy-bcp/psp"
)

const fuzzedID = "0123456789abcdef0123456789abcdef"

func fuzzedClient() *Client {
	return &Client{config: Config{Key: "k", MerchantName: "Loja", MerchantCity: "Santos"}, host: host.System()}
}

func FuzzParseCharge(f *testing.F) {
	const start = `{"txid": "` + fuzzedID + `", "chave": "k", "valor": {"original": "39.90"}, `
	f.Add([]byte(start + `"status": "ATIVA", "calendario": {"criacao": "2026-01-02T03:04:05Z", "expiracao": 60}, "loc": {"location": "pix.example/1"}}`))
	f.Add([]byte(start + `"status": "CONCLUIDA", "pix": {"endToEndId": "E1", "valor": 39.9, "devolucoes": [{"valor": "1.00", "status": "DEVOLVIDO"}]}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		charge, err := fuzzedClient().parseCharge(body, fuzzedID)
		if err != nil {
			return
		}
		unsound := func(p psp.Payment) bool { return p.ID == "" || p.Amount <= 0 || p.Returned < 0 }
		if charge.Amount <= 0 || slices.ContainsFunc(charge.Payments, unsound) || charge.Code != "" && brcode.Check(charge.Code) != nil {
			t.Fatalf("%s is read as %+v", body, charge)
		}
	})
}

// Nothing of a stranger's body or a bank's refusal goes further, but ids and codes.
func FuzzCallbacksAndProblems(f *testing.F) {
	f.Add([]byte(`{"pix": [{"txid": "` + fuzzedID + `", "chave": "k"}, {"txid": "../a"}]}`))
	f.Add([]byte(`{"type": "https://a/CobNaoEncontrada", "violacoes": {"propriedade": "cob.chave"}, "erros": [{"codigo": 12345678909}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		ids, _ := fuzzedClient().ChangedCharges(psp.Notification{Body: body})
		var p problem
		_ = decode(body, &p)
		for _, text := range append(ids, p.codes()...) {
			if text == "" || len(text) > 60 || url.PathEscape(text) != text || strings.Contains(text, "@") {
				t.Fatalf("%s gives %q", body, text)
			}
		}
	})
}
