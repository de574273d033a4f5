package pipeline

import (
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func TestRedactionTakesOutOnlyCredentials(t *testing.T) {
	card := &commerce.CardChoice{Card: commerce.Card{Token: "tok_1"}}
	for body, want := range map[string]string{
		`{ "b": 1, "a": "x" }`:                                        `{ "b": 1, "a": "x" }`,
		`{"credential": {"type": "pix_charge"}}`:                      `{"credential": {"type": "pix_charge"}}`,
		`{"instruments": [{"credential": {"number": "unselected"}}]}`: `{"instruments":[{"credential":"[redacted]"}]}`,
		`{"paymentResponse": {"details": {"value": "other"}}}`:        `{"paymentResponse":{"details":"[redacted]"}}`,
		`{"data": {"token": "unread", "cryptogram": "unread"}}`:       `{"data":{"cryptogram":"[redacted]","token":"[redacted]"}}`,
		`{"text": "pague com \u0074ok_1"}`:                            `{"text":"[redacted]"}`,
		`{"card": {"number": "4242 4242 4242 4242", "CVV": 737}}`:     `{"card":{"CVV":"[redacted]","number":"[redacted]"}}`,
		`{"cardNumber": 4242424242424242, "number": 378282246310005}`: `{"cardNumber":"[redacted]","number":"[redacted]"}`,
		`[{"number": "100"}, {"number": "11.222.333/0001-81"}]`:       `[{"number": "100"}, {"number": "11.222.333/0001-81"}]`,
		`{"a": "tok_1", "a": 2}`:                                      ``,
	} {
		if got, changed := redact([]byte(body), card); string(got) != want || changed != (body != want) {
			t.Errorf("%s became %s (changed: %v); want %s", body, got, changed, want)
		}
	}
}
