package caddymodule

import (
	"fmt"
	"reflect"

	"github.com/caddyserver/caddy/v2"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/pix"
)

// ShopFactory is a module in the bcp.shops namespace. To be usable after `shop`
// in a Caddyfile, it is also a caddyfile.Unmarshaler. For a tenant, the module is loaded
// outside any configuration, and cleaned up as soon as its adapter is made.
type ShopFactory interface {
	// NewShop checks the module's settings and makes its adapter. It makes no
	// call: it also runs under `caddy validate`. An error that starts with a
	// setting's name and a colon is given that setting's line.
	NewShop(host.Host) (adapters.Shop, error)
}

// PixFactory is a module in the bcp.pix namespace, used after `pix` in the same
// way as a ShopFactory.
type PixFactory interface {
	NewProvider(host.Host) (pix.Provider, error)
}

// CardFactory is a module in the bcp.card namespace, used after `card` in the same
// way as a ShopFactory.
type CardFactory interface {
	NewProcessor(host.Host) (card.Processor, error)
}

func loadGuest[T any](ctx caddy.Context, h *Handler, field string) (factory T, err error) {
	module, err := ctx.LoadModule(h, field)
	if err != nil {
		return factory, err
	}
	factory, ok := module.(T)
	if !ok {
		return factory, fmt.Errorf("module %T is not a %s", module, reflect.TypeFor[T]())
	}
	return factory, nil
}
