package stripe_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/stripetest"
	"github.com/caddybcp/caddy-bcp/psp"
)

func TestADeclineExplainsOnlyWhatTheBuyerCanMend(t *testing.T) {
	r := newRig(t)
	generic := r.charge(stripetest.Declined).Decline
	for _, code := range []stripetest.Outcome{"stolen_card", "lost_card", "fraudulent", "merchant_blacklist", "pickup_card", "a_new_code"} {
		if charge := r.charge(code); charge.Decline != generic || r.read(charge).Decline != generic {
			t.Errorf("%s reads %q, want %q", code, charge.Decline, generic)
		}
	}
	for code, want := range map[stripetest.Outcome]string{"insufficient_funds": "limite", "expired_card": "vencido", "incorrect_cvc": "não conferem"} {
		charge := r.charge(code)
		// The first read cancels the intent, which clears its error.
		for _, got := range []psp.Charge{charge, r.read(charge), r.read(charge)} {
			if !strings.Contains(got.Decline, want) {
				t.Errorf("%s reads %q, want %q in it", code, got.Decline, want)
			}
		}
	}
}

func TestAFailedChallengeCannotBePaidFromTheBrowserOnceItReadsAsClosed(t *testing.T) {
	r := newRig(t)
	charge := r.charge(stripetest.Challenged)
	if back := must(stripetest.Answer(charge.Challenge.URL, false)); !strings.HasPrefix(back, "https://loja.example.com/volta?c=1&") {
		t.Errorf("the browser is sent to %s", back)
	}
	if read := r.read(charge); !read.Closed || !strings.Contains(read.Decline, "identidade") {
		t.Errorf("got %+v", read)
	}
	if r.PayFromBrowser(charge.ID) {
		t.Error("a closed charge was paid")
	}
}

func TestAPaymentThatBeatsTheCancellationIsSeen(t *testing.T) {
	r := newRig(t)
	charge := r.charge(stripetest.Declined)
	r.intercept(func(request *http.Request) *http.Response {
		if strings.HasSuffix(request.URL.Path, "/cancel") {
			r.PayFromBrowser(charge.ID)
		}
		return nil
	})
	if read := r.read(charge); len(read.Payments) != 1 || read.Decline != "" {
		t.Errorf("got %+v", read)
	}
}

func TestWithoutAReturnURLAChallengeIsADecline(t *testing.T) {
	r := newRig(t)
	challenged := request(r.PaymentMethod(stripetest.Challenged))
	challenged.ReturnURL = ""
	if charge := must(r.client().CreateCharge(t.Context(), challenged)); !charge.Closed || charge.Decline == "" {
		t.Errorf("got %+v", charge)
	}
}

func TestAProcessingChargeIsOpenAndCannotBeRemoved(t *testing.T) {
	r := newRig(t)
	charge := r.charge(stripetest.Processing)
	if charge.Closed {
		t.Errorf("got %+v", charge)
	}
	wantKind(t, "removing", r.client().RemoveCharge(t.Context(), psp.ChargeKey{ID: charge.ID}), commerce.NothingHappened)
	if r.Settle(); len(r.read(charge).Payments) != 1 {
		t.Error("it is not paid in the end")
	}
}

func TestRepeatingAChargeTakesItsMoneyOnce(t *testing.T) {
	r := newRig(t)
	repeated := request(r.PaymentMethod(stripetest.Approved))
	first := must(r.client().CreateCharge(t.Context(), repeated))
	for _, token := range []commerce.Secret{repeated.Card.Token, commerce.Secret(r.PaymentMethod(stripetest.Approved))} {
		repeated.Card.Token = token
		if again := must(r.client().CreateCharge(t.Context(), repeated)); again.ID != first.ID || len(again.Payments) != 1 {
			t.Errorf("got %+v, want %+v", again, first)
		}
	}
	r.wantCaptured(price)
}

func TestAConfirmationThatComesAfterRemovalTakesNothing(t *testing.T) {
	r := newRig(t)
	late := request(r.PaymentMethod(stripetest.Approved))
	late.SaveID = func(id string) error { return r.client().RemoveCharge(t.Context(), psp.ChargeKey{ID: id}) }
	if charge := must(r.client().CreateCharge(t.Context(), late)); !charge.Closed || charge.Decline == "" {
		t.Errorf("got %+v", charge)
	}
	r.wantCaptured(0)
}

func TestWhatStripeCannotTakeIsRefusedBeforeAnIntentExists(t *testing.T) {
	r := newRig(t)
	for what, change := range map[string]func(*card.ChargeRequest){
		"a card number":        func(c *card.ChargeRequest) { c.Card.Token = "4242424242424242" },
		"a shared token, off":  func(c *card.ChargeRequest) { c.Card.Token = commerce.Secret(r.SharedToken(stripetest.Approved, price)) },
		"instalments":          func(c *card.ChargeRequest) { c.Card.Installments = 3 },
		"less than the least":  func(c *card.ChargeRequest) { c.Amount = r.client().Account().Minimum - 1 },
		"more than the utmost": func(c *card.ChargeRequest) { c.Amount = 1_000_000_00 },
	} {
		bad := request(r.PaymentMethod(stripetest.Approved))
		change(&bad)
		_, err := r.client().CreateCharge(t.Context(), bad)
		wantKind(t, what, err, commerce.Refused)
	}
	if len(r.Intents()) > 0 {
		t.Error("an intent was made")
	}
}

func TestASharedTokenBelowTheTotalIsRefused(t *testing.T) {
	r := newRig(t)
	r.config.SharedPaymentTokens = true
	_, err := r.client().CreateCharge(t.Context(), request(r.SharedToken(stripetest.Approved, price-1)))
	wantKind(t, "charging", err, commerce.Refused)
	r.wantCaptured(0)
}

func answer(status int, apiError string) *http.Response {
	return &http.Response{
		StatusCode: status, Header: http.Header{"Request-Id": {"req_77"}, "Retry-After": {"3"}},
		Body: io.NopCloser(strings.NewReader(`{"error":{` + apiError + `}}`)),
	}
}

func TestARejectedConfirmationIsJudgedByItsCause(t *testing.T) {
	const invalid = `"type":"invalid_request_error"`
	for _, c := range []struct {
		status   int
		apiError string
		want     commerce.FailureKind
	}{
		{400, invalid, commerce.Refused},
		{400, invalid + `,"code":"url_invalid","param":"return_url"`, commerce.Misconfigured},
		{400, invalid + `,"code":"testmode_charges_only"`, commerce.Misconfigured},
		{400, invalid + `,"code":"parameter_unknown","param":"payment_method_data[shared_payment_granted_token]"`, commerce.Misconfigured},
		{400, invalid + `,"code":"rate_limit"`, commerce.NothingHappened},
		{403, invalid, commerce.Misconfigured},
		{409, invalid + `,"code":"idempotency_key_in_use"`, commerce.UnknownOutcome},
		{409, `"type":"idempotency_error"`, commerce.UnknownOutcome},
		{424, `"type":"api_error"`, commerce.UnknownOutcome},
		{429, invalid + `,"code":"lock_timeout"`, commerce.NothingHappened},
		{500, `"type":"api_error"`, commerce.UnknownOutcome},
	} {
		r := newRig(t)
		r.intercept(func(request *http.Request) *http.Response {
			if strings.HasSuffix(request.URL.Path, "/confirm") {
				return answer(c.status, c.apiError)
			}
			return nil
		})
		_, err := r.client().CreateCharge(t.Context(), request(r.PaymentMethod(stripetest.Approved)))
		wantKind(t, c.apiError, err, c.want)
		if err != nil && (!strings.Contains(err.Error(), "req_77") || (c.status == 429 && commerce.FailureOf(err).RetryAfter != 3*time.Second)) {
			t.Errorf("%v lacks the request's id or its Retry-After", err)
		}
	}
}

func TestALiveChargeIsNeverTakenForMissing(t *testing.T) {
	r := newRig(t)
	key := psp.ChargeKey{Reference: newID(), ID: "pi_ofAnotherAccount"}
	if _, err := r.client().Charge(t.Context(), key); !errors.Is(err, psp.ErrNoCharge) {
		t.Errorf("in test mode: got %v", err)
	}
	r.config.SecretKey, r.config.PublishableKey = "sk_live_fake", "pk_live_fake"
	r.intercept(func(*http.Request) *http.Response {
		return answer(404, `"type":"invalid_request_error","code":"resource_missing"`)
	})
	_, err := r.client().Charge(t.Context(), key)
	wantKind(t, "reading", err, commerce.Misconfigured)
	wantKind(t, "removing", r.client().RemoveCharge(t.Context(), key), commerce.Misconfigured)
}
