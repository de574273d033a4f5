package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/metrics"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/translate/acp"
)

// ACP takes that protocol's requests through the steps of a pipeline. A key stands for the
// signature, and a header for the negotiation.
type ACP struct {
	Pipeline *Pipeline
	Seller   acp.Seller
	// Webhooks has the URLs by the platforms' identities.
	Webhooks map[string]string
}

// Handle carries out a request.
func (a *ACP) Handle(ctx context.Context, request Request) Reply {
	began := time.Now()
	reply, err := a.handle(ctx, request)
	if errors.Is(err, store.ErrNotFound) {
		err = protocol.Errorf(protocol.NotFound, "This platform has nothing with that id here. A cart is gone once it is cancelled or has expired.")
	}
	if err != nil {
		return a.explain(ctx, err).count(protocol.ACP, request.Operation, began)
	}
	return Reply{Status: reply.Status, Body: reply.Body, Replayed: reply.Replayed}.count(protocol.ACP, request.Operation, began)
}

// Fail makes the reply for a request that does not come as far as Handle, and counts it.
func (a *ACP) Fail(ctx context.Context, err error) Reply {
	reply := a.explain(ctx, err)
	metrics.TurnedAway(protocol.ACP, string(reply.Failure.Code))
	return reply
}

func (a *ACP) explain(ctx context.Context, err error) Reply {
	reply := a.Pipeline.Explain(ctx, err)
	if reply.Status, reply.Body, err = acp.RenderError(reply.Failure); err != nil {
		a.Pipeline.Logger.ErrorContext(ctx, "could not write an error", "error", err)
	}
	return reply
}

func (a *ACP) handle(ctx context.Context, request Request) (store.Reply, error) {
	p, operation, id := a.Pipeline, request.Operation, request.ResourceID
	caller, err := p.Authenticator.AuthenticateACP(request.Message.Header)
	if err != nil {
		return store.Reply{}, err
	}
	if err := checkACPHeaders(request); err != nil {
		return store.Reply{}, err
	}
	write := checkout.Request{Caller: a.callerOf(caller), Render: func(c commerce.Checkout) (store.Reply, error) { return a.render(operation, c) }}
	if operation == protocol.GetCheckout || operation == protocol.GetCart {
		return p.read(ctx, operation, id, write)
	}
	change, err := a.Seller.ParseChange(operation, request.Payload, p.Limits)
	if err != nil {
		return store.Reply{}, err
	}
	if write.Claim, err = acpClaimOf(request, caller); err != nil {
		return store.Reply{}, err
	}
	if earlier, repeats, err := p.replay(ctx, write.Claim, operation); repeats || err != nil {
		return earlier, err
	}
	write.Amend = acp.ForgetEarlierBuyer
	if operation == protocol.CompleteCheckout {
		c, err := p.Engine.Peek(ctx, write.Caller, id)
		if err != nil {
			return store.Reply{}, err
		}
		if err := a.Seller.CheckAuthentication(c, change); err != nil {
			return store.Reply{}, err
		}
		switch {
		case change.Card != nil || c.Quote.Total == 0 || c.Status.Final():
		case c.Status == commerce.Completing:
			change.Problems = nil // a payment is under way, and nobody is to be sent to make another
		default:
			// With no card to charge, the buyer and the wish for approval are still worth keeping.
			operation = protocol.UpdateCheckout
		}
	}
	write.Witness = p.witness(protocol.ACP, request.Message, caller, change, nil, a.Seller.RenderSession)
	return p.apply(ctx, operation, id, write, change)
}

func checkACPHeaders(request Request) error {
	switch version := request.Message.Header.Get("API-Version"); {
	case version == "":
		return protocol.Errorf(protocol.MissingAPIVersion, "Send API-Version: %s.", protocol.ACPVersion)
	case version != protocol.ACPVersion:
		return protocol.Errorf(protocol.UnsupportedAPIVersion, "API-Version %.40q is not supported. Send %s.", version, protocol.ACPVersion)
	case request.Message.Method == http.MethodPost && request.IdempotencyKey == "":
		return protocol.Errorf(protocol.IdempotencyKeyRequired, "Every POST needs an Idempotency-Key: a new UUID, and the same one on a retry.")
	}
	return nil
}

// acpClaimOf scopes a key to its path, and compares bodies as JSON values.
func acpClaimOf(request Request, caller auth.Caller) (*store.Claim, error) {
	claim, err := claimOf(Request{Operation: request.Operation, IdempotencyKey: request.IdempotencyKey}, caller)
	if claim == nil {
		return nil, err
	}
	body := jsontext.Value(slices.Clone(request.Payload))
	if len(body) == 0 {
		body = jsontext.Value("{}")
	}
	err = body.Canonicalize()
	claim.Operation += fmt.Sprintf(" %.16x", sha256.Sum256([]byte(request.ResourceID)))
	claim.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(body))
	return claim, err
}

// callerOf cannot send a tax id: ACP has a member only for a company's.
func (a *ACP) callerOf(caller auth.Caller) checkout.Caller {
	platform := checkout.Caller{
		Identity: caller.Identity, Approved: caller.Approved, CanShip: true,
		Platform: store.Platform{Protocol: protocol.ACP, Version: protocol.ACPVersion, WebhookURL: a.Webhooks[caller.Identity]},
	}
	for _, card := range a.Seller.Cards() {
		platform.Cards = append(platform.Cards, card.ID)
	}
	return platform
}

func (a *ACP) render(operation protocol.Operation, c commerce.Checkout) (reply store.Reply, err error) {
	switch refusal := acp.CancelRefusal(c); {
	case operation.Capability() == protocol.Cart:
		reply.Body, err = a.Seller.RenderCart(c)
	case operation == protocol.CancelCheckout && refusal != nil:
		reply.Status, reply.Body, err = acp.RenderError(refusal)
		return reply, err
	default:
		reply.Body, err = a.Seller.RenderSession(c)
	}
	reply.Status = statusOf(operation)
	return reply, err
}
