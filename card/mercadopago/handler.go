package mercadopago

import (
	"cmp"
	"maps"

	"github.com/caddybcp/caddy-bcp/card"
)

const (
	instructions = "Tokenize the card at Mercado Pago with the public_key in this handler's config, through MercadoPago.js " +
		"or POST /v1/card_tokens, giving the holder's name and CPF or CNPJ. Send the token's id as the credential's token. " +
		"A token pays once: make a new one for each attempt."
	interestWarning = " With more than one instalment Mercado Pago may charge the buyer interest on top of the checkout's total. " +
		"Get the terms from getInstallments in MercadoPago.js, and show them before the buyer agrees."
)

// Handler has no default Name: Mercado Pago publishes no payment handler.
func (p *Processor) Handler() card.Handler {
	handler := p.config.Handler
	handler.ID, handler.PSP = cmp.Or(handler.ID, "mercadopago"), "mercadopago"
	handler.Config = map[string]any{"public_key": p.config.PublicKey}
	maps.Copy(handler.Config, p.config.Handler.Config)
	handler.Installments, handler.Instructions = max(p.config.Installments, 1), instructions
	if handler.Installments > 1 {
		handler.Instructions += interestWarning
	}
	return handler
}
