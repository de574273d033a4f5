// Package mercadopago charges cards through Mercado Pago's Payments API.
//
// The JSON of its Config is kept from release to release, but the package is no part of the
// promised API.
package mercadopago

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	api "github.com/caddybcp/caddy-bcp/internal/psp/mercadopago"
	"github.com/caddybcp/caddy-bcp/psp"
)

// minimum is the least that Mercado Pago charges to a card.
const minimum commerce.Money = 50

// Processor is a [card.Processor] and a [psp.Lister].
type Processor struct {
	*api.Client
	config Config
}

var _ card.Processor = (*Processor)(nil)

// New resolves and checks the settings. It makes no call. Each error names its setting.
func New(cfg Config, h host.Host) (*Processor, error) {
	client, err := api.New(cfg.Config, api.Card, h)
	if err := errors.Join(err, cfg.settings().Resolve(h), cfg.checkInstallments()); err != nil {
		return nil, err
	}
	if api.IsTestCredential(cfg.PublicKey) && !client.Account().Sandbox {
		return nil, errors.New("public_key: it is a test key, and access_token is not; take both from the same credentials")
	}
	return &Processor{Client: client, config: cfg}, nil
}

// Account implements [psp.Provider].
func (p *Processor) Account() psp.Account {
	account := p.Client.Account()
	account.Minimum = minimum
	return account
}

// methodIDs are Mercado Pago's names of brands. It infers any other from the token.
var methodIDs = map[string]string{
	"visa": "visa", "mastercard": "master", "master": "master", "amex": "amex", "elo": "elo", "hipercard": "hipercard",
}

var (
	tokenPattern = regexp.MustCompile(`^[\w-]{1,128}$`)
	cardNumber   = regexp.MustCompile(`^[\d-]{12,23}$`)
)

// CreateCharge never calls SaveID: one request makes the payment and moves the money.
func (p *Processor) CreateCharge(ctx context.Context, request card.ChargeRequest) (psp.Charge, error) {
	body, err := p.NewRequest(request.Reference, request.Amount, request.Description, request.Payer)
	if err != nil {
		return psp.Charge{}, err
	}
	body.Token, body.Installments = string(request.Card.Token), max(request.Card.Installments, 1)
	if !tokenPattern.MatchString(body.Token) || cardNumber.MatchString(body.Token) {
		return psp.Charge{}, commerce.Refuse(api.BadToken)
	}
	if most := max(p.config.Installments, 1); body.Installments > most {
		return psp.Charge{}, commerce.Refuse(commerce.Problem{
			Code: commerce.CodePaymentFailed, Field: commerce.FieldPayment,
			Message: fmt.Sprintf("O número máximo de parcelas nesta loja é %d.", most),
		})
	}
	body.MethodID, body.Descriptor, body.Risk.BuyerIP = methodIDs[request.Card.Brand], p.config.StatementDescriptor, request.BuyerIP
	if p.config.ThreeDSecure != "off" {
		body.ThreeDSecure = "optional"
	}
	return p.Create(ctx, body)
}
