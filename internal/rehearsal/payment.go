package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/agent"
	"github.com/caddybcp/caddy-bcp/pix/brcode"
)

const (
	pollPause       = time.Second
	webhookPatience = 30 * time.Second
)

func (p *purchase) complete(ctx context.Context) error {
	p.step("Placing the order, to be paid by Pix")
	p.ordered = true
	err := p.write(ctx, http.MethodPost, p.path()+"/complete", agent.Object{
		"payment": agent.Object{"instruments": []agent.Object{{"id": "pix_1", "handler_id": p.shop.PixHandlerID, "type": "pix"}}},
	})
	if err == nil && p.checkout.Status != completing && p.checkout.Status != completed {
		return p.stopped("no charge was issued for the checkout")
	}
	return err
}

func (p *purchase) awaitPayment(ctx context.Context) error {
	if p.checkout.Status == completed {
		return nil
	}
	p.step("Waiting up to %s for the payment; Ctrl-C cancels the checkout", p.Timeout)
	ctx, stop := context.WithTimeout(ctx, p.Timeout)
	defer stop()
	for {
		// A charge can come late, when the gateway has to look for the order first.
		if code := p.checkout.PixCode(); code != "" && code != p.report.PixCode {
			if err := p.present(code); err != nil {
				return err
			}
		}
		if !pause(ctx) {
			return fmt.Errorf("the purchase was not paid and completed within %s", p.Timeout)
		}
		switch checkout, err := p.agent.Checkout(ctx, p.checkout.ID); {
		case err == nil:
			p.checkout = checkout
		case !passing(err):
			return err
		}
		switch p.checkout.Status {
		case completing:
		case completed:
			p.say("Paid: the shop has order %s", p.checkout.Order.Label)
			return nil
		default:
			return p.stopped("the checkout no longer awaits its payment")
		}
	}
}

func (p *purchase) present(code string) error {
	p.report.PixCode = code
	image, err := brcode.Text(code)
	if err != nil {
		return fmt.Errorf("the Pix code is not valid: %w", err)
	}
	_, _ = io.WriteString(p.out, "\n"+image)
	p.print("\n%s\n", code)
	// The profile says sandbox for a provider's test environment too; the code tells them apart.
	switch ours := strings.Contains(code, "sandbox.invalid/"); {
	case ours && p.PayInSandbox != nil:
		p.say("Paying through Caddy's admin endpoint, with no real money")
		if err := p.PayInSandbox(p.checkout.ID); err != nil {
			return fmt.Errorf("--sandbox-pay: %w", err)
		}
	case ours:
		p.say("No bank can pay this code. Where Caddy runs, pay it with: caddy bcp sandbox pay %s", p.checkout.ID)
	case p.PayInSandbox != nil:
		return errors.New("--sandbox-pay: this charge is of a provider's test environment, not of `pix sandbox`")
	case p.shop.Sandbox:
		p.say("Pay it in the provider's test environment")
	default:
		p.say("Paying this code moves REAL money, which you can then refund")
	}
	return nil
}

// passing reports whether the same request may succeed later.
func passing(err error) bool {
	if refusal, refused := errors.AsType[*agent.Refusal](err); refused {
		return refusal.Status >= http.StatusInternalServerError || refusal.Status == http.StatusTooManyRequests
	}
	return !errors.Is(err, agent.ErrNotTheShops)
}

func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pollPause):
		return true
	}
}

// verifyOrder reads the order, and waits for its webhook where one can arrive.
func (p *purchase) verifyOrder(ctx context.Context) error {
	p.step("Verifying the order")
	// A payment that won the race against Ctrl-C is still worth a look.
	order, err := p.agent.Order(context.WithoutCancel(ctx), p.checkout.Order.ID)
	if err != nil {
		return fmt.Errorf("order %s is paid, but could not be read: %w", p.checkout.Order.Label, err)
	}
	p.say("Order %s (%s): %s", order.Label, order.ID, agent.Bill(order.Totals))
	if p.agent.Webhooks == nil {
		p.say("The webhook was not tried: a published profile names no address for it")
		return nil
	}
	ctx, stop := context.WithTimeout(ctx, webhookPatience)
	defer stop()
	for {
		select {
		case posted := <-p.agent.Webhooks:
			// A fixed profile URL also gets the news of earlier rehearsals.
			if posted.CheckoutID == p.checkout.ID {
				p.report.WebhookVerified = true
				p.say("Its webhook came, and bears the shop's signature")
				return nil
			}
		case <-ctx.Done():
			return errors.Join(fmt.Errorf("order %s is paid, but no valid webhook came", order.Label), p.agent.Rejection())
		}
	}
}
