package mercadopago

import (
	"errors"
	"fmt"

	"github.com/caddybcp/caddy-bcp/card"
	api "github.com/caddybcp/caddy-bcp/internal/psp/mercadopago"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
)

const mostInstallments = 24

// Config describes the account and how cards are charged.
type Config struct {
	api.Config
	// PublicKey is the application's. It is published, for platforms to tokenize
	// cards with. Required.
	PublicKey string `json:"public_key,omitempty"`
	// Installments is the most that a buyer may choose. Default: 1.
	Installments int `json:"installments,omitempty"`
	// ThreeDSecure is "optional" (the default), which lets Mercado Pago ask for a
	// challenge, or "off".
	ThreeDSecure string `json:"three_d_secure,omitempty"`
	// StatementDescriptor is the shop's name on the card's statement. Default: the account's.
	StatementDescriptor string `json:"statement_descriptor,omitempty"`
	// Handler overrides how the payment handler is published.
	Handler card.Handler `json:"handler,omitzero"`
}

// Validate does the checks that need no environment and no file.
func (c Config) Validate() error {
	return errors.Join(c.Config.Validate(), c.settings().Validate(), c.checkInstallments())
}

func (c *Config) settings() rest.Settings {
	return rest.Settings{
		{Name: "public_key", Value: &c.PublicKey, Required: true, Check: api.CheckPublicKey},
		{Name: "three_d_secure", Value: &c.ThreeDSecure, Check: rest.Matching(`^(optional|off)$`, "it is optional or off")},
		{Name: "statement_descriptor", Value: &c.StatementDescriptor, Check: rest.Matching(`^[ -~]{1,22}$`, "it has at most 22 characters, without accents")},
	}
}

func (c Config) checkInstallments() error {
	if c.Installments < 0 || c.Installments > mostInstallments {
		return fmt.Errorf("installments: it is a number from 1 to %d", mostInstallments)
	}
	return nil
}
