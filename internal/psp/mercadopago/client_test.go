package mercadopago_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/psp/mercadopago"
	"github.com/caddybcp/caddy-bcp/psp"
)

const loopback = "http://127.0.0.1"

func TestAccount(t *testing.T) {
	for _, c := range []struct {
		token, account string
		want           psp.Account
		problem        string
	}{
		{token: "APP_USR-11-122607-abc-42", want: psp.Account{ID: "mercadopago:pix:42"}},
		{token: "APP_USR-99-010100-renewed-42", account: "42", want: psp.Account{ID: "mercadopago:pix:42"}},
		{token: "of-a-new-form", account: "42", want: psp.Account{ID: "mercadopago:pix:42"}},
		{token: "TEST-11-122607-abc-42", want: psp.Account{ID: "mercadopago:pix:42:test", Sandbox: true}},
		{token: "of-a-new-form", problem: "give that id as account"},
		{token: "APP_USR-11-122607-abc-42", account: "43", problem: "another user"},
		{token: "APP_USR-00000000-1111-4222-8333-444444444444", problem: "this is the public key"},
		{token: "APP_USR-11-122607-abc-42\n", problem: "line break"},
		{token: "{env.BCP_NO_SUCH_VARIABLE}", problem: "access_token: the environment variable"},
		{problem: "access_token: a value is required"},
	} {
		client, err := mercadopago.New(mercadopago.Config{BaseURL: loopback, AccessToken: c.token, Account: c.account}, mercadopago.Pix, host.System())
		switch {
		case err != nil && (c.problem == "" || !strings.Contains(err.Error(), c.problem)):
			t.Errorf("%q: %v, want %q", c.token, err, c.problem)
		case err == nil && client.Account() != c.want:
			t.Errorf("%q: %+v, want %+v", c.token, client.Account(), c.want)
		}
	}
}

// The signatures were made with openssl, and Mercado Pago's Go SDK accepts them.
func TestNotifications(t *testing.T) {
	const (
		signed   = "ts=1766734000123, v1=1dcec1f735b2a7cfb326bdac3d5279394ff1f058854b4d2479af102fd543dfc9"
		inSecond = "ts=1766734000,v1=de201d80a554bb9ea59fe701f55845a349f6d8e4819fcd4ac47eda821aa0152a"
		payment  = "type=payment&data.id=1234"
	)
	for _, c := range []struct {
		name, secret, query, signature, requestID, body string
		want                                            []string
		refused                                         bool
	}{
		{name: "signed", secret: "segredo", query: payment, signature: signed, requestID: "r-1", want: []string{"1234"}},
		{name: "in seconds, with no request id", secret: "segredo", query: payment, signature: inSecond, want: []string{"1234"}},
		{name: "the body is not signed", secret: "segredo", query: payment, signature: inSecond, body: `{"data":{"id":"9"}}`, want: []string{"1234"}},
		{name: "another id", secret: "segredo", query: payment + "5", signature: inSecond, refused: true},
		{name: "another secret", secret: "outro", query: payment, signature: inSecond, refused: true},
		{name: "unsigned", secret: "segredo", query: payment, refused: true},
		{name: "another topic", secret: "segredo", query: "topic=merchant_order&id=1234"},
		{name: "no secret", body: `{"type":"payment","data":{"id":1234}}`, want: []string{"1234"}},
		{name: "IPN", query: "topic=payment&id=1234", want: []string{"1234"}},
		{name: "no id", query: "type=payment&data.id=../1"},
	} {
		client, err := mercadopago.New(mercadopago.Config{BaseURL: loopback, AccessToken: "TEST-1-1-a-1", WebhookSecret: c.secret}, mercadopago.Card, host.System())
		if err != nil {
			t.Fatal(err)
		}
		query, _ := url.ParseQuery(c.query)
		got, err := client.ChangedCharges(psp.Notification{
			Header: http.Header{"X-Signature": {c.signature}, "X-Request-Id": {c.requestID}}, Query: query, Body: []byte(c.body),
		})
		if !slices.Equal(got, c.want) || (err != nil) != c.refused {
			t.Errorf("%s: %q, %v", c.name, got, err)
		}
	}
}
