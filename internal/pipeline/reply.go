package pipeline

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/catalog"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/metrics"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/trail"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// Reply is an answer that is ready to be sent.
type Reply struct {
	Status int
	Body   []byte
	// Failure is set if the request was not carried out. A transport that wraps
	// the Body leaves it, for the headers that go with it.
	Failure *protocol.Error
	// Replayed is true of the stored answer to an earlier request.
	Replayed bool
	// refused is true of a 200 that tells the caller that there is no such thing for it.
	refused bool
}

// Fail makes the reply for a request that does not come as far as Handle, and counts it.
func (p *Pipeline) Fail(ctx context.Context, err error) Reply {
	reply := p.Explain(ctx, err)
	metrics.TurnedAway(string(p.Dialect), string(reply.Failure.Code))
	return reply
}

// Explain makes the reply for an error.
func (p *Pipeline) Explain(ctx context.Context, err error) Reply {
	failure := p.classify(ctx, err)
	p.Logger.DebugContext(ctx, "request refused", "code", string(failure.Code))
	body, err := bcp.RenderError(failure, p.Dialect, p.Business)
	if err != nil {
		p.Logger.ErrorContext(ctx, "could not write an error", "error", err)
	}
	return Reply{Status: failure.Status(), Body: body, Failure: failure}
}

// count takes a reply to an operation into the metrics.
func (reply Reply) count(protocolName string, operation protocol.Operation, began time.Time) Reply {
	result := metrics.OK
	switch {
	case reply.Failure != nil:
		result = string(reply.Failure.Code)
	case reply.Replayed:
		result = metrics.Replayed
	case reply.refused:
		result = metrics.Refused
	}
	metrics.Request(protocolName, string(operation), result, time.Since(began))
	return reply
}

const tryAgain = " Send the same request again, with the same idempotency key."

// classify tells the agent what to do. What went wrong inside the shop, the PSP
// or the database is for the operator's log alone.
func (p *Pipeline) classify(ctx context.Context, err error) *protocol.Error {
	if failure, ok := errors.AsType[*protocol.Error](err); ok {
		return failure
	}
	if call, ok := errors.AsType[*commerce.Failure](err); ok {
		failure := &protocol.Error{Code: protocol.ShopUnavailable, Content: "The shop did not answer as it should." + tryAgain}
		if made, ok := errors.AsType[*checkout.CallError](err); ok && made.Party == checkout.ThePSP {
			failure = &protocol.Error{Code: protocol.ProcessorUnavailable, Content: "The shop's bank did not answer as it should." + tryAgain}
		}
		failure.RetryAfter = cmp.Or(call.RetryAfter, 2*time.Second)
		if call.Kind == commerce.Misconfigured {
			failure.RetryAfter = time.Minute
		}
		return failure
	}
	switch {
	case errors.Is(err, catalog.ErrCursor):
		return protocol.Errorf(protocol.InvalidRequest, "$.pagination.cursor is not from this search. Send it with the same query and filters, or start again without it.")
	case errors.Is(err, store.ErrKeyReused):
		return protocol.Errorf(protocol.IdempotencyConflict, "This idempotency key (in A2A, the messageId) was used with another body or another checkout. Use a new one for each new request.")
	case errors.Is(err, checkout.ErrOvertaken):
		return protocol.Errorf(protocol.IdempotencyConflict, "This signature was used before, and the checkout has been written since. Send an Idempotency-Key with each write.")
	case errors.Is(err, checkout.ErrBusy):
		return &protocol.Error{Code: protocol.CheckoutBusy, Content: "An earlier request is still at work on this checkout." + tryAgain, RetryAfter: time.Second}
	case errors.Is(err, checkout.ErrSuspended):
		return &protocol.Error{Code: protocol.ShopUnavailable, Content: "This shop takes no new purchases through agents for now. Those under way go on.", RetryAfter: time.Hour}
	case errors.Is(err, store.ErrTenantChanged):
		return &protocol.Error{Code: protocol.GatewayUnavailable, Content: "The shop's settings have just changed." + tryAgain, RetryAfter: time.Second}
	case store.IsOutage(err):
		p.Logger.WarnContext(ctx, "request failed", "error", err) // the outage itself is the error, once
	case !errors.Is(err, context.Canceled):
		p.Logger.ErrorContext(ctx, "request failed", "error", err)
	}
	return &protocol.Error{Code: protocol.GatewayUnavailable, Content: "The gateway cannot serve this request now." + tryAgain, RetryAfter: 5 * time.Second}
}

// Send signs a reply and writes it.
func (p *Pipeline) Send(w http.ResponseWriter, reply Reply) {
	reply.Describe(w.Header(), `Signature realm="`+string(p.Dialect)+`"`)
	if err := p.Key.SignResponse(reply.Status, w.Header(), reply.Body); err != nil {
		p.Logger.Error("could not sign a response", trail.IDKey, w.Header().Get(trail.Header), "error", err)
	}
	reply.Write(w)
}

// Describe sets the headers that go with the reply, given the challenge of a plain 401.
func (reply Reply) Describe(header http.Header, challenge string) {
	header.Set("Content-Type", "application/json")
	header.Set("Content-Length", strconv.Itoa(len(reply.Body)))
	header.Set("X-Content-Type-Options", "nosniff")
	// Without no-transform, compression on the way would break the digest.
	header.Set("Cache-Control", "no-store, no-transform")
	if failure := reply.Failure; failure != nil {
		if failure.RetryAfter > 0 {
			header.Set("Retry-After", strconv.Itoa(failure.RetrySeconds()))
		}
		if reply.Status == http.StatusUnauthorized || failure.Challenge != "" {
			header.Set("WWW-Authenticate", cmp.Or(failure.Challenge, challenge))
		}
	}
}

func (reply Reply) Write(w http.ResponseWriter) {
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body) // a client that has left will retry
}
