package woocommerce_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

// fields reads an order's custom fields whose names have a prefix.
func (r *rig) fields(id, prefix string, names ...string) (values []any) {
	var o struct {
		Meta []object `json:"meta_data"`
	}
	r.Call("GET", "orders/"+id+"?_fields=meta_data", nil, &o)
	all := object{}
	for _, field := range o.Meta {
		all[field["key"].(string)] = field["value"]
	}
	for _, name := range names {
		values = append(values, all[prefix+name])
	}
	return values
}

func extras(r *rig) {
	const origin = "_wc_order_attribution_"
	basket := r.basket(r.Ebook, 1)
	basket.Extras.Consent.Granted = map[commerce.Purpose]bool{commerce.SaleOfData: false}
	basket.Extras.Signals = map[string]string{commerce.SignalBuyerIP: "<b>nenhum</b>"}
	purchase := r.placed(basket)
	id := purchase.OrderID
	r.expect("[referral agente.example] [no <nil> <nil>]",
		r.fields(id, origin, "source_type", "utm_source"), r.fields(id, "bcp_", "consent_sale_of_data", "consent_marketing", "buyer_ip"))

	late := &purchase.Basket.Extras
	late.Consent.Granted[commerce.Marketing] = true
	late.Signals = map[string]string{commerce.SignalBuyerIP: "203.0.113.7", commerce.SignalUserAgent: "Mozilla/5.0 (iPhone)"}
	late.Attribution = map[string]string{"campaign_source": "google", "utm_medium": "cpc", "campaign_name": "<i>Verão", "gclid": "a&b"}
	r.expect("<nil>", r.shop.MarkPaid(r.t.Context(), purchase))
	r.expect("[utm google cpc i Verão Mozilla/5.0 (iPhone)]", r.fields(id, origin, "source_type", "utm_source", "utm_medium", "utm_campaign", "user_agent"))
	r.expect("[no yes 203.0.113.7 campaign_name=%3Ci%3EVer%C3%A3o&campaign_source=google&gclid=a%26b&utm_medium=cpc]",
		r.fields(id, "bcp_", "consent_sale_of_data", "consent_marketing", "buyer_ip", "attribution"))
}

func TestWhatACPTellsReachesTheOrder(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	r.usePlugin(wootest.PixMethod)
	for want, fields := range map[string]map[string]string{
		"Na portaria  b já|Lima & Filhos|[PO 7]": {
			"order_notes": `"Na portaria\n<b>já"`, "company": `"<Lima & Filhos>"`, "purchase_order_number": `"PO<7"`,
		},
		"||[<nil>]": {"company": `{"name": "Lima"}`, "purchase_order_number": "7"},
	} {
		for _, inShop := range []bool{false, true} {
			basket := r.basket(r.Coffee, 1)
			basket.ShippingOption, basket.Extras.Fields = r.SEDEX, fields
			purchase := r.inShop(basket)
			purchase.Agent, purchase.Method.InShop = "acp:chatgpt", inShop
			id := must(r.shop.Place(t.Context(), purchase))(t).ID
			var o struct {
				Note     string            `json:"customer_note"`
				Billing  map[string]string `json:"billing"`
				Shipping map[string]string `json:"shipping"`
			}
			r.Call("GET", "orders/"+id+"?_fields=customer_note,billing,shipping", nil, &o)
			r.expect(want, fmt.Sprintf("%s|%s|%v", o.Note, o.Billing["company"], r.fields(id, "bcp_", "purchase_order")))
			r.expect("[referral chatgpt] [acp:chatgpt] []",
				r.fields(id, "_wc_order_attribution_", "source_type", "utm_source"), r.fields(id, "bcp_", "agent"), []string{o.Shipping["company"]})
		}
	}
}

func linkedCustomer(r *rig) {
	email := "cliente." + r.Email()
	account := r.Create("customers", object{"email": email, "password": r.Tag + r.Tag})
	for _, c := range []struct{ typed, proved, want string }{
		{email, strings.ToUpper(email), account},
		{email, "", "0"},
		{r.Email(), email, "0"},
		{"*" + r.Email(), "*" + r.Email(), "0"},
	} {
		basket := r.basket(r.Ebook, 1)
		basket.Buyer.Email, basket.Extras.Customer = c.typed, commerce.Customer{ID: "u-17", Email: c.proved}
		id := r.placed(basket).OrderID
		r.expect(c.typed+" "+c.want+" [u-17]", c.typed, r.Order(id).Customer, r.fields(id, "bcp_", "customer"))
	}
}

func invoices(r *rig) {
	key := func(digit string) string { return strings.Repeat(digit, 44) }
	r.config.InvoiceField = "_chave_nfe"
	purchase := r.restart().paid(r.basket(r.Ebook, 1))
	refused := object{"status": "reprovado", "chave_acesso": key("1")}
	approved := object{"status": "aprovado", "chave_acesso": key("3"), "url_danfe": "https://nfe.example/danfe", "url_xml": "javascript:alert(1)"}
	for _, c := range []struct {
		field string
		value any
		want  string
	}{
		{"nfe", []object{refused, {"status": "aprovado", "modelo": "nfse"}}, "  "},
		{"melhorenvio_invoice_v2", object{"key": key("1"), "number": 1}, "  "},
		{"melhorenvio_invoice_v2", object{"key": key("2"), "number": 2}, key("2") + "  "},
		{"nfe", []object{refused, approved}, key("3") + " https://nfe.example/danfe "},
		{"_chave_nfe", key("4"), key("4") + "  "},
	} {
		r.edit("orders/"+purchase.OrderID, object{"meta_data": []object{{"key": c.field, "value": c.value}}})
		invoice := r.read(purchase).Invoice
		r.expect(c.want, invoice.AccessKey, invoice.DANFEURL, invoice.XMLURL)
	}
}

func TestATaxIsNamedOnlyIfThatIsSure(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	r.Tax(false)
	basket := r.basket(r.Coffee, 1)
	r.quote(basket)
	for rates, want := range map[string]string{
		`"ISS (5%)"`: "iss municipal", `"Imposto"`: "other ", `"PIS/COFINS"`: "other ", `"ICMS"},{"name":"Outro"`: "other ",
	} {
		r.once("POST batch", rewrite(strings.NewReplacer(`"ICMS"`, rates).Replace))
		tax := r.quote(basket).Taxes[0]
		r.expect(fmt.Sprint(rates, " ", want, " R$ 6,78"), rates, tax.Type, tax.Authority, tax.Amount)
	}
}
