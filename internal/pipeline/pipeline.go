// Package pipeline takes a request from any transport through the same steps:
// authenticate, negotiate, validate, deduplicate, run, render and sign.
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/catalog"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/mandate"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/negotiation"
	"github.com/caddybcp/caddy-bcp/translate/ap2"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// Pipeline serves the agents of one shop that speak one dialect.
type Pipeline struct {
	Dialect       protocol.Dialect
	Authenticator *auth.Authenticator
	Offers        protocol.Offers
	Engine        *checkout.Engine
	Catalog       *catalog.Catalog
	Business      bcp.Business
	Limits        bcp.Limits
	Key           *signing.Key
	Mandates      *mandate.Authority
	// AP2 is nil unless v0.1 is served.
	AP2    *ap2.Seller
	Logger *slog.Logger
}

// Request is an operation as a transport has understood it.
type Request struct {
	Operation protocol.Operation
	// ResourceID is empty for a create and for the catalog.
	ResourceID string
	// Conversation, if set, stands for its checkout where ResourceID is empty, and
	// is about the checkout that the request writes from then on. One that has
	// written none is about the checkout whose id it is.
	Conversation string
	// ContextID is the conversation as the platform spells it.
	ContextID string
	// Payload is the operation's JSON. A repetition must have the same bytes.
	Payload []byte
	// IdempotencyKey may be empty.
	IdempotencyKey string
	// Message is the HTTP request that carried it.
	Message auth.Message
}

// Handle carries out a request.
func (p *Pipeline) Handle(ctx context.Context, request Request) Reply {
	began := time.Now()
	stored, refused, err := p.handle(ctx, request)
	reply := p.replyOf(ctx, stored, err)
	reply.refused = refused
	return reply.count(string(p.Dialect), request.Operation, began)
}

func (p *Pipeline) replyOf(ctx context.Context, reply store.Reply, err error) Reply {
	if err != nil {
		return p.Explain(ctx, err)
	}
	return Reply{Status: reply.Status, Body: reply.Body, Replayed: reply.Replayed}
}

func (p *Pipeline) handle(ctx context.Context, request Request) (_ store.Reply, refused bool, _ error) {
	request.Message.Dialect, request.Message.Operation = p.Dialect, request.Operation
	caller, err := p.Authenticator.Authenticate(ctx, request.Message)
	if err != nil {
		return store.Reply{}, false, err
	}
	agreement, err := negotiation.Agree(p.Offers, caller.Profile)
	if err != nil {
		return store.Reply{}, false, err
	}
	needed := request.Operation.Capability()
	refuse := func(code, content string) (store.Reply, bool, error) {
		body, err := bcp.RenderRefusal(code, content, agreement.For(needed), p.Business)
		return store.Reply{Status: http.StatusOK, Body: body}, true, err
	}
	if !agreement.Has(needed) {
		agreement.Capabilities = nil
		return refuse("capabilities_incompatible", fmt.Sprintf(
			"This operation needs %s in both profiles, at a version in common and with its schema on %s.", p.Dialect.WireName(needed), p.Dialect.Authority()))
	}
	if request.Operation == protocol.GetOrder && caller.Identity == "" {
		return refuse("unauthorized", "Reading an order needs a signed request.")
	}
	reply, err := p.run(ctx, request, caller, agreement)
	switch {
	case errors.Is(err, store.ErrReplyErased):
		return refuse("not_found", "This request was carried out before, and its reply has been erased with its buyer's data.")
	case errors.Is(err, errNoSuchProduct):
		return refuse("not_found", "The shop has no product with that id, or none that passes the filters.")
	case errors.Is(err, store.ErrNotFound) && (needed == protocol.Cart || request.Operation.Creates()):
		return refuse("not_found", "This platform has no cart with that id here. It may have been cancelled or bought, or have expired.")
	case errors.Is(err, store.ErrNotFound):
		return refuse("not_found", "This platform has nothing with that id here.")
	}
	return reply, false, err
}

func (p *Pipeline) run(ctx context.Context, request Request, caller auth.Caller, agreement protocol.Agreement) (_ store.Reply, err error) {
	operation, id := request.Operation, request.ResourceID
	x := &exchange{Pipeline: p, request: request, caller: caller, agreement: agreement}
	write := checkout.Request{Caller: callerOf(caller, agreement), Render: x.render}
	if request.Conversation != "" {
		write.Conversation = store.Conversation{Owner: ownerOf(caller), ID: request.Conversation}
	}
	if id == "" && request.Conversation != "" {
		if id, err = p.Engine.CheckoutOf(ctx, write.Conversation); err != nil {
			return store.Reply{}, err
		}
	}
	switch operation {
	case protocol.GetCheckout, protocol.GetCart:
		return p.read(ctx, operation, id, write)
	case protocol.GetOrder:
		order, err := p.Engine.Order(ctx, write.Caller, id)
		if err != nil {
			return store.Reply{}, err
		}
		body, err := bcp.RenderOrder(order, agreement, p.Business)
		return store.Reply{Status: http.StatusOK, Body: body}, err
	case protocol.SearchCatalog, protocol.LookupCatalog, protocol.GetProduct:
		body, err := p.readCatalog(ctx, request, agreement)
		return store.Reply{Status: http.StatusOK, Body: body}, err
	default:
		return x.write(ctx, id, write)
	}
}

// read renders a checkout or a cart.
func (p *Pipeline) read(ctx context.Context, operation protocol.Operation, id string, request checkout.Request) (store.Reply, error) {
	get := p.Engine.Get
	if operation == protocol.GetCart {
		get = p.Engine.GetCart
	}
	c, err := get(ctx, request.Caller, id)
	if err != nil {
		return store.Reply{}, err
	}
	return request.Render(c)
}

// exchange is one request in BCP or UCP.
type exchange struct {
	*Pipeline
	request   Request
	caller    auth.Caller
	agreement protocol.Agreement
	// mandate is nil unless the request brings one.
	mandate *mandate.Presented
}

func (x *exchange) render(c commerce.Checkout) (reply store.Reply, err error) {
	if reply.Status = statusOf(x.request.Operation); x.request.Operation.Capability() == protocol.Cart {
		reply.Body, err = bcp.RenderCart(c, x.agreement, x.Business)
		return reply, err
	}
	reply.Body, err = x.show(c)
	if err == nil && (c.Mandate.Required || x.agreement.UsesMandates()) {
		reply.Body, err = x.Mandates.SignCheckout(reply.Body, x.receiptFor(c))
	}
	return reply, err
}

func (x *exchange) show(c commerce.Checkout) ([]byte, error) {
	return bcp.RenderCheckout(c, x.agreement, x.Business)
}

func statusOf(operation protocol.Operation) int {
	if operation.Creates() {
		return http.StatusCreated
	}
	return http.StatusOK
}

func callerOf(caller auth.Caller, agreement protocol.Agreement) checkout.Caller {
	platform := store.Platform{Protocol: string(agreement.Dialect), Version: agreement.Version, Capabilities: map[string]string{}}
	for _, capability := range agreement.Capabilities {
		platform.Capabilities[capability.Name] = capability.Versions[0]
	}
	// Anyone can name any profile, so only a proven owner's webhook is called.
	if caller.OwnsProfile() {
		platform.WebhookURL = agreement.WebhookURL
	}
	_, pix := agreement.Handler(protocol.PixHandler)
	var cards []string
	for _, handler := range agreement.Handlers {
		if handler.Card != nil {
			cards = append(cards, handler.ID)
		}
	}
	return checkout.Caller{
		RequiredFields: agreement.RequiredFields(),
		Cards:          cards,
		Identity:       caller.Identity,
		Approved:       caller.Approved,
		Customer:       caller.Customer,
		Platform:       platform,
		CanShip:        agreement.Has(protocol.Fulfillment),
		CanSendTaxID:   agreement.Has(protocol.FiscalIdentity),
		CanPayPix:      pix,

		FreezesOnComplete:         agreement.IsNewUCP(),
		RejectsUnknownDestination: agreement.IsNewUCP(),
		UsesMandates:              agreement.UsesMandates(),
	}
}
