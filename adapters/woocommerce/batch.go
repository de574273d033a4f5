package woocommerce

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"net/http"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// batchSize is the most steps that the Store API takes in one request.
const batchSize = 25

// step is one write to a cart.
type step struct {
	Path    string      `json:"path"`
	Body    any         `json:"body"`
	Headers cartHeaders `json:"headers"`
}

type cartHeaders struct {
	Nonce string `json:"Nonce,omitempty"`
	Token string `json:"Cart-Token,omitempty"`
}

// outcome is the answer to a step. One that failed does not stop the others.
type outcome struct {
	Status  int            `json:"status"`
	Body    jsontext.Value `json:"body"`
	Headers jsontext.Value `json:"headers"`
}

// objection is nil if the step worked.
func (o outcome) objection() *objection {
	if o.Status/100 == 2 {
		return nil
	}
	if said := objectionIn(o.Body); said != nil {
		return said
	}
	return &objection{}
}

// session is a cart in the shop. The Store API knows it by the token, and the
// storefront by the cookies.
type session struct {
	token   string
	cookies []string
}

// batch runs the steps on a new cart. No cart is kept from one call to the next:
// the shop does not report one that has expired, and silently starts another.
func (a *api) batch(ctx context.Context, steps []step) (cart session, outcomes []outcome, err error) {
	for part := range slices.Chunk(steps, batchSize) {
		more, err := a.batchPart(ctx, &cart, part)
		if code := codeOf(err); code == "woocommerce_rest_missing_nonce" || code == "woocommerce_rest_invalid_nonce" {
			more, err = a.batchPart(ctx, &cart, part) // with the nonce that came in the refusal
		}
		if err != nil {
			return cart, nil, err
		}
		outcomes = append(outcomes, more...)
	}
	return cart, outcomes, nil
}

func (a *api) batchPart(ctx context.Context, cart *session, steps []step) ([]outcome, error) {
	headers := a.cartHeaders(*cart)
	for i := range steps {
		steps[i].Headers = headers
	}
	c := call{method: http.MethodPost, route: storeAPI + "batch", header: headers.http(), body: struct {
		Requests []step `json:"requests"`
	}{steps}}
	var answer struct {
		Responses []outcome `json:"responses"`
	}
	header, err := a.exchangeUnasked(ctx, c, &answer)
	if err != nil {
		return nil, err
	}
	if nonce := header.Get("Nonce"); nonce != "" {
		a.nonce.Store(nonce)
	}
	if len(answer.Responses) != len(steps) {
		return nil, c.fail(commerce.Misconfigured, errors.New("the shop does not answer every step of a batch"))
	}
	for _, outcome := range answer.Responses {
		if err := c.brokenStep(outcome); err != nil {
			return nil, err
		}
	}
	if cart.token == "" {
		cart.token, cart.cookies = tokenIn(answer.Responses), header.Values("Set-Cookie")
	}
	if cart.token == "" {
		return nil, c.fail(commerce.Misconfigured, errors.New("the shop gives its cart no Cart-Token"))
	}
	return answer.Responses, nil
}

// brokenStep tells a step that the shop could not run from one that it refused.
func (c call) brokenStep(o outcome) error {
	said := o.objection()
	switch {
	case said == nil:
		return nil
	case o.Status >= 500:
		return c.fail(commerce.NothingHappened, said)
	case slices.Contains([]string{"", codeNoRoute, "rest_batch_not_allowed", "woocommerce_rest_invalid_nonce"}, said.Code),
		o.Status == http.StatusUnauthorized:
		return c.fail(commerce.Misconfigured, said)
	}
	return nil
}

func tokenIn(outcomes []outcome) string {
	for _, outcome := range outcomes {
		// PHP writes a step with no headers as an empty list.
		if headers, ok := decoded[cartHeaders](outcome.Headers); ok && headers.Token != "" {
			return headers.Token
		}
	}
	return ""
}

// cartHeaders go on the batch and on each of its steps. Releases before 9.3 want
// the nonce even beside a token.
func (a *api) cartHeaders(cart session) cartHeaders {
	nonce, _ := a.nonce.Load().(string)
	return cartHeaders{Nonce: nonce, Token: cart.token}
}

func (h cartHeaders) http() http.Header {
	if h.Token == "" {
		return nil
	}
	return http.Header{"Nonce": {h.Nonce}, "Cart-Token": {h.Token}}
}
