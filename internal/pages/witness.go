package pages

import (
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// witness describes a buyer's click. It leaves out the form, which may hold a card's token
// and says nothing that the terms do not, and the link.
func (c *call) witness(shown commerce.Checkout) (store.Evidence, error) {
	terms, err := bcp.RenderCheckout(shown, c.Offers[protocol.BCP][protocol.CurrentVersion].Whole(), c.Business)
	request := store.SeenRequest{
		Method: c.r.Method, URL: c.Business.Origin + protocol.ContinuePath, Redacted: true,
		Header: map[string]string{"User-Agent": c.r.UserAgent(), "Remote-Address": c.r.RemoteAddr},
	}
	if forwarded := c.r.Header.Get("X-Forwarded-For"); forwarded != "" {
		request.Header["X-Forwarded-For"] = forwarded
	}
	return store.Evidence{Proof: store.ByLink, Request: request, Terms: string(terms)}, err
}
