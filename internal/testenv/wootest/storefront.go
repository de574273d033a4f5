package wootest

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce/br"
)

// The ids are those of the shops that were recorded.
const cartPage, checkoutPage = "6", "7"

var pagePaths = map[string]string{cartPage: "cart/", checkoutPage: "checkout/"}

func (f *Fake) routePages() {
	f.route("GET /wp/v2/pages", func(r *request) reply {
		return ok(each(strings.Split(r.query.Get("include"), ","), func(id string) object {
			number, _ := strconv.Atoi(id)
			if f.PlainPermalinks {
				return object{"id": number, "link": f.Home + "/?page_id=" + id}
			}
			return object{"id": number, "link": f.Home + "/" + pagePaths[id]}
		}))
	})
}

// servePage has no content, only what an address does to the visitor's cart.
func (f *Fake) servePage(w http.ResponseWriter, r *request, path string) {
	s := f.sessionOf(r)
	if from := f.sessions[r.query.Get("session")]; from != nil && from != s && !f.old() {
		r.cart = f.newSession()
		r.cart.lines, r.cart.coupons = slices.Clone(from.lines), from.coupons
	}
	id, _ := strconv.Atoi(r.query.Get("add-to-cart"))
	chosen := func(name string) string {
		return r.query.Get("attribute_" + strings.ReplaceAll(br.Fold(name), " ", "-"))
	}
	if p := f.product(id); p != nil && p.Type == "grouped" {
		for _, member := range f.products {
			if quantity, _ := strconv.Atoi(r.query.Get("quantity[" + itoa(member.ID) + "]")); quantity > 0 {
				f.add(s, member.ID, quantity, func(string) string { return "" })
			}
		}
	} else if p != nil {
		quantity, _ := strconv.Atoi(cmp.Or(r.query.Get("quantity"), "1"))
		f.add(s, id, quantity, chosen)
	}
	f.setCookie(r)
	w.Header().Set("Content-Type", "text/html; charset=UTF-8")
	if pretty := pagePaths[r.query.Get("page_id")]; pretty != "" && !f.PlainPermalinks {
		r.query.Del("page_id")
		w.Header().Set("Location", f.Home+"/"+pretty+"?"+r.query.Encode())
		w.WriteHeader(http.StatusMovedPermanently)
	} else if path != "" && path != pagePaths[cartPage] && path != pagePaths[checkoutPage] {
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = io.WriteString(w, "<!DOCTYPE html><html><title>Loja Exemplo</title></html>")
}
