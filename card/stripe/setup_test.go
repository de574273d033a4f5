package stripe_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/card/stripe"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/testenv/stripetest"
	"github.com/caddybcp/caddy-bcp/psp"
)

const price commerce.Money = 89_90

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig is a client and its fake. Change config or host, then call client.
type rig struct {
	*testing.T
	*stripetest.Server
	config stripe.Config
	host   host.Host
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, Server: stripetest.Start(t), host: host.System()}
	r.host.Intercept = describedBy(t)
	r.config = stripe.Config{
		BaseURL: r.URL, Account: stripetest.Account, SecretKey: stripetest.SecretKey,
		PublishableKey: stripetest.PublishableKey, WebhookSecret: stripetest.WebhookSecret,
	}
	return r
}

func (r *rig) client() *stripe.Client { return must(stripe.New(r.config, r.host)) }

var serial atomic.Int64

func newID() string { return fmt.Sprintf("%032x", serial.Add(1)) }

func request(token string) card.ChargeRequest {
	return card.ChargeRequest{
		Reference: newID(), Amount: price, Card: commerce.Card{Token: commerce.Secret(token), Installments: 1},
		ReturnURL: "https://loja.example.com/volta?c=1", SaveID: func(string) error { return nil },
	}
}

func (r *rig) charge(outcome stripetest.Outcome) psp.Charge {
	return must(r.client().CreateCharge(r.Context(), request(r.PaymentMethod(outcome))))
}

func (r *rig) read(charge psp.Charge) psp.Charge {
	return must(r.client().Charge(r.Context(), psp.ChargeKey{ID: charge.ID}))
}

// intercept lets a function answer in the fake's place, or return nil to pass the request on.
func (r *rig) intercept(answer func(*http.Request) *http.Response) {
	r.host.Intercept = func(network http.RoundTripper) http.RoundTripper {
		return host.RoundTripperFunc(func(request *http.Request) (*http.Response, error) {
			if response := answer(request); response != nil {
				return response, nil
			}
			return network.RoundTrip(request)
		})
	}
}

func (r *rig) wantCaptured(want commerce.Money) {
	r.Helper()
	if got, _ := r.Books(); got != want {
		r.Errorf("captured %s, want %s", got, want)
	}
}

func wantKind(t *testing.T, what string, err error, kind commerce.FailureKind) {
	t.Helper()
	if err == nil || commerce.FailureOf(err).Kind != kind {
		t.Errorf("%s: got %v, want %s", what, err, kind)
	}
}
