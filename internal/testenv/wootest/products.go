package wootest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce/br"
)

// product is also a variation.
type product struct {
	ID          int         `json:"-"`
	Type        string      `json:"type"`
	Name        string      `json:"name"`
	Slug        string      `json:"slug"`
	SKU         string      `json:"sku"`
	Status      string      `json:"status"`
	Visibility  string      `json:"catalog_visibility"`
	Password    string      `json:"post_password"`
	Description string      `json:"description"`
	Regular     string      `json:"regular_price"`
	Sale        string      `json:"sale_price"`
	Virtual     bool        `json:"virtual"`
	Download    bool        `json:"downloadable"`
	Stock       *int        `json:"stock_quantity"`
	Backorders  string      `json:"backorders"`
	Individual  bool        `json:"sold_individually"`
	Categories  []category  `json:"categories"`
	Attributes  []attribute `json:"attributes"`
	Meta        []field     `json:"meta_data"`

	parent *product
}

type category struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

// attribute has Options in a product, and an Option in a variation.
type attribute struct {
	Name    string   `json:"name"`
	Options []string `json:"options"`
	Option  string   `json:"option"`
}

func (p *product) main() *product { return cmp.Or(p.parent, p) }

func (p *product) price() int { return hundredths(cmp.Or(p.Sale, p.Regular)) }

func (p *product) limited() bool { return p.Stock != nil && p.Backorders != "yes" }

func (p *product) inStock() bool { return !p.limited() || *p.Stock > 0 }

func (p *product) purchasable() bool {
	return p.Status == "publish" && p.main().Status == "publish" && (p.Regular != "" || p.Type == "variable")
}

func (p *product) option(name string) string {
	for _, a := range p.Attributes {
		if a.Name == name {
			return a.Option
		}
	}
	return ""
}

func (f *Fake) product(id int) *product {
	return first(f.products, func(p *product) bool { return p.ID == id })
}

func (f *Fake) routeProducts() {
	create := func(r *request) reply {
		p := &product{ID: f.newID(), Type: "simple", Status: "publish", Visibility: "visible", parent: f.product(r.id("parent"))}
		if r.decode(p); p.parent != nil {
			// One that counts no stock of its own draws on its parent's.
			p.Type, p.Stock = "variation", cmp.Or(p.Stock, p.parent.Stock)
		}
		f.products = append(f.products, p)
		return created(p.listing())
	}
	readOrUpdate := func(r *request) reply {
		p := f.product(r.id("id"))
		if p == nil {
			return refusal(http.StatusNotFound, "woocommerce_rest_product_invalid_id")
		}
		r.decode(p)
		return ok(p.listing())
	}
	list := func(r *request) reply {
		listed := where(newestFirst(f.products), func(p *product) bool {
			return p.parent == f.product(r.id("parent")) && r.lets("include", itoa(p.ID)) && r.lets("status", p.Status) && r.lets("type", p.Type) &&
				p.matches(r.query.Get("search")) &&
				(!r.query.Has("category") || slices.ContainsFunc(p.Categories, func(c category) bool { return r.lets("category", itoa(c.ID)) }))
		})
		return ok(each(pageOf(r, listed), (*product).listing))
	}
	for _, route := range []string{"/wc/v3/products", "/wc/v3/products/{parent}/variations"} {
		f.route("POST "+route, create)
		f.route("GET "+route, list)
		f.route("GET "+route+"/{id}", readOrUpdate)
		f.route("POST "+route+"/{id}", readOrUpdate)
	}
	f.route("POST /wc/v3/products/categories", func(r *request) reply {
		c := &category{ID: f.newID()}
		r.decode(c)
		f.categories = append(f.categories, c)
		return created(object{"id": c.ID})
	})
}

func (p *product) listing() object {
	return object{
		"id": p.ID, "status": p.Status, "catalog_visibility": p.Visibility, "post_password": p.Password,
		"stock_quantity": p.Stock, "backorders_allowed": p.Backorders == "yes",
	}
}

func (p *product) matches(search string) bool {
	text := br.Fold(p.Name + " " + p.Description)
	for word := range strings.FieldsSeq(br.Fold(search)) {
		if word, excluded := strings.CutPrefix(word, "-"); strings.Contains(text, word) == excluded {
			return false
		}
	}
	return true
}
