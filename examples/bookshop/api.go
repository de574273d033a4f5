package bookshop

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

// api calls the shop, and tells of each failure what it may have left behind.
type api struct {
	base   *url.URL
	token  string
	client *host.Client
	now    func() time.Time
}

func (a api) get(ctx context.Context, path string, query url.Values, result any) error {
	address := a.base.JoinPath(path)
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return commerce.Fail(commerce.Misconfigured, err)
	}
	return a.send(a.client.Do, request, result)
}

func (a api) post(ctx context.Context, path string, body, result any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return commerce.Fail(commerce.NothingHappened, err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.base.JoinPath(path).String(), bytes.NewReader(encoded))
	if err != nil {
		return commerce.Fail(commerce.Misconfigured, err)
	}
	request.Header.Set("Content-Type", "application/json")
	return a.send(a.client.DoOnce, request, result)
}

func (a api) send(do func(*http.Request) (host.Reply, error), request *http.Request, result any) error {
	request.Header.Set("Authorization", "Bearer "+a.token)
	reply, err := do(request)
	if errors.Is(err, host.ErrNotSent) {
		return commerce.Fail(commerce.NothingHappened, err)
	} else if err != nil {
		return commerce.Fail(commerce.UnknownOutcome, err)
	}
	if reply.Status == http.StatusOK && json.Unmarshal(reply.Body, result) == nil {
		return nil
	}
	// The diagnosis, unlike the body, never quotes the token or the buyer.
	failure := &commerce.Failure{Err: errors.New(reply.Diagnosis()), RetryAfter: host.RetryAfter(reply.Header, a.now())}
	switch {
	case reply.IsPage():
		// Something in front of the shop has answered, perhaps after the shop acted.
		failure.Kind = commerce.UnknownOutcome
	case reply.Status == http.StatusConflict:
		return commerce.Refuse(commerce.Problem{Code: commerce.CodeItemUnavailable, Message: "A livraria não pode atender a este pedido."})
	case reply.Status == http.StatusUnauthorized:
		failure.Kind = commerce.Misconfigured
	case reply.Status == http.StatusTooManyRequests:
		failure.Kind = commerce.NothingHappened
	}
	return failure
}
