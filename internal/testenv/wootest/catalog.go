package wootest

import (
	"slices"
	"strings"
)

// routeCatalog serves the Store API's products. Hidden ones are among them.
func (f *Fake) routeCatalog() {
	f.route("GET /wc/store/v1/products", func(r *request) reply {
		listed := where(newestFirst(f.products), func(p *product) bool {
			ofKind := r.query.Has("sku") || r.query.Has("slug") || (p.parent != nil) == (r.query.Get("type") == "variation")
			return ofKind && p.Status == "publish" && r.lets("include", itoa(p.ID)) && r.lets("sku", p.SKU) && r.lets("slug", p.Slug)
		})
		return ok(each(pageOf(r, listed), f.shown))
	})
	f.route("GET /wc/store/v1/products/categories", func(*request) reply {
		return ok(each(f.categories, func(c *category) object { return object{"id": c.ID, "name": texturize(c.Name)} }))
	})
}

var texturize = strings.NewReplacer("&", "&amp;", "'", "&#8217;").Replace

func (f *Fake) money(amounts object) object {
	amounts["currency_code"], amounts["currency_minor_unit"] = f.settings["woocommerce_currency"], 2
	return amounts
}

func (f *Fake) shown(p *product) object {
	children := where(f.products, func(child *product) bool { return child.parent == p && child.Status == "publish" })
	shown := object{
		"id": p.ID, "parent": 0, "type": p.Type, "name": texturize(p.main().Name), "sku": p.SKU, "description": p.Description,
		"is_purchasable": p.purchasable(), "images": []object{},
	}
	if len(children) == 0 {
		shown["is_in_stock"] = p.inStock()
		shown["prices"] = f.money(object{
			"price": itoa(f.displayed(p.price(), "shop")), "regular_price": itoa(f.displayed(hundredths(p.Regular), "shop")),
		})
	}
	if p.parent != nil {
		shown["parent"] = p.parent.ID
		return shown
	}
	shown["slug"] = p.Slug
	shown["categories"] = each(where(f.categories, func(c *category) bool {
		return slices.ContainsFunc(p.Categories, func(own category) bool { return own.ID == c.ID })
	}), func(c *category) object { return object{"id": c.ID, "name": c.Name} })
	shown["attributes"] = each(p.Attributes, func(a attribute) object {
		return object{"name": a.Name, "terms": each(a.Options, func(option string) object { return object{"name": option, "slug": option} })}
	})
	shown["variations"] = each(children, func(child *product) object {
		return object{"id": child.ID, "attributes": each(p.Attributes, func(a attribute) object {
			if child.option(a.Name) == "" {
				return object{"name": a.Name, "value": nil}
			}
			return object{"name": a.Name, "value": child.option(a.Name)}
		})}
	})
	return shown
}
