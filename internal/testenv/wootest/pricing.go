package wootest

import (
	"cmp"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce/br"
)

// taxed is an amount in centavos and the tax on it.
type taxed struct{ net, tax int }

func (t *taxed) add(other taxed) { t.net, t.tax = t.net+other.net, t.tax+other.tax }

func (f *Fake) rate() int {
	if f.settings["woocommerce_calc_taxes"] != "yes" {
		return 0
	}
	return f.taxRate
}

func (f *Fake) onTop(net int) taxed {
	if net < 0 {
		return taxed{net, -f.onTop(-net).tax}
	}
	return taxed{net, (net*f.rate() + 5000) / 10000}
}

// split takes apart a price as the merchant typed it.
func (f *Fake) split(price int) taxed {
	if f.settings["woocommerce_prices_include_tax"] != "yes" {
		return f.onTop(price)
	}
	whole := 10000 + f.rate()
	net := (2*price*10000 + whole) / (2 * whole)
	return taxed{net, price - net}
}

func (f *Fake) displayed(price int, place string) int {
	parts := f.split(price)
	if f.settings["woocommerce_tax_display_"+place] == "incl" {
		return parts.net + parts.tax
	}
	return parts.net
}

// discounts has what a coupon takes off each line. The centavos that rounding
// down leaves over go to the dearest lines.
func (f *Fake) discounts(s *session, c *coupon) map[*cartLine]int {
	off, left := map[*cartLine]int{}, (s.entered()*hundredths(c.Percent)+5000)/10000
	lines := slices.Clone(s.lines)
	worth := func(line *cartLine) int {
		if f.old() {
			return line.product.price() * line.quantity
		}
		return line.product.price()
	}
	slices.SortStableFunc(lines, func(a, b *cartLine) int { return cmp.Compare(worth(b), worth(a)) })
	for _, line := range lines {
		off[line] = line.product.price() * line.quantity * hundredths(c.Percent) / 10000
		left -= off[line]
	}
	for _, line := range lines {
		share := min(left, line.quantity)
		off[line], left = off[line]+share, left-share
	}
	return off
}

func (f *Fake) cartOf(s *session) object {
	var total taxed
	off := map[*cartLine]int{}
	coupons := each(s.coupons, func(c *coupon) object {
		whole := 0
		for line, amount := range f.discounts(s, c) {
			off[line] += amount
			whole += amount
		}
		sum := f.split(whole)
		return object{"code": c.Code, "totals": object{"total_discount": itoa(sum.net), "total_discount_tax": itoa(sum.tax)}}
	})
	fees, problems := []object{}, []object{}
	items := each(s.lines, func(line *cartLine) object {
		p := line.product
		before, after := f.split(p.price()*line.quantity), f.split(p.price()*line.quantity-off[line])
		total.add(after)
		if fee := f.onTop(hundredths(valueOf(p.main().Meta, FeeField))); fee.net != 0 {
			total.add(fee)
			name := map[bool]string{true: "Embalagem &#038; manuseio", false: "Desconto da casa"}[fee.net > 0]
			fees = append(fees, object{"name": name, "totals": object{"total": itoa(fee.net), "total_tax": itoa(fee.tax)}})
		}
		if !p.inStock() {
			problems = append(problems, object{"code": "woocommerce_rest_product_out_of_stock"})
		}
		item := f.cartItem(s, line)
		item["totals"] = object{
			"line_subtotal": itoa(before.net), "line_subtotal_tax": itoa(before.tax), "line_total": itoa(after.net), "line_total_tax": itoa(after.tax),
		}
		return item
	})
	packages, freight := f.packagesOf(s)
	total.add(freight)
	totals := f.money(object{
		"total_shipping": itoa(freight.net), "total_shipping_tax": itoa(freight.tax), "total_tax": itoa(total.tax), "total_price": itoa(total.net + total.tax),
	})
	if len(packages) == 0 && (!f.old() || len(s.lines) == 0) {
		totals["total_shipping"], totals["total_shipping_tax"] = nil, nil
	}
	if total.tax != 0 {
		totals["tax_lines"] = []object{{"name": "ICMS"}}
	}
	return object{
		"items": items, "coupons": coupons, "fees": fees, "totals": totals, "errors": problems, "billing_address": object{"email": texturize(s.billing["email"])},
		"needs_shipping": len(packages) > 0, "shipping_rates": packages, "shipping_address": object{"postcode": br.FormatCEP(s.shipping["postcode"])},
	}
}

func (f *Fake) cartItem(s *session, line *cartLine) object {
	p, most := line.product, 9999
	if p.Individual {
		most = 1
	} else if p.limited() {
		most = min(most, max(f.available(p, s.draft), 1))
	}
	variation := []object{}
	for i, option := range line.options {
		variation = append(variation, object{"attribute": p.main().Attributes[i].Name, "value": option})
	}
	slices.SortFunc(variation, func(a, b object) int { return cmp.Compare(a["attribute"].(string), b["attribute"].(string)) })
	return object{
		"id": p.ID, "quantity": line.quantity, "quantity_limits": object{"maximum": most}, "name": texturize(p.main().Name), "variation": variation,
		"catalog_visibility": p.main().Visibility, "prices": object{"price": itoa(f.displayed(p.price(), "cart"))},
	}
}

// packagesOf selects the first rate of a package for which no other was chosen.
func (f *Fake) packagesOf(s *session) (packages []object, freight taxed) {
	var kinds []string
	for _, line := range s.lines {
		if kind := valueOf(line.product.main().Meta, PackageField); !line.product.Virtual && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	for id, kind := range kinds {
		methods := where(f.methodsTo(s.shipping), func(m method) bool {
			return m.Settings.Title != kind && s.entered() >= hundredths(m.Settings.Minimum)
		})
		wanted := cmp.Or(s.chosen[itoa(id)], s.chosen[""])
		selected := max(slices.IndexFunc(methods, func(m method) bool { return m.rateID() == wanted }), 0)
		packages = append(packages, object{"package_id": id, "shipping_rates": each(methods, func(m method) object {
			price := f.onTop(hundredths(m.Settings.Cost))
			if m == methods[selected] {
				freight.add(price)
			}
			return object{
				"rate_id": m.rateID(), "name": m.Settings.Title, "method_id": m.Kind, "price": itoa(price.net), "taxes": itoa(price.tax), "selected": m == methods[selected],
			}
		})})
	}
	return packages, freight
}
