package wootest

import (
	"crypto/rand"
	"maps"
	"slices"
	"strings"
	"testing"
)

// Custom fields of a product that the fake heeds, as a real shop does only with a
// plugin made for it.
const (
	// FeeField adds a taxed fee of that many reais, which may be negative.
	FeeField = "test_fee"
	// PackageField puts the product in a package of its own, which cannot go by
	// the rate of that title.
	PackageField = "test_package"
)

// Store is what [Merchant.Seed] has put into a shop. Its members are ids.
type Store struct {
	*Merchant
	// Tag is a word in every name and in the buyer's e-mail address, and nowhere else.
	Tag string
	// Coffee costs 39,90 and is in the category Despensa.
	Coffee string
	// Shirt has the variations Small and Medium, at 59,90 and 64,90. Each has 500 units, like Coffee.
	Shirt, Small, Medium string
	// Ebook is a download at 19,99.
	Ebook string
	// Coupon is a code for 10% off.
	Coupon string
	// PAC and SEDEX are rates to São Paulo, at 15,00 and 30,00. Nothing goes to Acre.
	PAC, SEDEX string
}

// Seed fills a shop with what tests need, turns its taxes off, and undoes all of
// that when the test ends. The orders of [Store.Email] are deleted too.
func (m *Merchant) Seed() *Store {
	m.t.Helper()
	s := &Store{Merchant: m, Tag: "zq" + strings.Map(func(r rune) rune { return 'a' + r%18 }, rand.Text()[:10])}
	m.Set("general/woocommerce_calc_taxes", "no")
	var category identified
	m.Call("POST", "products/categories?_fields=id", object{"name": "Despensa " + s.Tag}, &category)
	m.removeLater("products/categories/" + itoa(category.ID))
	s.Coffee = s.Product("Café Torrado 500g", object{
		"regular_price": "39.90", "stock_quantity": 500, "sku": s.Tag + "-CAFE", "categories": []identified{category},
		"description": "<p>Grãos <strong>arábica</strong> do Sul de Minas.</p>",
	})
	s.Shirt = s.Product("Camiseta Básica", object{"type": "variable", "attributes": []object{Attribute("Tamanho", "P", "M")}})
	s.Small = s.Variation(s.Shirt, "59.90", object{"name": "Tamanho", "option": "P"})
	s.Medium = s.Variation(s.Shirt, "64.90", object{"name": "Tamanho", "option": "M"})
	s.Ebook = s.Product("Receitas & Dicas", object{"regular_price": "24.99", "sale_price": "19.99", "virtual": true, "downloadable": true})
	s.Coupon = s.NewCoupon("DEZ", nil)
	rates := s.Zone("SP", Rate("flat_rate", object{"title": "PAC", "cost": "15"}), Rate("flat_rate", object{"title": "SEDEX", "cost": "30"}))
	s.PAC, s.SEDEX = rates[0], rates[1]
	s.Zone("AC")
	if m.Fake == nil {
		m.t.Cleanup(s.deleteOrders)
	}
	return s
}

// Email is the buyer's address.
func (s *Store) Email() string { return "ana@" + s.Tag + ".example" }

// Product makes one with the given members of the REST API's.
func (s *Store) Product(name string, members map[string]any) string {
	s.t.Helper()
	product := object{"name": name + " " + s.Tag, "slug": s.Tag + "-" + strings.ToLower(rand.Text()[:6])}
	maps.Copy(product, members)
	_, product["manage_stock"] = product["stock_quantity"]
	return s.Create("products", product)
}

// Attribute is one that a variable product's variations differ in.
func Attribute(name string, options ...string) map[string]any {
	return object{"name": name, "options": options, "variation": true}
}

// Variation makes one with 500 units. An attribute that is not given is left to the buyer.
func (s *Store) Variation(parent, price string, attributes ...map[string]any) string {
	s.t.Helper()
	return s.add("products/"+parent+"/variations", object{"regular_price": price, "manage_stock": true, "stock_quantity": 500, "attributes": attributes})
}

// NewCoupon makes one for 10% off, and returns its code.
func (s *Store) NewCoupon(name string, members map[string]any) string {
	s.t.Helper()
	coupon := object{"code": name + s.Tag, "discount_type": "percent", "amount": "10"}
	maps.Copy(coupon, members)
	s.Create("coupons", coupon)
	return name + s.Tag
}

// Rate is a shipping method with its settings.
func Rate(kind string, settings map[string]any) map[string]any {
	return object{"method_id": kind, "settings": settings}
}

// Zone makes one for a state, before the shop's own, and returns its rates' ids.
func (s *Store) Zone(state string, rates ...map[string]any) (ids []string) {
	s.t.Helper()
	route := "shipping/zones/" + s.Create("shipping/zones", object{"name": state + " " + s.Tag, "order": -1})
	s.Call("POST", route+"/locations", []object{{"code": "BR:" + state, "type": "state"}}, nil)
	for _, rate := range rates {
		ids = append(ids, rate["method_id"].(string)+":"+s.add(route+"/methods", rate))
	}
	return ids
}

// Tax turns on a tax of 17%, also on shipping, until the test ends. Inside the
// prices or not, the storefront shows them as they were typed.
func (s *Store) Tax(inside bool) {
	s.t.Helper()
	s.Set("general/woocommerce_calc_taxes", "yes")
	s.Create("taxes", object{"country": "BR", "rate": "17", "name": "ICMS", "shipping": true})
	included, display := "no", "excl"
	if inside {
		included, display = "yes", "incl"
	}
	s.Set("tax/woocommerce_prices_include_tax", included)
	s.Set("tax/woocommerce_tax_display_cart", display)
	s.Set("tax/woocommerce_tax_display_shop", display)
}

// For returns the same store, whose failures end another test, and whose changes end with it.
func (s *Store) For(t testing.TB) *Store {
	other := *s
	other.Merchant = s.Merchant.For(t)
	return &other
}

// Stock is the number of units of a product, or of one of Shirt's variations.
func (s *Store) Stock(id string) int {
	s.t.Helper()
	var product struct {
		Units int `json:"stock_quantity"`
	}
	if id == s.Small || id == s.Medium {
		id = s.Shirt + "/variations/" + id
	}
	s.Call("GET", "products/"+id+"?_fields=stock_quantity", nil, &product)
	return product.Units
}

// Order is an order as the back office has it.
type Order struct {
	ID          int               `json:"id"`
	Status      string            `json:"status"`
	Total       string            `json:"total"`
	Method      string            `json:"payment_method"`
	Transaction string            `json:"transaction_id"`
	Customer    int               `json:"customer_id"`
	Billing     map[string]string `json:"billing"`
	Shipping    map[string]string `json:"shipping"`
}

// Order reads one.
func (s *Store) Order(id string) (order Order) {
	s.t.Helper()
	s.Call("GET", "orders/"+id+"?_fields=id,status,total,payment_method,transaction_id,customer_id,billing,shipping", nil, &order)
	return order
}

// Field reads one of an order's custom fields, if it is text.
func (s *Store) Field(order, name string) string {
	s.t.Helper()
	var o struct {
		Meta []field `json:"meta_data"`
	}
	s.Call("GET", "orders/"+order+"?_fields=meta_data", nil, &o)
	return valueOf(o.Meta, name)
}

// Orders has the id, status and total of the buyer's, newest first, without drafts.
func (s *Store) Orders() []Order {
	s.t.Helper()
	return where(s.ordersAndDrafts(), func(o Order) bool { return o.Status != statusDraft })
}

func (s *Store) ordersAndDrafts() (all []Order) {
	s.t.Helper()
	for page := 1; len(all) == (page-1)*100; page++ {
		var some []Order
		s.Call("GET", "orders?_fields=id,status,total&orderby=id&per_page=100&search="+s.Tag+"&page="+itoa(page), nil, &some)
		all = append(all, some...)
	}
	return all
}

func (s *Store) deleteOrders() {
	for some := range slices.Chunk(s.ordersAndDrafts(), 20) {
		s.Call("POST", "orders/batch", object{"delete": each(some, func(o Order) int { return o.ID })}, nil)
	}
}
