package bcp

import (
	"errors"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func FuzzParseCatalogRequestAndAddition(f *testing.F) {
	for _, seed := range []string{
		`{"query": "café", "pagination": {"limit": 1e300, "cursor": "a"}, "filters": {"price": {"min": 0, "max": 2.0}}, "context": {"currency": "BRL"}}`,
		`{"ids": ["a"], "id": "a", "selected": [{"name": "Cor", "label": "Azul"}], "preferences": ["Cor"]}`,
		`{"product_id": "a", "quantity": 1e3, "signals": {"dev.ucp.buyer_ip": "a"}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		accepted := func(err error) bool {
			if _, typed := errors.AsType[*protocol.Error](err); err != nil && !typed {
				t.Fatal(err)
			}
			return err == nil
		}
		if item, _, err := ParseAddition(body, limits); accepted(err) && (item.ID == "" || item.Quantity < 1 || item.Quantity > commerce.MaxQuantity) {
			t.Fatalf("%s adds %+v", body, item)
		}
		request, err := ParseCatalogRequest(protocol.SearchCatalog, body, limits)
		unsound := func(price *commerce.Money) bool { return price != nil && (*price < 0 || *price > commerce.MaxMoney) }
		if accepted(err) && (request.Search.Limit < 0 || unsound(request.Filter.MinPrice) || unsound(request.Filter.MaxPrice)) {
			t.Fatalf("%s asks for %+v", body, request)
		}
		if request, err := ParseCatalogRequest(protocol.LookupCatalog, body, limits); accepted(err) && (len(request.IDs) == 0 || len(request.IDs) > mostLookups) {
			t.Fatalf("%s looks up %q", body, request.IDs)
		}
		if request, err := ParseCatalogRequest(protocol.GetProduct, body, limits); accepted(err) && request.Selection.ID == "" {
			t.Fatalf("%s names no product", body)
		}
	})
}
