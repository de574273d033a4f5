package rehearsal

import (
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/agent"
)

// Outcome is how far a rehearsal came.
type Outcome string

// The outcomes.
const (
	// Quoted stopped before any order, as it was told to.
	Quoted Outcome = "quoted"
	// Sold was paid, and the shop has taken the payment.
	Sold Outcome = "sold"
	// Failed ended before any order.
	Failed Outcome = "failed"
	// Canceled asked for an order, and called it off.
	Canceled Outcome = "canceled"
	// Unknown asked for an order, and could neither finish nor cancel it.
	Unknown Outcome = "unknown"
)

// Report is the result of a rehearsal.
type Report struct {
	Outcome Outcome `json:"outcome"`
	// Error is empty if all went well. A sale has one if its order could not be verified.
	Error       string          `json:"error,omitempty"`
	ProfileURL  string          `json:"profile_url"`
	Items       []string        `json:"items"`
	MadeUp      []string        `json:"made_up"`
	Checkout    string          `json:"checkout,omitempty"`
	Status      string          `json:"status,omitempty"`
	Shipping    string          `json:"shipping,omitempty"`
	Totals      []agent.Total   `json:"totals,omitempty"`
	Total       *commerce.Money `json:"total,omitempty"`
	Messages    []agent.Message `json:"messages,omitempty"`
	ContinueURL string          `json:"continue_url,omitempty"`
	PixCode     string          `json:"pix_code,omitempty"`
	Order       string          `json:"order,omitempty"`
	ShopOrder   string          `json:"shop_order,omitempty"`
	// WebhookVerified is false too where the agent can receive none.
	WebhookVerified bool `json:"webhook_verified"`
}

func (p *purchase) conclude(err error) Report {
	r, c := p.report, p.checkout
	r.ProfileURL, r.Items, r.MadeUp = p.agent.ProfileURL, p.Items, p.Buyer.madeUp
	r.Checkout, r.Status, r.Totals, r.Messages, r.ContinueURL = c.ID, c.Status, c.Totals, c.Messages, c.ContinueURL
	r.Order, r.ShopOrder = c.Order.ID, c.Order.Label
	for _, total := range c.Totals {
		if total.Type == "total" {
			r.Total = &total.Amount
		}
	}
	switch {
	case err != nil:
		r.Error = p.explain(err)
	case r.Outcome == Sold:
		p.print("\nSold: order %s. Every response bore the shop's signature.", r.ShopOrder)
	default:
		p.print("\nQuoted, and nothing was ordered. Every response bore the shop's signature.")
		p.print("A buyer would go on at %s", r.ContinueURL)
		if p.shop.PixHandlerID != "" {
			p.print("To place a real order in the shop, add --order.")
		}
	}
	return r
}
