package stripe_test

import (
	"testing"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/card/processortest"
	"github.com/caddybcp/caddy-bcp/card/stripe"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/testenv/stripetest"
	"github.com/caddybcp/caddy-bcp/psp"
)

func (r *rig) subject(token func(stripetest.Outcome) string) processortest.Subject {
	outcomes := map[processortest.Outcome]stripetest.Outcome{
		processortest.Approved: stripetest.Approved, processortest.Declined: stripetest.Declined, processortest.Challenged: stripetest.Challenged,
	}
	return processortest.Subject{
		New:  func(h host.Host) (card.Processor, error) { return stripe.New(r.config, h) },
		Host: &r.host,
		Card: func(outcome processortest.Outcome) commerce.Card {
			return commerce.Card{Token: commerce.Secret(token(outcomes[outcome]))}
		},
		Books: r.Books, Settle: r.Settle, ForgetKeys: r.ForgetKeys,
		Answer: func(challenge commerce.Challenge, pass bool) error {
			_, err := stripetest.Answer(challenge.URL, pass)
			return err
		},
		Dispute: func(charge psp.Charge) error { return r.Dispute(charge.ID, "needs_response") },
		Notification: func(charge psp.Charge) (psp.Notification, error) {
			return r.Notification("payment_intent.succeeded", charge.ID)
		},
		Secrets: []string{stripetest.SecretKey, stripetest.WebhookSecret, "_secret_"},
	}
}

func TestContractWithPaymentMethods(t *testing.T) {
	r := newRig(t)
	processortest.Run(t, r.subject(r.PaymentMethod))
}

func TestContractWithSharedPaymentTokens(t *testing.T) {
	r := newRig(t)
	r.config.SharedPaymentTokens = true
	processortest.Run(t, r.subject(func(outcome stripetest.Outcome) string { return r.SharedToken(outcome, processortest.Amount) }))
}
