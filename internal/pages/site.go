// Package pages serves buyers' browsers: a checkout's page, which a platform may embed,
// and an order's. Whoever has the link is the buyer, so personal data is masked.
package pages

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// What may follow a checkout's link.
const (
	// BackSuffix is where a buyer comes back from a card's challenge.
	BackSuffix = "/back"
	// stateSuffix answers a text that changes when the page would.
	stateSuffix = "/state"
)

// Site is the pages of one shop.
type Site struct {
	Engine *checkout.Engine
	Look   Look
	// Admit counts a write by a link, and returns how long it has to wait instead.
	Admit func(link string, approved bool, now time.Time) time.Duration
	// These are for speaking to the host of an embedded page.
	Offers   map[protocol.Dialect]protocol.Offers
	Business bcp.Business
	Limits   bcp.Limits
}

// Owns reports whether a path is a page's.
func Owns(path string) bool {
	return strings.HasPrefix(path, protocol.ContinuePath) || strings.HasPrefix(path, protocol.OrderPagePath) || path == protocol.LogoPath
}

// call is one request for the checkout that has a link.
type call struct {
	*Site
	w    http.ResponseWriter
	r    *http.Request
	link string
	// embedding is nil unless the page is inside a platform's.
	embedding *embedding
}

// Serve answers a request for a path that Owns, given its body or why that was not read.
func (s *Site) Serve(w http.ResponseWriter, r *http.Request, path string, body []byte, bodyErr error) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Robots-Tag", "noindex")
	header.Set("X-Content-Type-Options", "nosniff")
	c := &call{Site: s, w: w, r: r}
	link, isCheckout := strings.CutPrefix(path, protocol.ContinuePath)
	link, isBack := strings.CutSuffix(link, BackSuffix)
	link, isState := strings.CutSuffix(link, stateSuffix)
	c.link = strings.TrimPrefix(link, protocol.OrderPagePath)
	takesPost := isCheckout && !isState
	switch posted := r.Method == http.MethodPost; {
	case r.Method != http.MethodGet && r.Method != http.MethodHead && (!posted || !takesPost):
		if header.Set("Allow", "GET, HEAD"); takesPost {
			header.Set("Allow", "GET, HEAD, POST")
		}
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	case path == protocol.LogoPath:
		s.Look.serveLogo(w, r)
		return
	case bodyErr != nil:
		c.showNotice(unreadableForm)
		return
	}
	visit, err := s.Engine.Visit(r.Context(), c.link)
	if err != nil {
		c.showFailure(err)
		return
	}
	switch {
	case !isCheckout && (visit.Stage != checkout.Done || isBack || isState):
		c.showNotice(linkGone)
	case !isCheckout:
		c.showCheckout(http.StatusOK, visit, answers{})
	case visit.Stage == checkout.Cart:
		c.openCart()
	case isBack:
		c.comeBack(visit)
	case isState:
		header.Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = w.Write([]byte(stateOf(visit))) // a browser that has left asks no more
	case r.Method == http.MethodPost:
		c.embedding = c.embeddingOf(visit)
		c.submit(visit, body)
	default:
		c.embedding = c.embeddingOf(visit)
		c.showCheckout(http.StatusOK, visit, answers{})
	}
}

// address is the path and query that show the checkout's page in the same way again.
func (c *call) address() string {
	if c.embedding == nil {
		return protocol.ContinuePath + c.link
	}
	return protocol.ContinuePath + c.link + "?" + c.embedding.query.Encode()
}

func (c *call) showFailure(err error) {
	if errors.Is(err, store.ErrNotFound) {
		c.showNotice(linkGone)
		return
	}
	c.logFailure(err)
	c.w.Header().Set("Retry-After", "5")
	c.showNotice(shopSilent)
}

// logFailure leaves out what the engine has logged, and what is nobody's fault.
func (c *call) logFailure(err error) {
	_, logged := errors.AsType[*checkout.CallError](err)
	if !logged && !errors.Is(err, context.Canceled) && !errors.Is(err, checkout.ErrBusy) {
		c.Engine.Logger.ErrorContext(c.r.Context(), "request failed", "error", err)
	}
}
