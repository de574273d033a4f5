package caddymodule

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/caddyserver/caddy/v2"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/pix"
)

func (h *Handler) paymentSettings(p *parser) settings {
	return settings{
		"pix": p.guest(&h.PixRaw, "bcp.pix", "provider"),
		"card": func() error {
			p.path = p.markEntry("cards", len(h.CardsRaw))
			h.CardsRaw = append(h.CardsRaw, nil)
			return p.guest(&h.CardsRaw[len(h.CardsRaw)-1], "bcp.card", "processor")()
		},
		"pix_discount": func() error {
			discount := new(config.PixDiscount)
			if h.PixDiscount = discount; !p.Args(&discount.Coupon) || (p.Args(&discount.Title) && p.NextArg()) {
				return p.Err("pix_discount takes the code of a coupon of the shop's, and optionally a title in quotes")
			}
			return nil
		},
		"refund_undone_orders": p.flag(&h.RefundUndoneOrders),
	}
}

// handler reads the block by which a card's handler differs from its PSP's own.
func (p *parser) handler(h *card.Handler) reader {
	return func() error {
		p.Args(&h.Name)
		return p.block(settings{
			"id": p.text(&h.ID), "version": p.text(&h.Version), "spec": p.text(&h.Spec), "schema": p.text(&h.Schema), "brands": list(p, &h.Brands),
			"config": func() error {
				var text string
				if !p.AllArgs(&text) || json.Unmarshal([]byte(text), &h.Config) != nil {
					return p.Errf("%s takes a JSON object between backticks", p.path)
				}
				return nil
			},
		})()
	}
}

// loadPayments makes the ways to pay.
func (h *Handler) loadPayments(ctx caddy.Context, shop *gateway.Shop) error {
	if h.PixRaw != nil {
		module, err := ctx.LoadModule(h, "PixRaw")
		switch module := module.(type) {
		case nil:
		case *ShopPix:
			shop.PixInShop = true
		case *SandboxPix:
			shop.Sandbox = &module.Sandbox
		case pix.Factory:
			shop.Pix, err = module.NewProvider(behindGateway(shop.Host, h.Shop, protocol.PixHookPath))
		default:
			err = fmt.Errorf("module %T is not a %s", module, reflect.TypeFor[pix.Factory]())
		}
		if err != nil {
			return h.locatedInGuest("pix", err)
		}
	}
	modules, err := ctx.LoadModule(h, "CardsRaw")
	if err != nil {
		return h.located("cards.0", err)
	}
	loaded, _ := modules.([]any)
	for i, module := range loaded {
		var way gateway.Card
		switch module := module.(type) {
		case *ShopCard:
			way.Handler = module.handler()
		case card.Factory:
			if way.Processor, err = module.NewProcessor(behindGateway(shop.Host, h.Shop, protocol.CardHookPath)); err == nil {
				way.Handler = way.Processor.Handler()
			}
		default:
			err = fmt.Errorf("module %T is not a %s", module, reflect.TypeFor[card.Factory]())
		}
		if err != nil {
			return h.locatedInGuest(fmt.Sprint("cards.", i), err)
		}
		shop.Cards = append(shop.Cards, way)
	}
	return nil
}
