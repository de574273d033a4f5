package wootest

import "strings"

func (f *Fake) routeCustomers() {
	f.route("POST /wc/v3/customers", func(r *request) reply {
		customer := object{"id": f.newID()}
		r.decode(&customer)
		f.customers = append(f.customers, customer)
		return created(customer)
	})
	f.route("GET /wc/v3/customers", func(r *request) reply {
		wanted, open := strings.CutPrefix(strings.ToLower(r.query.Get("email")), "*")
		return ok(where(f.customers, func(c object) bool {
			return c["email"] == wanted || (open && strings.HasSuffix(c["email"].(string), wanted))
		}))
	})
	f.route("DELETE /wc/v3/customers/{id}", func(r *request) reply {
		f.customers = where(f.customers, func(c object) bool { return c["id"] != r.id("id") })
		return ok(object{"id": r.id("id")})
	})
}
