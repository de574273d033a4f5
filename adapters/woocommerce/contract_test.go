package woocommerce_test

import (
	"fmt"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/adaptertest"
	"github.com/caddybcp/caddy-bcp/adapters/woocommerce"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

func TestContract(t *testing.T) {
	wootest.Each(t, func(t *testing.T, merchant *wootest.Merchant) {
		r := newRig(t, merchant.Seed())
		r.AcceptTransfers()
		h, buyer := host.System(), r.basket().Buyer
		h.PublicURL = r.Home
		adaptertest.Run(t, adaptertest.Subject{
			New:  func(h host.Host) (adapters.Shop, error) { return woocommerce.New(r.config, h) },
			Host: &h, Item: r.Coffee, Variant: r.Medium, Digital: r.Ebook, Coupon: r.Coupon, Buyer: &buyer, MayPay: true,
			SoldOut:       r.Product("Esgotado", object{"regular_price": "50", "stock_quantity": 0}),
			Hidden:        []string{r.Product("Oculto", object{"regular_price": "50", "catalog_visibility": "hidden"})},
			Drafts:        []string{r.Product("Rascunho", object{"regular_price": "50", "status": "draft"})},
			Undeliverable: &commerce.Address{Street: "Rua A", Number: "1", City: "Rio Branco", State: "AC", PostalCode: "69900001", Country: "BR"},
			Secrets:       []string{r.Key, r.Secret},
			Orders:        func() (int, error) { return len(r.Orders()), nil },
			Stock:         func() (int, error) { return r.Stock(r.Coffee), nil },
			Refunds: func(id string) (int, error) {
				var refunds []object
				err := r.Try("GET", "orders/"+id+"/refunds?per_page=100", nil, &refunds)
				return len(refunds), err
			},
			Notes: func(id string) (texts []string, _ error) {
				var notes []object
				err := r.Try("GET", "orders/"+id+"/notes", nil, &notes)
				for _, note := range notes {
					texts = append(texts, fmt.Sprint(note["note"]))
				}
				return texts, err
			},
			Cart: func(handOver adapters.HandOver) ([]commerce.Item, error) {
				return r.Browser().Follow(r.Home, handOver).Cart().Items, nil
			},
			Buy: func(handOver adapters.HandOver) (string, error) {
				return r.Browser().Follow(r.Home, handOver).Buy(r.Email()), nil
			},
			SetStatus: func(id string, status commerce.OrderStatus) error {
				slugs := map[commerce.OrderStatus]string{commerce.OrderPaid: "processing", commerce.OrderCanceled: "cancelled"}
				return r.Try("POST", "orders/"+id+"?_fields=id", object{"status": slugs[status]}, nil)
			},
		})
	})
}
