package wootest

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"time"
)

func (f *Fake) routeCart() {
	f.route("POST /wc/store/v1/batch", f.batch)
	f.cartRoute("GET /wc/store/v1/cart", func(_ *request, s *session) reply { return ok(f.cartOf(s)) })
	f.cartRoute("POST /wc/store/v1/cart/add-item", f.addItem)
	f.cartRoute("POST /wc/store/v1/cart/update-customer", f.updateCustomer)
	f.cartRoute("POST /wc/store/v1/cart/apply-coupon", f.applyCoupon)
	f.cartRoute("GET /wc/store/v1/checkout", f.checkout)
	f.cartRoute("POST /wc/store/v1/cart/select-shipping-rate", func(r *request, s *session) reply {
		var pick struct {
			Package any    `json:"package_id"`
			Rate    string `json:"rate_id"`
		}
		r.decode(&pick)
		name, _ := pick.Package.(string)
		s.chosen[name] = pick.Rate
		return ok(f.cartOf(s))
	})
}

func (f *Fake) addItem(r *request, s *session) reply {
	var item struct {
		ID        int `json:"id"`
		Quantity  int `json:"quantity"`
		Variation []struct {
			Attribute string `json:"attribute"`
			Value     string `json:"value"`
		} `json:"variation"`
	}
	r.decode(&item)
	code := f.add(s, item.ID, item.Quantity, func(name string) string {
		for _, choice := range item.Variation {
			if choice.Attribute == name {
				return choice.Value
			}
		}
		return ""
	})
	if code != "" {
		return refusal(http.StatusBadRequest, "woocommerce_rest_"+code)
	}
	return created(f.cartOf(s))
}

// add returns the end of an error's code, if there is one.
func (f *Fake) add(s *session, id, quantity int, chosen func(attribute string) string) string {
	p := f.product(id)
	switch {
	case p == nil:
		return "cart_invalid_product"
	case p.Type == "variable" && defersDrafts(f.Version):
		return "missing_attributes"
	case p.Type == "variable":
		return "variation_id_from_variation_data"
	}
	line := &cartLine{product: p, quantity: quantity}
	for _, a := range p.main().Attributes {
		fixed, option := p.option(a.Name), chosen(a.Name)
		switch {
		case option == "" && fixed == "":
			return "missing_variation_data"
		case option == "":
			option = fixed
		case option != fixed && (fixed != "" || !slices.Contains(a.Options, option)):
			return "invalid_variation_data"
		}
		line.options = append(line.options, option)
	}
	inCart := 0
	for _, other := range where(s.lines, func(l *cartLine) bool { return l.product == p }) {
		inCart += other.quantity
	}
	switch {
	case !p.purchasable():
		return "product_not_purchasable"
	case !p.inStock():
		return "product_out_of_stock"
	case p.limited() && f.available(p, s.draft) < inCart+quantity:
		return "product_partially_out_of_stock"
	case p.Password != "":
		return "add_to_cart_error"
	case p.Individual:
		line.quantity = 1
	}
	if same := first(s.lines, func(l *cartLine) bool { return l.product == p && slices.Equal(l.options, line.options) }); same != nil {
		same.quantity += quantity
	} else {
		s.lines = append(s.lines, line)
	}
	return ""
}

// available leaves out what the old release reserves for other drafts.
func (f *Fake) available(p *product, own *order) int {
	units := *p.Stock
	for _, o := range f.orders {
		for _, line := range o.lines {
			if f.old() && o != own && line.product.Stock == p.Stock && (o.Status == statusDraft || o.Status == "pending") {
				units -= line.quantity
			}
		}
	}
	return units
}

var (
	postcode = regexp.MustCompile(`^(\d{5}-?\d{3})?$`)
	email    = regexp.MustCompile(`^[^@]+@[^@]+\.[^@]+$`)
	notASCII = regexp.MustCompile(`[^[:ascii:]]`)
)

func (f *Fake) updateCustomer(r *request, s *session) reply {
	var customer struct {
		Billing  map[string]string `json:"billing_address"`
		Shipping map[string]string `json:"shipping_address"`
	}
	r.decode(&customer)
	if !postcode.MatchString(customer.Shipping["postcode"]) {
		return refusal(http.StatusBadRequest, "rest_invalid_param")
	}
	maps.Copy(s.billing, customer.Billing)
	s.billing["email"] = email.FindString(notASCII.ReplaceAllString(s.billing["email"], ""))
	maps.Copy(s.shipping, customer.Shipping)
	return ok(f.cartOf(s))
}

func (f *Fake) applyCoupon(r *request, s *session) reply {
	var typed struct {
		Code string `json:"code"`
	}
	r.decode(&typed)
	c, refused := f.coupon(typed.Code), refusal(http.StatusBadRequest, "woocommerce_rest_cart_coupon_error")
	switch {
	case c == nil || slices.Contains(s.coupons, c) || s.entered() < hundredths(c.Minimum):
		return refused
	case c.Expires != "" && c.Expires < time.Now().Format(time.DateOnly):
		refused.body.(object)["message"] = "The coupon has expired."
		return refused
	case slices.ContainsFunc(s.coupons, func(other *coupon) bool { return other.Alone }):
		return refused
	case c.Alone:
		s.coupons = nil
	}
	s.coupons = append(s.coupons, c)
	return ok(f.cartOf(s))
}

// entered adds up the prices as the merchant typed them.
func (s *session) entered() (sum int) {
	for _, line := range s.lines {
		sum += line.product.price() * line.quantity
	}
	return sum
}
