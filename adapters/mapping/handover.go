package mapping

import (
	"context"
	"net/http"
	"net/url"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/steps"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// destination is what a hand-over's result says besides its path and query.
type destination struct {
	url, fragment string
	cookies       []http.Cookie
}

var cookieFields = []expression.Field[http.Cookie]{
	expression.TextField("name", func(c *http.Cookie) *string { return &c.Name }).Required(),
	expression.TextField("value", func(c *http.Cookie) *string { return &c.Value }).Required(),
	expression.TextField("domain", func(c *http.Cookie) *string { return &c.Domain }),
}

var destinationFields = []expression.Field[destination]{
	expression.TextField("url", func(d *destination) *string { return &d.url }),
	expression.TextField("fragment", func(d *destination) *string { return &d.fragment }),
	expression.ListField("cookies", cookieFields, func(d *destination) *[]http.Cookie { return &d.cookies }),
}

type handOverOperation struct {
	source.Position
	sequence *steps.Sequence
	result   expression.Record[destination]
	// address is nil if the shop gives the whole URL.
	address *steps.Address
	gateway object
}

// withReference adds the hand-over's reference to gateway. As a variable of its
// own, it would take a name that mappings may have given to something else.
func withReference(gateway object, reference string) object {
	return expression.Variables(gateway).With("reference", value.Optional(reference))
}

// compileHandOver returns nil if the file has none.
func compileHandOver(node source.Node, api *steps.API, scope expression.Scope, gateway object) *handOverOperation {
	if !node.Present() {
		return nil
	}
	node.Only("steps", "result")
	sequence, scope := api.Sequence(node, steps.HandingOver, scope.With("gateway", typeOf(withReference(gateway, ""))))
	result := node.Need("result")
	operation := &handOverOperation{
		Position: result.Position, sequence: sequence, gateway: gateway,
		result: expression.NewRecord(scope, result, destinationFields, "base", "path", "query"),
	}
	switch target := result.Either("path", "url"); target.Key {
	case "path":
		operation.address = new(api.Address(result, target, scope))
	case "url":
		result.Either("url", "base")
		result.Either("url", "query")
		whole := scope.Expression(target)
		for name := range basketVariables(commerce.Basket{}) {
			if whole.Uses(name) {
				target.Fail("url is an address that the shop gives; build one from %s with path and query, which escape it", name)
			}
		}
	default:
		result.Fail("result needs path, or the url that the shop gives")
	}
	return operation
}

// OpenCart implements [adapters.CartOpener].
func (s *Shop) OpenCart(ctx context.Context, basket commerce.Basket) (adapters.HandOver, error) {
	if s.handOver == nil {
		return adapters.HandOver{}, lacking(adapters.OpHandOver)
	}
	variables, state := basketVariables(basket).With("gateway", withReference(s.handOver.gateway, basket.HandOver)), &adapters.MemoryState{}
	result, err := s.handOver.sequence.Run(ctx, variables, state)
	if err != nil {
		return adapters.HandOver{}, err
	}
	handOver, err := s.handOver.read(result.Variables)
	if err != nil {
		return adapters.HandOver{}, unusable(adapters.OpHandOver, commerce.Misconfigured, err)
	}
	if kept, _ := result.Variables["kept"].(object); len(kept) > 0 && s.handedOver != nil && basket.HandOver != "" {
		handOver.State = state.Data
	}
	return handOver, nil
}

func (o *handOverOperation) read(variables expression.Variables) (handOver adapters.HandOver, err error) {
	var to destination
	if err := o.result.Fill(variables, &to); err != nil {
		return handOver, err
	}
	var address *url.URL
	if o.address != nil {
		address, err = o.address.ForBrowser(variables)
	} else if address, err = host.ParseBaseURL(to.url); err != nil {
		err = o.Errorf("url: %w", err)
	}
	if err != nil {
		return handOver, err
	}
	if to.fragment != "" {
		address.Fragment = to.fragment
	}
	handOver.URL = address.String()
	for _, cookie := range to.cookies {
		cookie.Path, cookie.HttpOnly, cookie.SameSite, cookie.Secure = "/", true, http.SameSiteLaxMode, address.Scheme == "https"
		if cookie.Valid() != nil {
			return handOver, o.Errorf("a cookie's name, value or domain has a character that cookies cannot hold")
		}
		handOver.Cookies = append(handOver.Cookies, &cookie)
	}
	return handOver, nil
}
