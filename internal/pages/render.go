package pages

import (
	"bytes"
	"crypto/rand"
	_ "embed"
	"html/template"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/inert"
)

var (
	//go:embed assets/page.css
	style string
	//go:embed assets/live.js
	liveScript string
	//go:embed assets/standalone.js
	standaloneScript string
	//go:embed assets/host.js
	hostScript string
	//go:embed assets/embedded.js
	embeddedScript string
)

// Page is all that a template is given. Operators' templates rely on these names.
type Page struct {
	// View names the template that fills the page's panel.
	View  string
	Title string
	// Text is a sentence under the title, and may be empty.
	Text string
	Shop Shop
	// Nonce lets a style or script element through the content security policy.
	Nonce  string
	Style  template.CSS
	Script template.JS
	// Notices are to be read before anything else.
	Notices []string
	// Sandbox is true if no money moves.
	Sandbox bool

	// Address shows this page again, and takes its forms, which bring the Stamp back.
	Address, Stamp string
	// Watch is nil if the page changes only by the buyer's hand.
	Watch *Watch
	// Embed is nil unless the page is inside a platform's.
	Embed *Embed

	// Summary is nil on a page that shows no checkout. The others are for their views.
	Summary   *Summary
	Form      Form
	Pix       Pix
	Challenge Challenge
	Order     Order
	// Target is where the views leaving and handed_over lead, or empty.
	Target string
}

// Watch keeps a page up to date.
type Watch struct {
	// URL answers State for as long as the page is so.
	URL, State string
	// Reload is in how many seconds a browser without scripts loads it again, or zero.
	Reload int
}

// policy is what a page may do beyond showing itself.
type policy struct {
	// ancestors may frame it.
	ancestors []string
	// challenges is true if it may frame a card issuer's page, which leads on to
	// hosts that nobody can list.
	challenges bool
}

func (c *call) newPage(view, title string) Page {
	return Page{View: view, Title: title, Shop: c.Look.shop, Nonce: rand.Text(), Style: template.CSS(style), Sandbox: c.Engine.Sandbox != nil}
}

func (c *call) render(status int, page Page, allowed policy) {
	switch {
	case page.Embed != nil:
		page.Script = template.JS(liveScript + hostScript + embeddedScript)
	case page.Summary != nil:
		page.Script = template.JS(liveScript + standaloneScript)
	}
	var body bytes.Buffer
	if err := c.Look.templates.ExecuteTemplate(&body, "page", page); err != nil {
		c.Engine.Logger.ErrorContext(c.r.Context(), "a template failed, so the built-in page was shown", "error", err)
		body.Reset()
		_ = builtIn().ExecuteTemplate(&body, "page", page) // its own tests try it on every view
	}
	content, header := inert.Page(body.Bytes()), c.w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Length", strconv.Itoa(len(content)))
	// Compressed, its secrets could be guessed from its length by whoever words a product.
	header.Set("Cache-Control", "no-store, no-transform")
	header.Set("Content-Security-Policy", c.contentPolicy(page.Nonce, allowed))
	c.w.WriteHeader(status)
	_, _ = c.w.Write(content) // a browser that has left can load it again
}

func (c *call) contentPolicy(nonce string, allowed policy) string {
	ancestors, forms := "'none'", "form-action 'self'"
	if len(allowed.ancestors) > 0 {
		ancestors = strings.Join(allowed.ancestors, " ")
	}
	if allowed.challenges {
		forms = "form-action *; frame-src *"
	}
	images := "'self' data:"
	if storefront, valid := config.OriginOf(c.Engine.Config.ContinueURL); valid && storefront != c.Engine.Config.URL {
		images += " " + storefront
	}
	return "default-src 'none'; script-src 'nonce-" + nonce + "'; style-src 'nonce-" + nonce + "'; img-src " + images +
		"; font-src 'self'; connect-src 'self'; base-uri 'none'; " + forms + "; frame-ancestors " + ancestors
}

// webAddress is a shop's link, or empty if it is not one to the web.
func webAddress(text string) string {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Host == "" || address.User != nil || (address.Scheme != "https" && address.Scheme != "http") {
		return ""
	}
	return address.String()
}

func clockOf(t time.Time) string { return t.In(calendar.Brasilia).Format("15:04") }
func dateOf(t time.Time) string  { return t.In(calendar.Brasilia).Format("02/01/2006") }
