package processortest

import (
	"context"
	"strings"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
	"github.com/caddybcp/caddy-bcp/psp"
)

// purchase is one charge, with only what the gateway would know of it.
type purchase struct {
	*trial
	request card.ChargeRequest
	key     psp.ChargeKey
}

func (t *trial) newPurchase(outcome Outcome) *purchase {
	t.captured, t.refunded = t.Books()
	p := &purchase{trial: t, key: psp.ChargeKey{Reference: hosttest.NewID()}}
	p.request = card.ChargeRequest{
		Reference: p.key.Reference, Amount: Amount, Card: t.Card(outcome), Description: "Pedido 1042",
		Payer: payer, BuyerIP: buyerIP, ReturnURL: "https://loja.example.com/volta",
		SaveID: func(id string) error {
			p.key.ID = id
			return nil
		},
	}
	p.request.Card.Installments = max(p.request.Card.Installments, 1)
	return p
}

// paid makes a purchase that has been paid.
func (t *trial) paid() (*purchase, psp.Charge) {
	t.Helper()
	p := t.newPurchase(Approved)
	_, err := p.create()
	t.Must("charging a good card", err)
	return p, p.expectPaid(p.read())
}

func (p *purchase) create() (psp.Charge, error) {
	p.Helper()
	p.Secrets = append(p.Secrets, string(p.request.Card.Token))
	charge, err := call(p.trial, p.processor.CreateCharge, p.request)
	if err != nil {
		return charge, err
	}
	if p.key.ID == "" {
		p.key.ID = charge.ID
	}
	if charge.ID != p.key.ID {
		p.Complain("the charge has the id %q, and %q was saved", charge.ID, p.key.ID)
	}
	p.keepsQuiet("a decline", charge.Decline)
	return charge, nil
}

func (p *purchase) tryRead() (psp.Charge, error) {
	p.Helper()
	p.settle()
	return call(p.trial, p.processor.Charge, p.key)
}

func (p *purchase) read() psp.Charge {
	p.Helper()
	charge, err := p.tryRead()
	p.Must("reading the charge", err)
	return charge
}

func (p *purchase) remove() error {
	p.Helper()
	_, err := call(p.trial, func(ctx context.Context, key psp.ChargeKey) (struct{}, error) {
		return struct{}{}, p.processor.RemoveCharge(ctx, key)
	}, p.key)
	return err
}

func (p *purchase) expectPaid(charge psp.Charge) psp.Charge {
	p.Helper()
	if len(charge.Payments) != 1 {
		p.Fatalf("%sa paid charge has %d payments, want 1", p.During, len(charge.Payments))
	}
	if payment := charge.Payments[0]; payment.ID == "" || payment.Amount != Amount || payment.PaidAt.IsZero() {
		p.Complain("the payment is %+v, want an id, a time and %s", payment, Amount)
	}
	if charge.ID == "" || !charge.Closed || charge.Amount != Amount || charge.Decline != "" || charge.Challenge.URL != "" {
		p.Complain("a paid charge is %+v, want it closed, with an id and %s, and no decline or challenge", charge, Amount)
	}
	return charge
}

func (p *purchase) expectDead(charge psp.Charge) {
	p.Helper()
	if !charge.Closed || len(charge.Payments) > 0 || charge.Challenge.URL != "" {
		p.Complain("the charge is %+v, want it closed, with no payment or challenge", charge)
	}
	p.expectMoved(0, 0)
}

func (p *purchase) expectDeclined(charge psp.Charge) {
	p.Helper()
	p.expectDead(charge)
	if charge.Decline == "" || strings.Contains(charge.Decline, "_") {
		p.Complain("the decline is %q, want a sentence for the buyer", charge.Decline)
	}
}

func (p *purchase) expectReturned(want commerce.Money) {
	p.Helper()
	p.expectMoved(Amount, want)
	if payment := p.expectPaid(p.read()).Payments[0]; payment.Returned != want || payment.Disputed {
		p.Complain("the payment has Returned %s and Disputed %t, want %s and no dispute", payment.Returned, payment.Disputed, want)
	}
}
