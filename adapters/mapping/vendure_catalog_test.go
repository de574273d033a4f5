package mapping_test

import (
	"slices"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/adaptertest"
	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/vendure"
)

func (v realVendure) platform(t *testing.T, settings ...string) platform {
	return newPlatform(t, mapping.Config{
		Preset: "vendure", URL: v.server.URL, Settings: map[string]string{"username": v.server.Username, "password": v.server.Password},
	}, settings...)
}

func (v realVendure) contract(t *testing.T) {
	draft, disabled := v.server.AddDrafts(t)
	coffee := v.server.Variants.Coffee
	adaptertest.Run(t, adaptertest.Subject{
		New: v.platform(t).newShop, Item: coffee, Variant: v.server.Variants.ShirtM, SoldOut: v.server.Variants.SoldOut,
		Drafts: []string{draft, disabled}, Coupon: vendure.Coupon, Secrets: []string{v.server.Password}, MayPay: true,
		Orders: func() (int, error) {
			return len(slices.DeleteFunc(v.server.Orders(t), func(o vendure.Order) bool { return o.State == "Draft" || o.State == "AddingItems" })), nil
		},
		Stock: func() (int, error) { return -v.server.Allocated(t, coffee), nil },
		Notes: func(id string) ([]string, error) {
			orders := v.server.Orders(t)
			return orders[slices.IndexFunc(orders, func(o vendure.Order) bool { return o.ID == id })].Notes, nil
		},
	})
}

func (v realVendure) catalog(t *testing.T) {
	p := v.platform(t, "product_url", "https://loja.example.com.br/produto/", "emails_buyer", "true")
	size := func(id, sku, label string) commerce.Variant {
		return commerce.Variant{ID: id, SKU: sku, Title: "Camiseta " + label, Price: 5990, Available: true, Options: []commerce.Option{{Name: "Tamanho", Label: label}}}
	}
	// Product 3 is the vase, and variant 3 a shirt.
	equal(t, "the product of a variant", p.lookUp("3"), []commerce.Product{{
		ID: "product-2", Handle: "camiseta", Title: "Camiseta", URL: "https://loja.example.com.br/produto/camiseta",
		Variants: []commerce.Variant{size(v.server.Variants.ShirtP, "camiseta-p", "P"), size(v.server.Variants.ShirtM, "camiseta-m", "M")},
	}})
	found, _ := p.searchAll()
	equal(t, "the catalog", found, []string{"product-1", "product-2", "product-3", "product-4"})
	equal(t, "e-mails the buyer", []bool{adapters.AbilitiesOf(v.Shop).EmailsBuyer, adapters.AbilitiesOf(p.Shop).EmailsBuyer}, []bool{false, true})

	found, _ = p.overridden(overrideIn(t, "vendure")).searchAll("vaso")
	equal(t, "found with the manual's override", found, []string{"product-3"})
}
