package checkout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// create starts the run of a new checkout or cart, which is stored with its answer.
func (e *Engine) create(ctx context.Context, request Request, id string, lifetime time.Duration) *run {
	now := e.Now()
	return &run{Engine: e, ctx: ctx, caller: request.Caller, claim: request.Claim, c: &store.Checkout{
		ID:        id,
		Owner:     request.Caller.Identity,
		Link:      e.newName(),
		Platform:  request.Caller.Platform,
		Agent:     request.Caller.agent(),
		Mandate:   commerce.Mandate{Required: request.Caller.UsesMandates && !store.IsCart(id)},
		LastWrite: request.Claim.Request(),
		CreatedAt: now,
		ExpiresAt: now.Add(lifetime),
		KeptFor:   e.Config.Lifetimes.Abandoned.Std(),
	}}
}

// newName is an unguessable id that starts with the time. Rows that are written together
// then lie together in their indexes, however many others there are.
func (e *Engine) newName() string { return fmt.Sprintf("%08x", e.Now().Unix()) + e.NewID() }

// leaseOwn leases what the caller owns. From there on the work outlives the
// client's connection.
func (e *Engine) leaseOwn(ctx context.Context, caller Caller, id string) (*run, error) {
	owner, err := e.Store.Owner(ctx, id)
	if err != nil {
		return nil, err
	}
	if owner != caller.Identity {
		return nil, store.ErrNotFound
	}
	r, err := e.lease(ctx, id)
	if err != nil {
		return nil, err
	}
	r.ctx = context.WithoutCancel(ctx)
	if !caller.owns(r.c) {
		r.abandon()
		return nil, store.ErrNotFound
	}
	return r, nil
}

func (e *Engine) writeCheckout(ctx context.Context, request Request, id string, operation func(*run) error) (store.Reply, error) {
	if store.IsCart(id) {
		return store.Reply{}, store.ErrNotFound
	}
	return e.write(ctx, request, id, operation)
}

// write carries out a request on an existing checkout or cart. Operations look
// only at its state, so one that was cut short is finished by running it again:
// that is what a retry with an unanswered claim does.
func (e *Engine) write(ctx context.Context, request Request, id string, operation func(*run) error) (store.Reply, error) {
	r, err := e.leaseOwn(ctx, request.Caller, id)
	if err != nil {
		return store.Reply{}, err
	}
	// The lease may have been held by this very request's twin.
	if reply, err := e.Replay(r.ctx, request.Claim); reply != nil || err != nil {
		r.abandon()
		if reply != nil && request.Claim.Inferred && r.c.LastWrite != request.Claim.Request() {
			return store.Reply{}, ErrOvertaken
		}
		return orZero(reply), err
	}
	r.caller, r.claim, r.mandate, r.witness = request.Caller, request.Claim, request.Mandate, request.Witness
	r.c.LastWrite = r.claim.Request() // a write that fails may still change the checkout
	// Every try of a webhook has the shape that was agreed for the sale.
	if r.c.Order == nil {
		r.c.Platform, r.c.Agent = request.Caller.Platform, request.Caller.agent()
		r.c.Mandate.Required = r.c.Mandate.Required || (request.Caller.UsesMandates && !store.IsCart(id))
	}
	if err := r.perform(operation); err != nil {
		if finishErr := r.finish(nil); finishErr != nil {
			return r.afterFailedCommit(finishErr)
		}
		return store.Reply{}, err
	}
	return r.answer(request)
}

// perform runs a write, which the notices of earlier ones do not outlast.
func (r *run) perform(operation func(*run) error) error {
	r.earlierNotices, r.c.Notices = r.c.Notices, nil
	err := operation(r)
	// The caller is not shown the checkout, so it has yet to hear of them.
	if a := unfinished(r.c); err != nil && r.c.Notices == nil && (a == nil || !isLive(a)) {
		r.c.Notices = r.earlierNotices
	}
	return err
}

// Replay returns the reply to an earlier request with the same claim, or nil.
func (e *Engine) Replay(ctx context.Context, claim *store.Claim) (*store.Reply, error) {
	if claim == nil {
		return nil, nil
	}
	return e.Store.Replay(ctx, claim)
}

// answer commits the change together with the reply that reports it.
func (r *run) answer(request Request) (store.Reply, error) {
	view, err := r.view(r.c, r.remarks...)
	var reply store.Reply
	if err == nil {
		reply, err = request.Render(view)
	}
	if err != nil {
		r.abandon()
		return store.Reply{}, err
	}
	r.pending.Conversation, r.c.Visit.Unseen = request.Conversation, false
	if reply.Offer != nil {
		r.c.Mandate.Offer = reply.Offer
	}
	var (
		answered  *store.Claim
		operation string
	)
	if r.claim != nil {
		answered, operation = new(*r.claim), r.claim.Operation
		answered.Reply = &reply
	}
	r.noteWrite(store.AgentWrote, operation, view)
	if err := r.finish(answered); err != nil {
		return r.afterFailedCommit(err)
	}
	return reply, nil
}

// afterFailedCommit answers a request that lost the race for its key.
func (r *run) afterFailedCommit(cause error) (store.Reply, error) {
	if !errors.Is(cause, store.ErrClaimTaken) {
		return store.Reply{}, cause
	}
	reply, err := r.Replay(r.ctx, r.claim)
	if reply == nil && err == nil {
		err = ErrBusy
	}
	return orZero(reply), err
}

func orZero(reply *store.Reply) store.Reply {
	if reply == nil {
		return store.Reply{}
	}
	return *reply
}
