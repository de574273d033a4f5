package stripe_test

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/stripetest"
)

func authenticated(token string) card.ChargeRequest {
	r := request(token)
	r.Card.Authentication = commerce.Authentication{
		Outcome: "authenticated", Cryptogram: stripetest.Cryptogram, ECI: "05", TransactionID: "ds-1", Version: "2.2.0",
	}
	return r
}

func TestAnImportedResultTakesThePlaceOfTheChallenge(t *testing.T) {
	r := newRig(t)
	r.config.SharedPaymentTokens = true
	for _, token := range []string{r.PaymentMethod(stripetest.Challenged), r.SharedToken(stripetest.Challenged, price)} {
		if first := must(r.client().CreateCharge(t.Context(), request(token))); first.Challenge.URL == "" {
			t.Errorf("without a result: %+v", first)
		}
		if second := must(r.client().CreateCharge(t.Context(), authenticated(token))); len(second.Payments) != 1 {
			t.Errorf("with a result: %+v", second)
		}
		_, err := r.client().CreateCharge(t.Context(), authenticated(token))
		wantKind(t, "once it has paid", err, commerce.Refused)
	}
	r.wantCaptured(2 * price)
}

func TestTheResultIsSentAsGivenAndNothingIsGuessed(t *testing.T) {
	r := newRig(t)
	var form url.Values
	r.intercept(func(request *http.Request) *http.Response {
		form = must(url.ParseQuery(string(must(io.ReadAll(must(request.GetBody()))))))
		return nil
	})
	for outcome, status := range map[string]string{"authenticated": "", "attempt_acknowledged": "A", "informational": "I"} {
		sent := authenticated(r.PaymentMethod(stripetest.Approved))
		sent.Card.Authentication.Outcome = outcome
		must(r.client().CreateCharge(t.Context(), sent))
		for name, want := range map[string]string{
			"cryptogram": stripetest.Cryptogram, "electronic_commerce_indicator": "05", "transaction_id": "ds-1", "version": "2.2.0", "ares_trans_status": status,
		} {
			if got := form.Get("payment_method_options[card][three_d_secure][" + name + "]"); got != want {
				t.Errorf("%s: %s is %q, want %q", outcome, name, got, want)
			}
		}
		if form.Get("error_on_requires_action") != "true" || form.Has("return_url") {
			t.Errorf("%s: Stripe may challenge again: %v", outcome, form)
		}
	}
}

func TestAResultThatStripeRejectsIsADecline(t *testing.T) {
	r := newRig(t)
	r.host.Intercept = nil // These depart from the description on purpose.
	for name, spoil := range map[string]func(*commerce.Authentication){
		"cryptogram":                    func(a *commerce.Authentication) { a.Cryptogram = "short" },
		"version":                       func(a *commerce.Authentication) { a.Version = "9.9" },
		"electronic_commerce_indicator": func(a *commerce.Authentication) { a.ECI = "5" },
		"transaction_id":                func(a *commerce.Authentication) { a.TransactionID = "" },
	} {
		sent := authenticated(r.PaymentMethod(stripetest.Challenged))
		spoil(&sent.Card.Authentication)
		_, err := r.client().CreateCharge(t.Context(), sent)
		wantKind(t, name, err, commerce.Refused)
		if text := fmt.Sprint(err); !strings.Contains(text, name) || strings.Contains(text, string(sent.Card.Authentication.Cryptogram)) {
			t.Errorf("got %s, want %s named and no cryptogram", text, name)
		}
		if told := commerce.FailureOf(err).Problems; len(told) != 1 || !told[0].Blocks() || !strings.Contains(told[0].Message, "identidade") {
			t.Errorf("%s: the buyer is told %+v", name, told)
		}
	}
	forged := authenticated(r.PaymentMethod(stripetest.Challenged))
	forged.Card.Authentication.Cryptogram = stripetest.ForgedCryptogram
	for _, sent := range []card.ChargeRequest{forged, authenticated(r.PaymentMethod(stripetest.Declined))} {
		if charge := must(r.client().CreateCharge(t.Context(), sent)); !charge.Closed || charge.Decline == "" {
			t.Errorf("got %+v", charge)
		}
	}
	r.wantCaptured(0)
}

func TestTokensAreDelegatedOnlyWithSharedPaymentTokens(t *testing.T) {
	r := newRig(t)
	for shared, want := range map[bool]string{false: "", true: stripetest.Account} {
		r.config.SharedPaymentTokens = shared
		if got := r.client().Handler(); got.PSP != "stripe" || got.DelegatedTo != want || !got.TakesAuthentication {
			t.Errorf("got %+v", got)
		}
	}
}
