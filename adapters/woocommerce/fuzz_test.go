package woocommerce

import (
	"encoding/json/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

// However a cart is written, a quote made of it has parts that add up to its total.
func FuzzCart(f *testing.F) {
	f.Add([]byte(`{"items": [{"id": 1, "quantity": 2, "name": "Caf&eacute;", "prices": {"price": "1100"},
		"totals": {"line_subtotal": "2000", "line_subtotal_tax": "200", "line_total": "1800", "line_total_tax": "180"}}],
		"coupons": [{"code": "dez", "totals": {"total_discount": "200", "total_discount_tax": "20"}}], "fees": [{"name": "a", "totals": {"total": "-5", "total_tax": "0"}}],
		"totals": {"currency_code": "BRL", "currency_minor_unit": 2, "total_tax": "180", "total_price": "1976", "tax_lines": [{"name": "ICMS"}]}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var c cart
		if json.Unmarshal(body, &c) != nil {
			return
		}
		for i := range c.Items {
			c.Items[i].item = strconv.Itoa(i)
		}
		quote, err := c.quote(commerce.Basket{Coupons: []string{"DEZ"}})
		sum := quote.Subtotal() - quote.ItemsDiscount() - quote.OrderDiscount() + quote.Shipping + quote.Tax
		for _, fee := range quote.Fees {
			sum += fee.Amount
		}
		if err == nil && (sum != quote.Total || sum < 0) {
			t.Fatalf("%s is read as %+v", body, quote)
		}
	})
}

func FuzzOrderAndWebhook(f *testing.F) {
	f.Add([]byte(`{"id": 7, "number": 7, "status": "a", "currency": "BRL", "total": "39.90", "refunds": [{"total": "-1.00"}], "meta_data": [
		{"key": "_correios_tracking_code", "value": "AA1BR, AA2BR"}, {"key": "melhorenvio_status_v2", "value": {"tracking": 1}},
		{"key": "_wc_shipment_tracking_items", "value": [{"tracking_number": "a", "tracking_provider": "<b>c</b>", "custom_tracking_link": "javascript:1"}]}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		shop := new(Shop)
		if ids, _ := shop.ChangedOrders(adapters.Notification{Body: body}); len(ids) > 0 {
			t.Fatalf("with no signature, %s is about %q", body, ids)
		}
		var o order
		if json.Unmarshal(body, &o) != nil {
			return
		}
		read, err := shop.shopOrder(o)
		unsound := func(s commerce.Shipment) bool {
			return s.TrackingNumber == "" || s.TrackingURL != "" && !strings.HasPrefix(strings.ToLower(s.TrackingURL), "http")
		}
		if err == nil && (read.Refunded < 0 || slices.ContainsFunc(read.Shipments, unsound)) {
			t.Fatalf("%s is read as %+v", body, read)
		}
	})
}

func FuzzMarkup(f *testing.F) {
	f.Add(`<p>Caf&eacute; &#x1F600;&nbsp;<a href="https://a.example">b</a></p><ul><li>c</li></ul><script>d</script>`)
	f.Fuzz(func(t *testing.T, markup string) {
		if !utf8.ValidString(markup) {
			return
		}
		if name, text := line(markup), prose(markup); strings.Contains(name, "\n") || strings.Contains(text, "\n\n") || !utf8.ValidString(name+text) || len(text) > 10*len(markup) {
			t.Fatalf("%q gives %q and %q", markup, name, text)
		}
	})
}

// All that the catalog offers can be put in a cart under its id, at a price.
func FuzzCatalog(f *testing.F) {
	const prices = `"prices": {"currency_code": "BRL", "currency_minor_unit": 2, "price": "3990", "regular_price": "4990"}`
	f.Add([]byte(`[{"id": 1, "name": "Caf&eacute;", "sku": "a", ` + prices + `}]`))
	f.Add([]byte(`[{"id": 1, "type": "variable", "name": "A", "attributes": [{"name": "Cor", "taxonomy": "pa_cor", "terms": [{"name": "Azul", "slug": "azul"}, {"name": "P&amp;B", "slug": "p&amp;b"}]}],
		"variations": [{"id": 2, "attributes": [{"name": "Cor", "value": ""}, {"name": "Lado", "value": "e"}]}]}, {"id": 2, "images": [{"src": "a", "alt": "b"}], ` + prices + `}]`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var products []product
		if json.Unmarshal(body, &products) != nil {
			return
		}
		sold := map[int64]product{}
		for _, p := range products {
			sold[p.ID] = p
		}
		unsound := func(v commerce.Variant) bool {
			_, named := parseItemID(v.ID)
			return !named || v.Price < 0 || v.ListPrice != 0 && v.ListPrice <= v.Price || strings.Contains(v.Title+v.SKU, "\n")
		}
		for _, p := range products {
			if variants, err := p.variants(sold, ""); err == nil && (len(variants) > mostVariants || slices.ContainsFunc(variants, unsound)) {
				t.Fatalf("%s offers %+v", body, variants)
			}
		}
	})
}

// An error's message can quote the buyer, so only a plain code comes out of it.
func FuzzErrorReply(f *testing.F) {
	f.Add(uint16(400), []byte(`{"code": "rate_limit_exceeded", "message": "ana@example.com", "data": {"status": 400}}`))
	f.Add(uint16(503), []byte(`{"code": "ana@example.com"}`))
	f.Fuzz(func(t *testing.T, status uint16, body []byte) {
		if status < 300 || status > 599 {
			return
		}
		reply := host.Reply{Status: int(status), Header: http.Header{}, Body: body}
		failure := commerce.FailureOf((&api{host: host.System()}).read(change(http.MethodPost, restAPI+"orders", nil), reply, nil))
		said := strings.Replace(failure.Err.Error(), reply.Diagnosis(), "", 1)
		if failure.Kind == commerce.Refused || status >= 500 && failure.Kind != commerce.UnknownOutcome || strings.ContainsAny(said, "@\n") || len(said) > 400 {
			t.Fatalf("%d %s gives %+v", status, body, *failure)
		}
	})
}
