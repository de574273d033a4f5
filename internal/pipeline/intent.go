package pipeline

import (
	"context"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/catalog"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/translate/ap2"
)

const mostAlternatives = 10

var nothingFits = commerce.Problem{Code: commerce.CodeItemUnavailable, Message: "A loja não tem à venda nada que atenda a esta intenção de compra."}

// begin answers an intent with a new checkout: of the lines that came with it, or else of
// one unit of what fits it best.
func (t *task) begin(ctx context.Context, write checkout.Request, change commerce.Change) (_ store.Reply, err error) {
	intent := t.message.Intent
	if problem := intent.Refusal(t.AP2.Merchant, t.AP2.TradeName, t.Mandates.Now()); problem != nil {
		return refusal(*problem)
	}
	suggestions := catalog.Unchecked(intent.SKUs)
	if !t.Authenticator.Policy.GuardsCatalog() {
		if suggestions, err = t.Catalog.Suggest(ctx, intent.Description, intent.SKUs); err != nil {
			return store.Reply{}, err
		}
	}
	allowed := intent.SKUs
	for _, suggestion := range suggestions {
		if len(allowed) > 0 {
			allowed = append(allowed, suggestion.ID)
		}
	}
	change.Intent = t.message.Wish(t.request.ContextID, allowed)
	for _, suggestion := range suggestions {
		switch {
		case !suggestion.Available || !t.AP2.Allows(change.Intent, suggestion.ID):
		case change.Lines == nil:
			change.Lines = &[]commerce.Line{{ItemID: suggestion.ID, Quantity: 1}}
		case len(t.alternatives) < mostAlternatives:
			t.alternatives = append(t.alternatives, ap2.Alternative{ID: suggestion.ID, Label: suggestion.Title, Price: ap2.Reais(suggestion.Price)})
		}
	}
	if change.Lines == nil {
		return refusal(nothingFits)
	}
	return t.Engine.Create(ctx, write, change)
}
