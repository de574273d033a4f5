package pipeline

import (
	"context"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// write validates and deduplicates a change to a checkout or a cart, and makes it.
func (x *exchange) write(ctx context.Context, id string, write checkout.Request) (_ store.Reply, err error) {
	var (
		operation, payload = x.request.Operation, x.request.Payload
		change             commerce.Change
		added              commerce.Item
	)
	switch operation {
	case protocol.CancelCheckout, protocol.CancelCart:
	case protocol.AddToCheckout:
		added, change.Extras, err = bcp.ParseAddition(payload, x.Limits)
	default:
		change, err = bcp.ParseChange(operation, payload, x.agreement, x.Limits)
	}
	if err != nil {
		return store.Reply{}, err
	}
	if write.Claim, err = claimOf(x.request, x.caller); err != nil {
		return store.Reply{}, err
	}
	if earlier, repeats, err := x.replay(ctx, write.Claim, operation); repeats || err != nil {
		return earlier, err
	}
	switch {
	case operation == protocol.AddToCheckout && x.request.ResourceID == "":
		return x.Engine.AddOrCreate(ctx, write, id, added, change.Extras)
	case operation == protocol.AddToCheckout:
		return x.Engine.Add(ctx, write, id, added, change.Extras)
	case operation == protocol.CompleteCheckout:
		if write.Mandate, err = x.readMandate(ctx); err != nil {
			return store.Reply{}, err
		}
	}
	write.Witness = x.witness(string(x.Dialect), x.request.Message, x.caller, change, x.mandate, x.show)
	return x.apply(ctx, operation, id, write, change)
}

// replay finds the answer to a request that has had one, before any work is done for it.
func (p *Pipeline) replay(ctx context.Context, claim *store.Claim, operation protocol.Operation) (_ store.Reply, repeats bool, _ error) {
	earlier, err := p.Engine.Replay(ctx, claim)
	// Whether an inferred repetition still stands, only the checkout can tell.
	if earlier == nil || (claim.Inferred && !operation.Creates()) {
		return store.Reply{}, false, err
	}
	return *earlier, true, nil
}

// apply makes a change that has been read, in whichever protocol.
func (p *Pipeline) apply(ctx context.Context, operation protocol.Operation, id string, write checkout.Request, change commerce.Change) (store.Reply, error) {
	switch operation {
	case protocol.CreateCart:
		return p.Engine.CreateCart(ctx, write, change)
	case protocol.UpdateCart:
		return p.Engine.UpdateCart(ctx, write, id, change)
	case protocol.CancelCart:
		return p.Engine.CancelCart(ctx, write, id)
	case protocol.CreateCheckout:
		if change.CartID != "" {
			return p.Engine.CreateFromCart(ctx, write, change.CartID, change)
		}
		return p.Engine.Create(ctx, write, change)
	case protocol.UpdateCheckout:
		return p.Engine.Update(ctx, write, id, change)
	case protocol.CompleteCheckout:
		return p.Engine.Complete(ctx, write, id, change)
	default:
		return p.Engine.Cancel(ctx, write, id)
	}
}
