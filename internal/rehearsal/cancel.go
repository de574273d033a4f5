package rehearsal

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/agent"
)

const (
	// orderPatience outlasts a call to the shop that still holds the checkout.
	orderPatience = 45 * time.Second
	// quotePatience is short, since a quote holds nothing and expires by itself.
	quotePatience = 3 * time.Second
)

// giveUp cancels the checkout, sets the outcome, and returns what is left of the cause.
func (p *purchase) giveUp(ctx context.Context, cause error) error {
	p.report.Outcome = Failed
	if p.checkout.ID == "" {
		return cause
	}
	p.step("Cancelling checkout %s", p.checkout.ID)
	if !p.ordered {
		_ = p.cancel(ctx, quotePatience)
		return cause
	}
	switch err := p.cancel(ctx, orderPatience); p.checkout.Status {
	case canceled:
		p.report.Outcome = Canceled
		return cause
	case completed:
		p.say("It was paid first, so the sale stands")
		p.report.Outcome = Sold
		return nil
	default:
		if err == nil {
			err = p.stopped("the gateway refuses")
		}
		p.report.Outcome = Unknown
		return fmt.Errorf("%w\nCheckout %s could not be cancelled: %w\nIf it stays unpaid, the gateway cancels its order when the charge expires; `caddy bcp reconcile --all` shows how it stands", cause, p.checkout.ID, err)
	}
}

func (p *purchase) cancel(ctx context.Context, patience time.Duration) error {
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	for {
		err := p.write(ctx, http.MethodPost, p.path()+"/cancel", agent.Object{})
		if err == nil || !passing(err) || !pause(ctx) {
			return err
		}
	}
}
