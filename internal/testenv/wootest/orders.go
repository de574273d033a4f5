package wootest

import (
	"encoding/json/jsontext"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const codeNoOrder = "woocommerce_rest_shop_order_invalid_id"

func (f *Fake) order(id int) *order {
	return first(f.orders, func(o *order) bool { return o.ID == id })
}

func (f *Fake) routeOrders() {
	route := func(method, rest string, handle func(*request, *order) reply) {
		f.route(method+" /wc/v3/orders/{id}"+rest, func(r *request) reply {
			if o := f.order(r.id("id")); o != nil {
				return handle(r, o)
			}
			return refusal(http.StatusNotFound, codeNoOrder)
		})
	}
	route("GET", "", func(_ *request, o *order) reply { return ok(f.orderJSON(o)) })
	for _, method := range []string{"POST", "PUT"} {
		route(method, "", func(r *request, o *order) reply {
			f.update(o, r)
			return ok(f.orderJSON(o))
		})
	}
	route("DELETE", "", func(r *request, o *order) reply {
		if o.Status = "trash"; r.query.Has("force") {
			f.orders = where(f.orders, func(other *order) bool { return other != o })
		}
		f.announce("order.deleted", object{"id": o.ID})
		return ok(object{"id": o.ID})
	})
	route("GET", "/notes", func(r *request, o *order) reply {
		return ok(where(newestFirst(o.notes), func(note object) bool {
			trashed := f.old() && o.Status == "trash"
			return !trashed && (r.query.Get("type") != "customer" || note["customer_note"] == true)
		}))
	})
	route("POST", "/notes", func(r *request, o *order) reply {
		note := object{"id": f.newID(), "customer_note": false}
		r.decode(&note)
		if o.notes = append(o.notes, note); note["customer_note"] == true {
			const action = "woocommerce_new_customer_note"
			f.announce("action."+action, object{"action": action, "arg": object{"order_id": o.ID, "customer_note": note["note"]}})
		}
		return created(note)
	})
	route("GET", "/refunds", func(r *request, o *order) reply { return ok(pageOf(r, newestFirst(o.refunds))) })
	route("POST", "/refunds", f.refund)
	f.route("POST /wc/v3/orders/batch", f.updateOrders)
	f.route("GET /wc/v3/orders", f.listOrders)
}

func (f *Fake) listOrders(r *request) reply {
	after, _ := time.Parse("2006-01-02T15:04:05", r.query.Get("modified_after"))
	found := where(newestFirst(f.orders), func(o *order) bool {
		listed := o.Status != statusDraft || !defersDrafts(f.Version)
		return listed && strings.Contains(o.Billing["email"], r.query.Get("search")) && r.lets("include", itoa(o.ID)) && o.changedAt.After(after)
	})
	offset, _ := strconv.Atoi(r.query.Get("offset"))
	return ok(each(pageOf(r, found[min(offset, len(found)):]), func(o *order) object {
		shown := f.orderJSON(o)
		shown["meta_data"] = where(o.meta, func(f field) bool { return r.lets("include_meta", f.Key) })
		return shown
	}))
}

// AgeOrders moves the last change of each order into the past.
func (f *Fake) AgeOrders(by time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, o := range f.orders {
		o.changedAt = o.changedAt.Add(-by)
	}
}

func (f *Fake) updateOrders(r *request) reply {
	var batch struct {
		Update []jsontext.Value `json:"update"`
	}
	r.decode(&batch)
	return ok(object{"update": each(batch.Update, func(body jsontext.Value) object {
		var named identified
		entry := &request{body: body}
		entry.decode(&named)
		o := f.order(named.ID)
		if o == nil {
			return object{"id": named.ID, "error": refusal(http.StatusBadRequest, codeNoOrder).body}
		}
		f.update(o, entry)
		return f.orderJSON(o)
	})})
}

func (f *Fake) refund(r *request, o *order) reply {
	refund := struct {
		Amount string `json:"amount"`
		Reason string `json:"reason"`
		Pay    bool   `json:"api_refund"`
	}{Pay: true}
	r.decode(&refund)
	left := o.total - hundredths(refund.Amount)
	for _, earlier := range o.refunds {
		left -= hundredths(earlier["amount"].(string))
	}
	if left < 0 || refund.Pay {
		return reply{http.StatusInternalServerError, object{"code": "woocommerce_rest_cannot_create_order_refund", "data": http.StatusInternalServerError}}
	}
	if left == 0 {
		o.Status = "refunded"
	}
	o.refunds = append(o.refunds, object{"id": f.newID(), "amount": refund.Amount, "reason": refund.Reason})
	f.announce("order.updated", f.orderJSON(o))
	return created(o.refunds[len(o.refunds)-1])
}
