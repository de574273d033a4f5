package pipeline

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/negotiation"
	"github.com/caddybcp/caddy-bcp/translate/ap2"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

const ap2Protocol = "ap2"

// ErrNoTask is the cause of the Failure for a task that is not the caller's, or not there.
var ErrNoTask = protocol.Errorf(protocol.NotFound, "This platform has no such task here.")

// ErrOtherContext is the cause of the Failure for a task that is named with a context that is not its own.
var ErrOtherContext = protocol.Errorf(protocol.InvalidRequest, "params.message.contextId is not that of the task. Send the task's own, or none.")

// task is one request in AP2 v0.1, whose task is a checkout that was made from an intent.
type task struct {
	*Pipeline
	request Request
	caller  auth.Caller
	// whole has all that the shop offers, since AP2 negotiates nothing.
	whole        protocol.Agreement
	message      ap2.Message
	alternatives []ap2.Alternative
}

// HandleAP2 reads a task, cancels it or, for any other operation, takes a message. The
// reply is an ap2.Turn. The caller is known as in the pipeline's dialect.
func (p *Pipeline) HandleAP2(ctx context.Context, request Request) Reply {
	began := time.Now()
	reply, err := p.handleAP2(ctx, request)
	if errors.Is(err, store.ErrNotFound) {
		err = ErrNoTask
	}
	return p.replyOf(ctx, reply, err).count(ap2Protocol, request.Operation, began)
}

func (p *Pipeline) handleAP2(ctx context.Context, request Request) (store.Reply, error) {
	request.Message.Dialect, request.Message.Operation = p.Dialect, request.Operation
	caller, err := p.Authenticator.Authenticate(ctx, request.Message)
	if err != nil {
		return store.Reply{}, err
	}
	t := &task{Pipeline: p, request: request, caller: caller, whole: p.Offers[p.Dialect.Current()].Whole()}
	write := checkout.Request{Caller: callerOf(caller, t.whole), Render: t.render}
	write.Caller.UsesMandates, write.Caller.RequiredFields = true, nil
	// The order goes to the platform's webhook, if its profile has agreed on one.
	if agreement, err := negotiation.Agree(p.Offers, caller.Profile); err == nil {
		write.Caller.Platform = callerOf(caller, agreement).Platform
	}
	if request.Operation != protocol.GetCheckout && request.Operation != protocol.CancelCheckout {
		return t.converse(ctx, write)
	}
	if _, err := t.peek(ctx, write.Caller, request.ResourceID); err != nil {
		return store.Reply{}, err
	}
	if request.Operation == protocol.GetCheckout {
		return p.read(ctx, request.Operation, request.ResourceID, write)
	}
	return p.Engine.Cancel(ctx, write, request.ResourceID)
}

func (t *task) peek(ctx context.Context, caller checkout.Caller, id string) (commerce.Checkout, error) {
	c, err := t.Engine.Peek(ctx, caller, id)
	if err == nil && c.Mandate.Intent.Digest == "" {
		return commerce.Checkout{}, store.ErrNotFound
	}
	return c, err
}

func (t *task) converse(ctx context.Context, write checkout.Request) (_ store.Reply, err error) {
	if t.message, err = ap2.ParseMessage(t.request.Payload); err != nil {
		return store.Reply{}, err
	}
	change, err := t.readChange()
	if err != nil {
		return store.Reply{}, err
	}
	if write.Claim, err = claimOf(t.request, t.caller); err != nil {
		return store.Reply{}, err
	}
	if earlier, repeats, err := t.replay(ctx, write.Claim, t.request.Operation); repeats || err != nil {
		return earlier, err
	}
	current, err := t.current(ctx, &write)
	found := err == nil
	switch {
	case !found && (t.request.ResourceID != "" || !errors.Is(err, store.ErrNotFound)):
		return store.Reply{}, err
	case t.message.Payment != nil && found:
		return t.pay(ctx, write, current, change)
	case t.message.Payment != nil:
		return refusal(*ap2.Faultf(ap2.ScopeMismatch, "payment_details_id is not that of a CartMandate of this shop").Problem())
	case found && (t.message.Intent == nil || (t.message.Repeats(current.Mandate.Intent) && (t.request.ResourceID != "" || !current.Status.Final()))):
		// Naming Pix here only sets the price.
		return t.Engine.Update(ctx, write, current.ID, change)
	case t.message.Intent == nil || t.request.ResourceID != "":
		return store.Reply{}, protocol.Errorf(protocol.InvalidRequest,
			"A purchase starts with %s in a message with no taskId, and goes on with the taskId or the contextId of the reply.", ap2.IntentKey)
	}
	return t.begin(ctx, write, change)
}

// current is the task that the message names, or that its payment or its context does.
func (t *task) current(ctx context.Context, write *checkout.Request) (_ commerce.Checkout, err error) {
	id := t.request.ResourceID
	if payment := t.message.Payment; id == "" && payment != nil {
		id = ap2.CheckoutOf(payment.Contents.DetailsID)
	}
	if t.request.Conversation != "" {
		write.Conversation = store.Conversation{Owner: ownerOf(t.caller), ID: t.request.Conversation}
	}
	if id == "" && t.request.Conversation != "" {
		if id, err = t.Engine.CheckoutOf(ctx, write.Conversation); err != nil {
			return commerce.Checkout{}, err
		}
	}
	c, err := t.peek(ctx, write.Caller, id)
	if err != nil || t.request.ContextID == "" || t.request.ContextID == ap2.ContextOf(c) {
		return c, err
	}
	if t.request.ResourceID != "" {
		return commerce.Checkout{}, ErrOtherContext
	}
	if t.message.Payment != nil {
		write.Conversation = store.Conversation{} // the context may be another task's, and stays so
	}
	return c, nil
}

// readChange takes from BCP the members that AP2 lacks: quantities, coupons and a tax id.
func (t *task) readChange() (change commerce.Change, err error) {
	parse := func(names ...string) (commerce.Change, error) {
		members := map[string]jsontext.Value{}
		for _, name := range names {
			if value := t.message.Rest[name]; value != nil {
				members[name] = value
			}
		}
		body, err := ap2.Marshal(members)
		if err != nil {
			return commerce.Change{}, err
		}
		return bcp.ParseChange(protocol.UpdateCheckout, body, protocol.Agreement{Capabilities: ap2Extensions}, t.Limits)
	}
	if change, err = parse("buyer", "discounts", "signals", "attribution"); err != nil {
		return change, err
	}
	withLines, err := parse("line_items")
	change.Lines, change.KeepExtras = withLines.Lines, true
	t.message.AddTo(&change, t.AP2.Handlers)
	return change, err
}

var ap2Extensions = []protocol.Capability{
	{Name: protocol.Discount, Extends: []string{protocol.Checkout}}, {Name: protocol.FiscalIdentity, Extends: []string{protocol.Checkout}},
}

func refusal(problem commerce.Problem) (store.Reply, error) {
	body, err := ap2.RenderRefusal(problem)
	return store.Reply{Status: http.StatusOK, Body: body}, err
}

func (t *task) pay(ctx context.Context, write checkout.Request, current commerce.Checkout, change commerce.Change) (store.Reply, error) {
	presented, err := t.Mandates.ReadPaymentMandate(ctx, *t.message.Payment, current.Mandate.Offer, t.message.Cart)
	if err != nil {
		return store.Reply{}, err
	}
	write.Mandate = &checkout.Mandate{Reference: presented.Reference, Objection: func(c commerce.Checkout) *commerce.Problem {
		if cart, err := ap2.ReadCart(presented.Signed); presented.Fault == nil && (err != nil || !t.AP2.Stands(cart.Contents, c)) {
			return ap2.Faultf(ap2.ScopeMismatch, "the items, the prices or the delivery are no longer those of its CartMandate").Problem()
		}
		return presented.Fault.Problem()
	}}
	write.Witness = t.witness(ap2Protocol, t.request.Message, t.caller, change, presented, func(c commerce.Checkout) ([]byte, error) {
		return bcp.RenderCheckout(c, t.whole, t.Business)
	})
	change.Lines, change.Coupons = nil, nil // a payment is for the cart as it is
	return t.Engine.Complete(ctx, write, current.ID, change)
}

// cartMargin is how long a cart must still have to live to be shown again.
const cartMargin = time.Minute

func (t *task) render(c commerce.Checkout) (reply store.Reply, err error) {
	scene := ap2.Scene{Checkout: c, Alternatives: t.alternatives, Now: t.Mandates.Now()}
	if payment := t.message.Payment; payment != nil {
		scene.Answering = payment.Contents.ID
	}
	// A cart that still stands is kept, since the buyer may be signing it.
	switch cart, unread := ap2.ReadCart(c.Mandate.Offer); {
	case c.Status == commerce.Completed || c.Status == commerce.Completing:
		scene.Cart = c.Mandate.Offer
	case !t.AP2.IsPriced(c):
	case unread == nil && t.AP2.Stands(cart.Contents, c) && cart.Contents.Expiry.At.After(scene.Now.Add(cartMargin)):
		scene.Cart = c.Mandate.Offer
	case t.request.Operation != protocol.GetCheckout: // a read cannot store one
		if scene.Cart, err = t.Mandates.SignCart(t.AP2.ContentsOf(c, scene.Now), cmp.Or(t.caller.Identity, t.caller.URL.String())); err != nil {
			return reply, err
		}
		reply.Offer = scene.Cart
	}
	reply.Status = http.StatusOK
	reply.Body, err = t.AP2.RenderTurn(scene)
	return reply, err
}
