package gateway

import (
	"context"
	"encoding/json/jsontext"

	"github.com/caddybcp/caddy-bcp/internal/evidence"
)

// EvidenceWish asks for the evidence of a sale.
type EvidenceWish struct {
	Order string `json:"order"`
}

// Evidence makes the sealed file of an order, from the database alone.
func (o Operator) Evidence(ctx context.Context, wish EvidenceWish) (jsontext.Value, error) {
	found, err := o.find(ctx, wish.Order)
	if err != nil {
		return nil, err
	}
	kept, err := o.engine.Store.Evidence(ctx, found.Attempt.Reference)
	if err != nil {
		return nil, err
	}
	settings := o.engine.Config
	seller := evidence.Seller{Name: settings.Seller.Name, CNPJ: settings.Seller.CNPJ, URL: settings.URL}
	file, err := evidence.Gather(seller, found.Checkout, found.Attempt, kept, o.engine.Now())
	if err != nil {
		return nil, Denied.errorf("order %s: %w", wish.Order, err)
	}
	return file.Sealed(o.gateway.keys.Signing)
}
