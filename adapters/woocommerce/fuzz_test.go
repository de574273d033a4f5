package woocommerce

import (
	"encoding/json/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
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
