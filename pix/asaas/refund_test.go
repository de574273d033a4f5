package asaas_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
	fake "github.com/caddybcp/caddy-bcp/internal/testenv/asaas"
	"github.com/caddybcp/caddy-bcp/internal/testenv/pspfake"
	"github.com/caddybcp/caddy-bcp/pix/asaas"
	"github.com/caddybcp/caddy-bcp/psp"
)

func partOfAPayment(f *fake.Fake) psp.RefundRequest {
	return psp.RefundRequest{ID: id(2), PaymentID: f.AddPaid(id(1), 100_00), Amount: 10_00}
}

func expectRefunded(t *testing.T, f *fake.Fake, want commerce.Money) {
	t.Helper()
	if _, got := f.Books(); got != want {
		t.Errorf("%s went back, want %s", got, want)
	}
}

func TestAnUnansweredRefundIsGivenTimeToLand(t *testing.T) {
	for _, lands := range []bool{true, false} {
		f, client := start(t, fake.Options{})
		refund := partOfAPayment(f)
		f.Fail("refund", pspfake.Late)
		var wait time.Duration
		for range 2 {
			_, err := client.Refund(t.Context(), refund)
			expectFailure(t, err, commerce.UnknownOutcome, "refund")
			wait = commerce.FailureOf(err).RetryAfter
			if wait < 5*time.Minute || f.Calls()["refund"] != 1 {
				t.Fatalf("the wait is %s, after %d requests", wait, f.Calls()["refund"])
			}
		}
		if lands {
			f.LandLateCalls()
		} else {
			f.Advance(wait)
		}
		if got := must(client.Refund(t.Context(), refund)); got.Status != psp.RefundDone {
			t.Errorf("it ends as %+v", got)
		}
		expectRefunded(t, f, refund.Amount)
	}
}

func TestARefundAskedForManyTimesAtOnceIsMadeOnce(t *testing.T) {
	f, client := start(t, fake.Options{})
	refund := partOfAPayment(f)
	var running sync.WaitGroup
	for range 8 {
		running.Go(func() { _, _ = client.Refund(t.Context(), refund) })
	}
	running.Wait()
	expectRefunded(t, f, refund.Amount)
}

func TestAnAcceptedRefundThatCannotBeRecognizedIsNotRepeated(t *testing.T) {
	f := fake.Start(t, fake.Options{})
	refund, h := partOfAPayment(f), hostOf(f)
	h.Intercept = func(network http.RoundTripper) http.RoundTripper {
		return host.RoundTripperFunc(func(r *http.Request) (*http.Response, error) {
			must(0, f.With(refund.PaymentID, func(p *fake.Payment) {
				for i := range p.Refunds {
					p.Refunds[i].Description = ""
				}
			}))
			return network.RoundTrip(r)
		})
	}
	client := must(asaas.New(configOf(f), h))
	for range 2 {
		_, err := client.Refund(t.Context(), refund)
		expectFailure(t, err, commerce.UnknownOutcome, "does not list it")
		f.Advance(24 * time.Hour)
	}
	expectRefunded(t, f, refund.Amount)
}

func TestAPageInPlaceOfTheAnswerLeavesTheOutcomeUnknown(t *testing.T) {
	f := fake.Start(t, fake.Options{})
	h := hostOf(f)
	h.Intercept = func(network http.RoundTripper) http.RoundTripper {
		return host.RoundTripperFunc(func(r *http.Request) (*http.Response, error) {
			if r.Method == http.MethodPost {
				return hosttest.Page(http.StatusOK, "Just a moment")(r, network)
			}
			return network.RoundTrip(r)
		})
	}
	_, err := must(asaas.New(configOf(f), h)).Refund(t.Context(), partOfAPayment(f))
	expectFailure(t, err, commerce.UnknownOutcome, "not the API's")
}

func TestAFullRefundNeedsBalanceForTheFee(t *testing.T) {
	f, client := start(t, fake.Options{Fee: 1_99})
	refund := partOfAPayment(f)
	refund.Amount = 100_00
	_, err := client.Refund(t.Context(), refund)
	expectFailure(t, err, commerce.Refused, "fees are not returned")
}
