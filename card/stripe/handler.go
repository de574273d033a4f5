package stripe

import (
	"cmp"
	"maps"

	"github.com/caddybcp/caddy-bcp/card"
)

const (
	paymentMethodInstructions = "Create a Stripe PaymentMethod of type card with the publishable_key in this handler's config, " +
		"for example with Stripe.js or one of Stripe's mobile SDKs. Send its id, which starts with pm_, as the credential's token. " +
		"Make a new one for each attempt to pay."
	sharedTokenInstructions = " A Stripe Shared Payment Token, which starts with spt_, is taken too. " +
		"Grant it to this business, in BRL, for at least the checkout's total."
)

// Handler is the configured handler, with defaults. Stripe's own, com.stripe.payments,
// is no default: it is a private preview whose tokens are not offered in Brazil.
func (c *Client) Handler() card.Handler {
	handler := c.config.Handler
	handler.ID = cmp.Or(handler.ID, "stripe")
	handler.PSP, handler.TakesAuthentication = "stripe", true
	handler.Config = map[string]any{}
	if c.config.PublishableKey != "" {
		handler.Config["publishable_key"] = c.config.PublishableKey
	}
	maps.Copy(handler.Config, c.config.Handler.Config)
	handler.Instructions = paymentMethodInstructions
	if c.config.SharedPaymentTokens {
		handler.Instructions += sharedTokenInstructions
		handler.DelegatedTo = c.config.Account
	}
	return handler
}
