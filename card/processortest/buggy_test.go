package processortest_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/card/processortest"
	"github.com/caddybcp/caddy-bcp/card/stripe"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/testenv/stripetest"
	"github.com/caddybcp/caddy-bcp/psp"
)

// buggy is a sound processor with one bug laid over it.
type buggy struct {
	*stripe.Client
	bug  string
	host host.Host
	fake *stripetest.Server
}

func subject(t *testing.T, bug string) processortest.Subject {
	fake := stripetest.Start(t)
	config := stripe.Config{BaseURL: fake.URL, Account: stripetest.Account, SecretKey: stripetest.SecretKey, PublishableKey: stripetest.PublishableKey}
	return processortest.Subject{
		New: func(h host.Host) (card.Processor, error) {
			client, err := stripe.New(config, h)
			return buggy{client, bug, h, fake}, err
		},
		Card: func(outcome processortest.Outcome) commerce.Card {
			return commerce.Card{Token: commerce.Secret(fake.PaymentMethod(stripetest.Outcome(outcome)))}
		},
		Books: fake.Books, Settle: fake.Settle, ForgetKeys: fake.ForgetKeys,
		Answer: func(challenge commerce.Challenge, pass bool) error {
			_, err := stripetest.Answer(challenge.URL, pass)
			return err
		},
		Dispute: func(charge psp.Charge) error { return fake.Dispute(charge.ID, "lost") },
		Notification: func(charge psp.Charge) (psp.Notification, error) {
			return fake.Notification("payment_intent.succeeded", charge.ID)
		},
		Secrets: []string{stripetest.SecretKey},
	}
}

func (b buggy) Handler() card.Handler {
	handler := b.Client.Handler()
	if b.bug == "publishes its key" {
		handler.Config["key"] = stripetest.SecretKey
	}
	return handler
}

func (b buggy) CreateCharge(ctx context.Context, request card.ChargeRequest) (psp.Charge, error) {
	switch save := request.SaveID; b.bug {
	case "logs the payer":
		b.host.Logger.Debug("charging", "payer", request.Payer)
	case "charges a centavo more":
		request.Amount++
	case "goes on unsaved":
		request.SaveID = func(id string) error {
			_ = save(id)
			return nil
		}
	case "saves no id":
		request.SaveID = func(string) error { return nil }
	}
	charge, err := b.Client.CreateCharge(ctx, request)
	switch {
	case err != nil && b.bug == "quotes the token":
		err = fmt.Errorf("%s: %w", string(request.Card.Token), err)
	case err != nil && b.bug == "charges again":
		request.Reference, request.Card.Token = rand.Text(), commerce.Secret(b.fake.PaymentMethod(stripetest.Approved))
		return b.Client.CreateCharge(ctx, request)
	}
	return charge, b.misjudge(err)
}

func (b buggy) misjudge(err error) error {
	switch {
	case err == nil:
	case b.bug == "takes a refusal for an outage", b.bug == "takes a lost reply for nothing":
		return commerce.Fail(commerce.NothingHappened, err)
	case b.bug == "takes an outage for a refusal":
		return commerce.Fail(commerce.Refused, err)
	}
	return err
}

func (b buggy) Charge(ctx context.Context, key psp.ChargeKey) (psp.Charge, error) {
	charge, err := b.Client.Charge(ctx, key)
	switch {
	case b.bug == "shows the decline code":
		charge.Decline = "generic_decline"
	case b.bug == "never misses a charge":
		err = nil
	case b.bug == "misses a charge in an outage" && err != nil:
		err = psp.ErrNoCharge
	case b.bug == "forgets the challenge":
		charge.Challenge.URL = ""
	case b.bug == "never closes":
		charge.Closed = false
	case b.bug == "ignores returns":
		charge.Payments[0].Returned = 0
	}
	return charge, err
}

func (b buggy) RemoveCharge(ctx context.Context, key psp.ChargeKey) error {
	if b.bug == "removes nothing" {
		return nil
	}
	if err := b.Client.RemoveCharge(ctx, key); b.bug != "hides a failed removal" {
		return err
	}
	return nil
}

func (b buggy) Refund(ctx context.Context, request psp.RefundRequest) (psp.Refund, error) {
	switch b.bug {
	case "knows refunds by their amount":
		request.ID = request.PaymentID + request.Amount.Decimal()
	case "refunds anew":
		request.ID = rand.Text()
		_, err := b.Client.Refund(ctx, request)
		return psp.Refund{Status: psp.RefundDone}, err
	}
	refund, err := b.Client.Refund(ctx, request)
	return refund, b.misjudge(err)
}

func (b buggy) ChangedCharges(notification psp.Notification) ([]string, error) {
	if b.bug == "hears nothing" {
		return nil, nil
	}
	return b.Client.ChangedCharges(notification)
}

func (b buggy) Receipts(ctx context.Context, from, to time.Time) ([]psp.Receipt, error) {
	if b.bug == "ignores the period" {
		from = time.Unix(0, 0)
	}
	return b.Client.Receipts(ctx, from, to)
}
