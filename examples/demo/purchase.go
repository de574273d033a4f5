package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/agent"
	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/pix/brcode"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

type object = agent.Object

// purchase is the story that the demo tells.
type purchase struct {
	backends *backends.Backends
	shop     agent.Shop
	agent    *agent.Agent
	lines    []object
	cartID   string
	checkout agent.Checkout
	order    agent.Order
}

func (p *purchase) run(ctx context.Context) error {
	steps := []struct {
		title string
		do    func(context.Context) error
	}{
		{"The agent reads the shop's profile", p.discover},
		{"It searches the catalog, in signed requests", p.search},
		{"It puts two coffees and a T-shirt in a cart, with a coupon", p.fillCart},
		{"It checks the cart out for its buyer", p.create},
		{"It gives the address, as the buyer typed it", p.giveAddress},
		{"The buyer chooses PAC", p.chooseShipping},
		{"The agent completes with Pix: the shop holds the order and the bank issues a charge", p.complete},
		{"The buyer pays, and the agent gets a webhook", p.pay},
		{"The merchant ships, and the agent gets another", p.ship},
	}
	for i, step := range steps {
		fmt.Printf("\n%d. %s\n", i+1, step.title)
		if err := step.do(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (p *purchase) discover(context.Context) error {
	fmt.Printf("   BCP %s at %s, Pix handler %q\n", p.shop.Version, p.shop.Endpoint, p.shop.PixHandlerID)
	return nil
}

func (p *purchase) search(ctx context.Context) error {
	for _, wish := range []struct {
		words    string
		quantity int
	}{{"torrado cafe", 2}, {"camiseta m", 1}} {
		products, err := p.agent.Search(ctx, wish.words)
		if err != nil || len(products) == 0 {
			return errors.Join(fmt.Errorf("found no %q", wish.words), err)
		}
		featured := products[0].Variants[0]
		fmt.Printf("   %q finds %s: %s, %s\n", wish.words, featured.ID, featured.Title, featured.Price.Amount)
		p.lines = append(p.lines, lineOf(featured.ID, wish.quantity))
	}
	return nil
}

func lineOf(item string, quantity int) object {
	return object{"item": object{"id": item}, "quantity": quantity}
}

func (p *purchase) fillCart(ctx context.Context) error {
	cart, err := p.agent.Write(ctx, http.MethodPost, "/carts", object{"line_items": p.lines, "discounts": object{"codes": []string{"dez"}}})
	if err != nil {
		return err
	}
	p.cartID = cart.ID
	fmt.Printf("   %s\n", agent.Bill(cart.Totals))
	return nil
}

func (p *purchase) create(ctx context.Context) error {
	return p.write(ctx, http.MethodPost, "", object{
		"cart_id": p.cartID, "line_items": []object{},
		"buyer": object{
			"first_name": "Ana", "last_name": "Silva", "email": "ana@example.com", "phone_number": "(11) 91234-5678",
			"taxpayer_id": object{"kind": "cpf", "value": "123.456.789-09"},
		},
	})
}

func (p *purchase) giveAddress(ctx context.Context) error {
	err := p.fulfill(ctx, object{"type": "shipping", "destinations": []object{{
		"street_address": "Rua das Flores, 100", "extended_address": "apto 12 - Bela Vista",
		"address_locality": "São Paulo", "address_region": "sp", "postal_code": "01310-100",
	}}})
	for _, option := range p.checkout.ShippingOptions() {
		fmt.Printf("   option %s: %s, %s\n", option.ID, option.Title, option.Totals[0].Amount)
	}
	return err
}

func (p *purchase) chooseShipping(ctx context.Context) error {
	return p.fulfill(ctx, object{"groups": []object{{"selected_option_id": "pac"}}})
}

func (p *purchase) complete(ctx context.Context) error {
	err := p.write(ctx, http.MethodPost, "/"+p.checkout.ID+"/complete", object{
		"payment": object{"instruments": []object{{"id": "pix_1", "handler_id": p.shop.PixHandlerID, "type": "pix"}}},
	})
	if err != nil {
		return err
	}
	image, err := brcode.Text(p.checkout.PixCode())
	fmt.Printf("\n%s\n%s\n", image, p.checkout.PixCode())
	return err
}

func (p *purchase) pay(ctx context.Context) error {
	if err := p.backends.Bank.Pay(pixtest.PayRequest{Code: p.checkout.PixCode()}); err != nil {
		return err
	}
	if err := p.awaitWebhook(ctx); err != nil {
		return err
	}
	for _, order := range p.backends.Shop.Orders() {
		fmt.Printf("   in the shop, order %s is %s: %q\n", order.ID, order.Status, order.Note)
	}
	return nil
}

func (p *purchase) ship(ctx context.Context) error {
	response, err := http.Post(p.backends.URLs.Shop+"/control/orders/"+p.order.Label, "application/json",
		strings.NewReader(`{"status": "shipped", "tracking": "AA123456789BR"}`))
	if err != nil {
		return err
	}
	return errors.Join(response.Body.Close(), p.awaitWebhook(ctx))
}

func (p *purchase) fulfill(ctx context.Context, method object) error {
	return p.write(ctx, http.MethodPut, "/"+p.checkout.ID, object{"fulfillment": object{"methods": []object{method}}})
}

func (p *purchase) write(ctx context.Context, method, path string, payload object) (err error) {
	if p.checkout, err = p.agent.Write(ctx, method, "/checkout-sessions"+path, payload); err != nil {
		return err
	}
	fmt.Printf("   %s: %s\n", p.checkout.Status, agent.Bill(p.checkout.Totals))
	for _, message := range p.checkout.Messages {
		if message.Type == "error" {
			fmt.Printf("   %s: %s\n", message.Code, message.Content)
		}
	}
	return nil
}

func (p *purchase) awaitWebhook(ctx context.Context) error {
	select {
	case p.order = <-p.agent.Webhooks:
	case <-time.After(30 * time.Second):
		return errors.New("no valid webhook came within 30 seconds")
	case <-ctx.Done():
		return ctx.Err()
	}
	fmt.Printf("   webhook verified: order %s, %s\n", p.order.Label, agent.Bill(p.order.Totals))
	for _, event := range p.order.Fulfillment.Events {
		fmt.Printf("   %s, tracking %s\n", event.Type, event.Tracking)
	}
	return nil
}
