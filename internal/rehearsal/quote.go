package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/commerce/br"
	"github.com/caddybcp/caddy-bcp/internal/agent"
)

// The statuses of a checkout.
const (
	ready      = "ready_for_complete"
	escalated  = "requires_escalation"
	completing = "complete_in_progress"
	completed  = "completed"
	canceled   = "canceled"
)

func (p *purchase) search(ctx context.Context) error {
	if len(p.Items) > 0 {
		return nil
	}
	p.step("Searching the catalog")
	products, err := p.agent.Search(ctx, p.Search)
	if err != nil {
		return err
	}
	var found []agent.Variant
	for _, product := range products {
		for _, variant := range product.Variants {
			// What is free would rehearse no payment.
			if available := variant.Availability.Available; (available == nil || *available) && variant.Price.Amount > 0 {
				found = append(found, variant)
			}
		}
	}
	if len(found) == 0 {
		return errors.New("the search finds nothing in stock; try other words with --search, or name an item with --item")
	}
	cheapest := slices.MinFunc(found, func(a, b agent.Variant) int { return cmp.Compare(a.Price.Amount, b.Price.Amount) })
	p.say("The cheapest of %d in stock is %s: %s, %s", len(found), cheapest.ID, cheapest.Title, cheapest.Price.Amount)
	p.Items = []string{cheapest.ID}
	return nil
}

func (p *purchase) create(ctx context.Context) error {
	p.step("Opening a checkout for %d × %s", p.Quantity, strings.Join(p.Items, ", "))
	p.say("Buyer: %s, %s", p.Buyer.Name, p.Buyer.Email)
	if len(p.Buyer.madeUp) > 0 {
		p.say("MADE UP, for want of their flags: %s", strings.Join(p.Buyer.madeUp, ", "))
	}
	var lines []agent.Object
	for _, id := range p.Items {
		lines = append(lines, agent.Object{"item": agent.Object{"id": id}, "quantity": p.Quantity})
	}
	payload := agent.Object{"line_items": lines, "buyer": p.Buyer.person()}
	if len(p.Coupons) > 0 {
		payload["discounts"] = agent.Object{"codes": p.Coupons}
	}
	return p.write(ctx, http.MethodPost, "/checkout-sessions", payload)
}

func (p *purchase) giveAddress(ctx context.Context) error {
	if len(p.checkout.Fulfillment.Methods) == 0 {
		return nil
	}
	b := p.Buyer
	p.step("Giving the address: %s, %s, %s, %s", b.Street, b.District, b.City, br.FormatCEP(b.CEP))
	return p.fulfill(ctx, agent.Object{"type": "shipping", "destinations": []agent.Object{b.destination()}})
}

func (p *purchase) chooseShipping(ctx context.Context) error {
	options := p.checkout.ShippingOptions()
	if len(options) == 0 {
		return nil
	}
	p.step("Choosing how it ships")
	for _, option := range options {
		p.say("%s: %s, %s", option.ID, option.Title, priceOf(option))
	}
	chosen := slices.MinFunc(options, func(a, b agent.ShippingOption) int { return cmp.Compare(priceOf(a), priceOf(b)) })
	if p.Shipping != "" {
		i := slices.IndexFunc(options, func(option agent.ShippingOption) bool { return strings.EqualFold(option.ID, p.Shipping) })
		if i < 0 {
			return fmt.Errorf("--shipping: the shop offers no option %q for this address", p.Shipping)
		}
		chosen = options[i]
	}
	p.say("Taking %s", chosen.ID)
	p.report.Shipping = chosen.ID
	return p.fulfill(ctx, agent.Object{"groups": []agent.Object{{"selected_option_id": chosen.ID}}})
}

func priceOf(option agent.ShippingOption) (price commerce.Money) {
	for _, total := range option.Totals {
		if total.Type == "total" {
			price = total.Amount
		}
	}
	return price
}

func (p *purchase) checkQuote(context.Context) error {
	// Where the gateway takes no Pix, sending the buyer on is all that it can do.
	if p.checkout.Status == ready || (p.checkout.Status == escalated && p.shop.PixHandlerID == "" && !p.hasMistake()) {
		return nil
	}
	return p.stopped("the checkout cannot be completed")
}

func (p *purchase) hasMistake() bool {
	return slices.ContainsFunc(p.checkout.Messages, func(m agent.Message) bool {
		return m.Type == "error" && !strings.HasPrefix(m.Severity, "requires_buyer")
	})
}

// stopped gives the shop's reasons for the state of the checkout.
func (p *purchase) stopped(what string) error {
	reasons := []string{fmt.Sprintf("%s: it is %s", what, p.checkout.Status)}
	for _, message := range p.checkout.Messages {
		if message.Type == "error" {
			reasons = append(reasons, message.Code+": "+message.Content)
		}
	}
	return errors.New(strings.Join(reasons, "\n  "))
}

func (p *purchase) fulfill(ctx context.Context, method agent.Object) error {
	return p.write(ctx, http.MethodPut, p.path(), agent.Object{"fulfillment": agent.Object{"methods": []agent.Object{method}}})
}

func (p *purchase) path() string { return "/checkout-sessions/" + url.PathEscape(p.checkout.ID) }

func (p *purchase) write(ctx context.Context, method, path string, payload agent.Object) error {
	checkout, err := p.agent.Write(ctx, method, path, payload)
	if err != nil {
		return err
	}
	earlier := p.checkout.Messages
	p.checkout = checkout
	p.say("%s: %s", checkout.Status, agent.Bill(checkout.Totals))
	for _, message := range checkout.Messages {
		switch {
		case message.Type == "info" || slices.Contains(earlier, message):
		case message.Code == "missing":
			p.say("The shop asks: %s", message.Content)
		default:
			p.say("%s %s: %s", message.Type, message.Code, message.Content)
		}
	}
	return nil
}
