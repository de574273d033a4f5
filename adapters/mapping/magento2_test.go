package mapping_test

import (
	"strconv"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/adaptertest"
	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/magento2"
)

const (
	magentoCoffee = "cafe-500g"
	magentoShirt  = "camiseta::camiseta-m"
	magentoVase   = "vaso 1/2"
	magentoPAC    = "correios_pac"
)

func startMagento(t *testing.T, settings ...string) (platform, *magento2.Shop) {
	t.Helper()
	shop := magento2.Start(t)
	return newPlatform(t, mapping.Config{Preset: "magento2", URL: shop.URL, Settings: map[string]string{
		"consumer_key": magento2.ConsumerKey, "consumer_secret": magento2.ConsumerSecret,
		"access_token": magento2.AccessToken, "access_token_secret": magento2.AccessTokenSecret,
	}}, settings...), shop
}

func magentoBasket() commerce.Basket { return shippedBy(magentoPAC, units(2, magentoCoffee)) }

func TestMagentoKeepsTheContract(t *testing.T) {
	m, shop := startMagento(t)
	adaptertest.Run(t, adaptertest.Subject{
		New: m.newShop, Item: magentoCoffee, Variant: magentoShirt, Digital: "ebook", SoldOut: "esgotado",
		Drafts: []string{"rascunho", "brinde", "camiseta-m", "camiseta::camiseta-gg", "caneta", "cesta"},
		Coupon: "dez", Undeliverable: &inAcre, MayPay: true,
		Secrets: []string{magento2.ConsumerSecret, magento2.AccessToken, magento2.AccessTokenSecret},
		Orders:  func() (int, error) { return len(shop.Orders()), nil },
		Stock:   func() (int, error) { return shop.Stock(magentoCoffee), nil },
		Refunds: func(id string) (count int, _ error) {
			for _, order := range shop.Orders() {
				if strconv.Itoa(order.ID) == id {
					count = len(order.CreditMemos)
				}
			}
			return count, nil
		},
		Notes: func(id string) (notes []string, _ error) {
			for _, order := range shop.Orders() {
				for _, entry := range order.Comments {
					if strconv.Itoa(order.ID) == id && order.Status != "" {
						notes = append(notes, entry.Comment)
					}
				}
			}
			return notes, nil
		},
	})
}

func TestMagentoShowsWhatTheStorefrontDoes(t *testing.T) {
	m, _ := startMagento(t)
	found, _ := m.searchAll("cafe")
	equal(t, "found", found, []string{magentoCoffee})
	all, pages := m.searchAll()
	equal(t, "products and pages", []int{len(all), pages}, []int{31, 2})

	size := func(name, sku string, price commerce.Money, available bool) commerce.Variant {
		return commerce.Variant{
			ID: "camiseta::" + sku, SKU: sku, Title: "Camiseta " + name, Price: price, Available: available,
			Options: []commerce.Option{{Name: "Tamanho", Label: name}},
		}
	}
	const site, name = "https://loja.example.com.br/", "Camiseta de Algodão"
	equal(t, "the product of a variant", m.lookUp(magentoShirt), []commerce.Product{{
		ID: "camiseta", Handle: "camiseta-de-algodao", Title: name, Description: name + " & mais",
		URL: site + "camiseta-de-algodao.html", Categories: []string{"Mercearia"},
		Images:   []commerce.Image{{URL: site + "media/camiseta-de-algodao.jpg", Alt: name}, {URL: site + "media/camiseta-de-algodao-verso.jpg", Alt: name}},
		Variants: []commerce.Variant{size("P", "camiseta-p", 5990, true), size("M", "camiseta-m", 6490, true), size("G", "camiseta-g", 6490, false)},
	}})
	equal(t, "a special price", m.lookUp(magentoCoffee)[0].Variants,
		[]commerce.Variant{{ID: magentoCoffee, SKU: magentoCoffee, Price: 3990, ListPrice: 4490, Available: true}})
}

func TestMagentoDiagnosesItsSetUp(t *testing.T) {
	for cause, c := range map[string]struct {
		settings []string
		change   func(*magento2.Store)
	}{
		"rejects the credentials": {settings: []string{"access_token_secret", secret}},
		"store_view":              {settings: []string{"store_view", "varejo"}},
		"not BRL":                 {change: func(s *magento2.Store) { s.Currency = "USD" }},
		"step find_earlier":       {change: func(s *magento2.Store) { s.DeniesOrders = true }},
		"banktransfer or checkmo": {change: func(s *magento2.Store) { s.PaymentMethods = []string{"braintree"} }},
		"payment_method":          {settings: []string{"payment_method", "pix_manual"}},
		"agreement_ids":           {change: func(s *magento2.Store) { s.Terms = "2" }},
		"terms and conditions":    {change: func(s *magento2.Store) { s.Terms, s.Portuguese = "2", true }},
	} {
		t.Run(cause, func(t *testing.T) {
			m, shop := startMagento(t, c.settings...)
			if c.change != nil {
				shop.With(c.change)
			}
			purchase := purchaseOf(magentoBasket())
			var err error
			if purchase.Quote, err = m.Quote(t.Context(), purchase.Basket, purchase.State); err == nil {
				err = m.placing(purchase)
			}
			failsAs(t, err, commerce.Misconfigured, cause)
			equal(t, "orders", len(shop.Orders()), 0)
		})
	}
}

func TestMagentoTakesItsSettings(t *testing.T) {
	m, shop := startMagento(t, "store_view", "varejo", "payment_method", "pix_manual", "agreement_ids", "1, 2",
		"street_lines", "street,number,complement,district", "tax_id_format", "plain", "tax_id_attribute", "documento")
	shop.With(func(s *magento2.Store) {
		s.View, s.Terms, s.PaymentMethods = "varejo", "2", []string{"checkmo", "pix_manual"}
	})
	m.hold(magentoBasket())
	order := shop.Orders()[0]
	equal(t, "payment method", order.PaymentMethod, "pix_manual")
	for _, address := range []magento2.Address{order.Shipping, order.Billing} {
		equal(t, "street", address.Street, []string{"Av. Paulista", "1000", "", "Bela Vista"})
		equal(t, "CPF", []string{address.VatID, address.CustomAttributes[0].AttributeCode, address.CustomAttributes[0].Value},
			[]string{ana.TaxID, "documento", ana.TaxID})
	}
	equal(t, "e-mails the buyer", adapters.AbilitiesOf(m.Shop).EmailsBuyer, true)
}

func TestMagentoIsOverriddenAsItsManualShows(t *testing.T) {
	m, shop := startMagento(t)
	m.overridden(overrideIn(t, "magento2")).buy(magentoBasket())
	order := shop.Orders()[0]
	equal(t, "comments", order.Comments, []magento2.Comment{{Comment: "Separar hoje."}})
	equal(t, "invoices", len(order.Invoices), 1)
}
