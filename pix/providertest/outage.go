package providertest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
	"github.com/caddybcp/caddy-bcp/psp"
)

// operation is a call of the provider, ready to be made while no request gets through.
type operation struct {
	name string
	run  method
}

// operations lists all the calls that the provider can make.
func (t *trial) operations() []operation {
	t.Helper()
	unmade, open, paid := t.newSale(), t.openSale(), t.paidSale()
	list := []operation{
		{"CreateCharge", func(ctx context.Context) error { return errorOf(unmade.create(ctx)) }},
		{"Charge", t.reading(paid.key())},
		{"Charge by Reference", t.reading(paid.bareKey())},
		{"RemoveCharge", t.removing(open.key())},
		{"RemoveCharge by Reference", t.removing(open.bareKey())},
		{"Refund", t.refunding(paid.newRefund(1000))},
	}
	if _, ok := t.provider.(psp.Lister); ok {
		list = append(list, operation{"Receipts", func(ctx context.Context) error {
			return errorOf(t.provider.(psp.Lister).Receipts(ctx, t.Host.Now().Add(-time.Hour), t.Host.Now()))
		}})
	}
	if _, ok := t.provider.(psp.WebhookKeeper); ok {
		list = append(list,
			operation{"Webhooks", func(ctx context.Context) error { return errorOf(t.keeper().Webhooks(ctx)) }},
			operation{"RegisterWebhook", t.registering(false)})
	}
	return list
}

var (
	retryable     = []commerce.FailureKind{commerce.NothingHappened}
	misconfigured = []commerce.FailureKind{commerce.Misconfigured}
	temporary     = []commerce.FailureKind{commerce.NothingHappened, commerce.UnknownOutcome}
	// A refusal would make the gateway give up a refund, or a sale.
	noRefusal = []commerce.FailureKind{commerce.NothingHappened, commerce.UnknownOutcome, commerce.Misconfigured}
)

var outages = []struct {
	name   string
	strike hosttest.Fault
	kinds  []commerce.FailureKind
	wait   time.Duration
}{
	{"the PSP is unreachable", hosttest.Unreachable, retryable, 0},
	{"the PSP answers 429", hosttest.Page(http.StatusTooManyRequests, "Too Many Requests"), retryable, hosttest.RetryAfter},
	{"the PSP hangs up", hosttest.HangUp, temporary, 0},
	{"the PSP answers 503", hosttest.Page(http.StatusServiceUnavailable, "Em manutenção"), temporary, 0},
	{"a firewall answers 403", hosttest.Page(http.StatusForbidden, "Access denied"), noRefusal, 0},
	{"a proxy answers 404", hosttest.Page(http.StatusNotFound, "Not Found"), noRefusal, 0},
	{"a bot check answers 200 with HTML", hosttest.Page(http.StatusOK, "Just a moment"), noRefusal, 0},
	{"the PSP answers 401", hosttest.Answer(http.StatusUnauthorized, "application/json", `{"error":"unauthorized"}`), misconfigured, 0},
}

func checkOutages(t *trial) {
	for _, operation := range t.operations() {
		// Without an access token, the faults would only ever meet the request for one.
		t.openSale()
		for _, outage := range outages {
			t.During = fmt.Sprintf("%s, when %s: ", operation.name, outage.name)
			switch _, err := t.under(hosttest.Always(outage.strike), operation.run); {
			case err == nil:
				t.Complain("the call succeeds")
			case errors.Is(err, psp.ErrNoCharge):
				t.Complain("the charge passes for unknown")
			case !slices.Contains(outage.kinds, commerce.FailureOf(err).Kind):
				t.Complain("the failure's kind must be one of %q: %v", outage.kinds, err)
			case commerce.FailureOf(err).RetryAfter < outage.wait:
				t.Complain("the failure's RetryAfter is %s, and the PSP asked for %s", commerce.FailureOf(err).RetryAfter, outage.wait)
			}
		}
	}
}

// checkDeadlines ends each call's context while the PSP keeps silent.
func checkDeadlines(t *trial) {
	for _, operation := range t.operations() {
		t.During = fmt.Sprintf("%s, when its context ends: ", operation.name)
		var ignored atomic.Bool
		_, err := t.under(hosttest.Always(hosttest.GiveUpAndWatch(min(t.Timeout, 5*time.Second), &ignored)), operation.run)
		switch {
		case ignored.Load():
			t.Fatalf("%sthe request goes on", t.During)
		case err == nil || commerce.FailureOf(err).Kind == commerce.Refused:
			t.Complain("the call must fail, and not as a refusal: %v", err)
		}
	}
}
