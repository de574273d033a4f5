package wootest

import (
	"net/http"
	"slices"
	"strings"
)

type coupon struct {
	ID           int      `json:"id"`
	Code         string   `json:"code"`
	Percent      string   `json:"amount"`
	Expires      string   `json:"date_expires"`
	Minimum      string   `json:"minimum_amount"`
	Alone        bool     `json:"individual_use"`
	LimitPerUser *int     `json:"usage_limit_per_user"`
	UsedBy       []string `json:"-"`
}

type zone struct {
	id      int
	places  []string
	methods []method
}

type method struct {
	ID       int    `json:"-"`
	Kind     string `json:"method_id"`
	Settings struct {
		Title   string `json:"title"`
		Cost    string `json:"cost"`
		Minimum string `json:"min_amount"`
	} `json:"settings"`
}

func (m method) rateID() string { return m.Kind + ":" + itoa(m.ID) }

func (f *Fake) routeSettings() {
	f.route("GET /{$}", func(*request) reply { return ok(object{"home": f.Home}) })
	f.route("GET /wc/v3/system_status", func(*request) reply { return ok(object{"environment": object{"version": f.Version}}) })
	f.route("GET /wc/v3/settings/advanced", func(*request) reply {
		return ok([]object{{"id": "woocommerce_cart_page_id", "value": cartPage}, {"id": "woocommerce_checkout_page_id", "value": checkoutPage}})
	})
	f.route("/wc/v3/settings/{group}/{name}", func(r *request) reply {
		setting := struct {
			Value string `json:"value"`
		}{f.settings[r.PathValue("name")]}
		r.decode(&setting)
		f.settings[r.PathValue("name")] = setting.Value
		return ok(object{"value": setting.Value})
	})
	f.route("POST /wc/v3/taxes", func(r *request) reply {
		var tax struct {
			Rate string `json:"rate"`
		}
		r.decode(&tax)
		f.taxRate = hundredths(tax.Rate)
		return created(object{"id": f.newID()})
	})
	f.route("POST /wc/v3/coupons", func(r *request) reply {
		c := &coupon{ID: f.newID()}
		r.decode(c)
		c.Code = strings.ToLower(c.Code)
		f.coupons = append(f.coupons, c)
		return created(object{"id": c.ID})
	})
	f.route("GET /wc/v3/coupons", func(r *request) reply {
		if c := f.coupon(r.query.Get("code")); c != nil {
			return ok([]object{{"usage_limit_per_user": c.LimitPerUser, "used_by": c.UsedBy}})
		}
		return ok([]object{})
	})
	f.routeZones()
	for _, kind := range []string{"products", "products/categories", "coupons", "taxes", "shipping/zones"} {
		f.route("DELETE /wc/v3/"+kind+"/{id}", func(r *request) reply { return f.remove(kind, r.id("id")) })
	}
}

func (f *Fake) remove(kind string, id int) reply {
	switch kind {
	case "products":
		f.products = where(f.products, func(p *product) bool { return p.main().ID != id })
	case "coupons":
		f.coupons = where(f.coupons, func(c *coupon) bool { return c.ID != id })
	case "shipping/zones":
		f.zones = where(f.zones, func(z *zone) bool { return z.id != id })
	case "taxes":
		f.taxRate = 0
	default:
		f.categories = where(f.categories, func(c *category) bool { return c.ID != id })
	}
	return ok(object{"id": id})
}

func (f *Fake) coupon(code string) *coupon {
	return first(f.coupons, func(c *coupon) bool { return strings.EqualFold(c.Code, code) })
}

func (f *Fake) routeZones() {
	f.route("POST /wc/v3/shipping/zones", func(*request) reply {
		f.zones = append(f.zones, &zone{id: f.newID()})
		return created(object{"id": f.lastID})
	})
	f.route("POST /wc/v3/shipping/zones/{id}/{part}", func(r *request) reply {
		z := first(f.zones, func(z *zone) bool { return z.id == r.id("id") })
		if z == nil {
			return refusal(http.StatusNotFound, "woocommerce_rest_shipping_zone_invalid")
		}
		if r.PathValue("part") == "methods" {
			m := method{ID: f.newID()}
			r.decode(&m)
			z.methods = append(z.methods, m)
			return ok(object{"id": m.ID})
		}
		var locations []object
		r.decode(&locations)
		z.places = each(locations, func(l object) string { return l["code"].(string) })
		return ok(locations)
	})
}

// methodsTo knows places such as "BR:SP" and "01*".
func (f *Fake) methodsTo(address map[string]string) []method {
	covers := func(place string) bool {
		start, isPostcode := strings.CutSuffix(place, "*")
		return place == "BR:"+address["state"] || (isPostcode && strings.HasPrefix(address["postcode"], start))
	}
	if z := first(f.zones, func(z *zone) bool { return slices.ContainsFunc(z.places, covers) }); z != nil {
		return z.methods
	}
	return nil
}
