package stripe_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/stripetest"
	"github.com/caddybcp/caddy-bcp/psp"
)

func TestANotificationNeedsAFreshSignature(t *testing.T) {
	r := newRig(t)
	signed := must(r.Notification("payment_intent.succeeded", r.charge(stripetest.Approved).ID))
	signature := signed.Header.Get("Stripe-Signature")
	with := func(signature string, body []byte) error {
		_, err := r.client().ChangedCharges(psp.Notification{Header: http.Header{"Stripe-Signature": {signature}}, Body: body})
		return err
	}
	if err := with(strings.Replace(signature, "v1=", "v1=00,v1=", 1), signed.Body); err != nil {
		t.Errorf("while the secret is being rolled: %v", err)
	}
	wantKind(t, "unsigned", with("", signed.Body), commerce.Refused)
	wantKind(t, "another scheme", with(strings.Replace(signature, "v1=", "v0=", 1), signed.Body), commerce.Refused)
	wantKind(t, "another time", with(strings.Replace(signature, "t=", "t=1", 1), signed.Body), commerce.Refused)
	wantKind(t, "another body", with(signature, append(slices.Clone(signed.Body), ' ')), commerce.Refused)
	r.host.Now = func() time.Time { return time.Now().Add(6 * time.Minute) }
	wantKind(t, "old", with(signature, signed.Body), commerce.Refused)
}

func TestEveryKindOfEventLeadsToItsIntent(t *testing.T) {
	r := newRig(t)
	r.config.WebhookSecret = ""
	for object, want := range map[string]string{
		`{"object":"payment_intent","id":"pi_1"}`:                  "pi_1",
		`{"object":"charge","id":"ch_1","payment_intent":"pi_2"}`:  "pi_2",
		`{"object":"refund","id":"re_1","payment_intent":"pi_3"}`:  "pi_3",
		`{"object":"dispute","id":"du_1","payment_intent":"pi_4"}`: "pi_4",
		`{"object":"charge","id":"ch_1","payment_intent":null}`:    "",
		`{"object":"customer","id":"cus_1"}`:                       "",
	} {
		got, err := r.client().ChangedCharges(psp.Notification{Body: []byte(`{"data":{"object":` + object + `}}`)})
		if err != nil || !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, %v", object, got, err)
		}
	}
}

const ours, theirs = "https://loja.example.com/bcp/hook", "https://erp.example.com/stripe"

func TestRegisteringAddsOneEndpointBesideTheOthers(t *testing.T) {
	r := newRig(t)
	wantKind(t, "with no URL", r.client().RegisterWebhook(t.Context(), false), commerce.Misconfigured)
	r.host.WebhookURL = ours
	r.AddEndpoint(theirs, "enabled", "*")
	r.AddEndpoint("https://old.example.com", "disabled", "*")
	for _, displace := range []bool{false, true} {
		must(0, r.client().RegisterWebhook(t.Context(), displace))
		if got := must(r.client().Webhooks(t.Context())); !slices.Equal(got, []string{ours, theirs}) {
			t.Errorf("got %q", got)
		}
	}
}

func TestRegisteringMendsTheGatewaysEndpoint(t *testing.T) {
	for _, status := range []string{"enabled", "disabled"} {
		r := newRig(t)
		r.host.WebhookURL = ours
		r.AddEndpoint(ours, status, "payout.paid")
		must(0, r.client().RegisterWebhook(t.Context(), false))
		got := r.Events(ours)
		if !slices.Contains(got, "payout.paid") || !slices.Contains(got, "charge.dispute.created") || len(must(r.client().Webhooks(t.Context()))) != 1 {
			t.Errorf("%s: the events are %q", status, got)
		}
	}
}
