package bacen

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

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

type answering []byte

func (body answering) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

// A token is good for some time, and a reply that gives none is not quoted.
func FuzzToken(f *testing.F) {
	f.Add([]byte(`{"access_token": "tok_1", "expires_in": "3600"}`))
	f.Add([]byte(`{"access_token": ["tok_1"], "expires_in": 9999999999999}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		c, now := fuzzedClient(), time.Now()
		c.config.TokenURL, c.host.Now = "http://127.0.0.1", func() time.Time { return now }
		c.host.Intercept = func(http.RoundTripper) http.RoundTripper { return answering(body) }
		c.http = c.host.NewClient(nil)
		got, err := c.fetchToken(t.Context())
		if err == nil && (got.value == "" || !got.renewAt.After(now)) || err != nil && strings.Contains(err.Error(), "tok_1") {
			t.Fatalf("%s gives %+v, %v", body, got, err)
		}
	})
}
