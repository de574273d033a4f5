package wootest

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const statusDraft = "checkout-draft"

type order struct {
	ID          int               `json:"-"`
	Status      string            `json:"status"`
	Method      string            `json:"payment_method"`
	Transaction string            `json:"transaction_id"`
	Customer    int               `json:"customer_id"`
	Note        string            `json:"customer_note"`
	Billing     map[string]string `json:"billing"`
	Shipping    map[string]string `json:"shipping"`

	changedAt time.Time
	meta      []field
	lines     []cartLine
	coupons   []*coupon
	packages  int
	total     int
	// missing is a negative fee's tax, which the total lacks until it is added up again.
	missing       int
	paid, reduced bool
	couponsUsed   bool
	notes         []object
	refunds       []object
}

func (f *Fake) checkout(_ *request, s *session) reply {
	if defersDrafts(f.Version) && (s.draft == nil || s.draft.Status != statusDraft) {
		return ok(object{"order_id": 0, "status": statusDraft})
	}
	return f.draft(s)
}

// draft checks as little as the real one.
func (f *Fake) draft(s *session) reply {
	if len(s.lines) == 0 {
		return refusal(http.StatusBadRequest, "woocommerce_rest_cart_empty")
	}
	for _, line := range s.lines {
		if p := line.product; f.old() && !p.inStock() {
			return refusal(http.StatusForbidden, "woocommerce_product_out_of_stock")
		} else if f.old() && p.limited() && f.available(p, s.draft) < line.quantity {
			return refusal(http.StatusForbidden, "woocommerce_product_not_enough_stock")
		}
	}
	fresh := s.draft == nil || s.draft.Status != statusDraft
	if fresh {
		s.draft = &order{ID: f.newID(), Status: statusDraft, Method: "bacs"}
		f.orders = append(f.orders, s.draft)
	}
	o, cart := s.draft, f.cartOf(s)
	o.Billing, o.Shipping, o.coupons = maps.Clone(s.billing), maps.Clone(s.shipping), s.coupons
	o.lines = each(s.lines, func(line *cartLine) cartLine { return *line })
	o.total, _ = strconv.Atoi(cart["totals"].(object)["total_price"].(string))
	o.missing, o.changedAt = 0, time.Now()
	for _, fee := range cart["fees"].([]object) {
		if tax, _ := strconv.Atoi(fee["totals"].(object)["total_tax"].(string)); fresh && tax < 0 {
			o.missing += tax
		}
	}
	o.packages = len(cart["shipping_rates"].([]object))
	return ok(object{"order_id": o.ID, "status": o.Status})
}

// update takes any change of status, with no look at the stock.
func (f *Fake) update(o *order, r *request) {
	var more struct {
		Meta    []field  `json:"meta_data"`
		Fees    []object `json:"fee_lines"`
		Billing object   `json:"billing"`
	}
	from := o.Status
	o.changedAt = time.Now()
	r.decode(o)
	if r.decode(&more); more.Fees != nil || more.Billing != nil {
		o.missing = 0
	}
	for _, added := range more.Meta {
		o.meta = append(where(o.meta, func(old field) bool { return old.Key != added.Key }), added)
	}
	if o.Status != from {
		f.transition(o, from)
	}
	f.announce("order.updated", f.orderJSON(o))
}

func (f *Fake) transition(o *order, from string) {
	takes := slices.Contains([]string{"on-hold", "processing", "completed"}, o.Status)
	if (takes || o.Status == "cancelled" || o.Status == "pending") && takes != o.reduced {
		o.reduced = takes
		for _, line := range where(o.lines, func(l cartLine) bool { return l.product.Stock != nil }) {
			*line.product.Stock += map[bool]int{true: -line.quantity, false: line.quantity}[takes]
		}
	}
	if uses := o.Status != "cancelled"; uses != o.couponsUsed {
		o.couponsUsed = uses
		for _, c := range o.coupons {
			if i := slices.Index(c.UsedBy, o.Billing["email"]); uses {
				c.UsedBy = append(c.UsedBy, o.Billing["email"])
			} else if i >= 0 {
				c.UsedBy = slices.Delete(c.UsedBy, i, i+1)
			}
		}
	}
	o.paid = o.paid || o.Status == "processing" || o.Status == "completed"
	if takes && from == "pending" {
		f.mail = append(f.mail, Mail{To: "lojista@loja.example", Subject: "New order #" + itoa(o.ID)})
	}
	if takes && from != statusDraft {
		f.mail = append(f.mail, Mail{To: o.Billing["email"], Subject: "Your order is " + o.Status})
	}
}

func (f *Fake) orderJSON(o *order) object {
	address := func(kind string, fields map[string]string) object {
		shown := object{}
		for name, value := range fields {
			shown[name] = value
		}
		if !f.NoBrazilianMarket {
			shown["number"], shown["neighborhood"] = valueOf(o.meta, kind+"_number"), valueOf(o.meta, kind+"_neighborhood")
		}
		return shown
	}
	billing := address("_billing", o.Billing)
	for _, id := range []string{"cpf", "cnpj"} {
		if !f.NoBrazilianMarket {
			billing[id] = strings.NewReplacer(".", "", "-", "", "/", "").Replace(valueOf(o.meta, "_billing_"+id))
		}
	}
	var paidAt any
	if o.paid {
		paidAt = "2026-01-01T00:00:00"
	}
	return object{
		"id": o.ID, "number": itoa(o.ID), "status": o.Status, "currency": f.settings["woocommerce_currency"], "total": reais(o.total - o.missing),
		"date_paid_gmt": paidAt, "payment_method": o.Method, "customer_note": o.Note, "transaction_id": o.Transaction, "customer_id": o.Customer,
		"billing": billing, "shipping": address("_shipping", o.Shipping), "meta_data": o.meta, "shipping_lines": make([]object, o.packages),
		"refunds":          each(newestFirst(o.refunds), func(refund object) object { return object{"total": "-" + refund["amount"].(string)} }),
		"needs_processing": slices.ContainsFunc(o.lines, func(l cartLine) bool { return !l.product.Virtual || !l.product.Download }),
		"line_items": each(o.lines, func(l cartLine) object {
			item := object{"product_id": l.product.main().ID, "variation_id": 0, "quantity": l.quantity, "meta_data": []field{}}
			if l.product.parent != nil {
				item["variation_id"] = l.product.ID
			}
			if o.reduced && l.product.Stock != nil {
				item["meta_data"] = []field{{"_reduced_stock", itoa(l.quantity)}}
			}
			return item
		}),
	}
}
