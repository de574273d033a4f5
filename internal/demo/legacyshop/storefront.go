package legacyshop

import (
	"bytes"
	_ "embed"
	"html/template"
	"net/http"
	"slices"
)

//go:embed storefront.html
var storefrontHTML string

var storefront = template.Must(template.New("storefront").Parse(storefrontHTML))

func (s *Shop) routeStorefront() {
	s.routes.HandleFunc("GET /{$}", s.showProducts)
	s.routes.HandleFunc("GET /produto/{codigo}", s.showProduct)
	for _, page := range []string{"privacidade", "termos", "trocas", "entrega"} {
		s.routes.HandleFunc("GET /"+page, func(w http.ResponseWriter, _ *http.Request) {
			render(w, http.StatusOK, page, shippingOptions)
		})
	}
}

func (s *Shop) showProducts(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	products := slices.DeleteFunc(slices.Clone(s.catalog), func(p product) bool { return !p.OnShow() })
	s.mu.Unlock()
	render(w, http.StatusOK, "produtos", products)
}

func (s *Shop) showProduct(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(listings, func(l listing) bool { return l.Code == r.PathValue("codigo") && l.Situation == active })
	if i < 0 {
		http.NotFound(w, r)
		return
	}
	s.mu.Lock()
	products := s.catalog.under(listings[i].Code)
	s.mu.Unlock()
	render(w, http.StatusOK, "produto", struct {
		listing
		Products []product
	}{listings[i], products})
}

func render(w http.ResponseWriter, status int, page string, data any) {
	var html bytes.Buffer
	if err := storefront.ExecuteTemplate(&html, page, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	// This fails only when the client has gone.
	_, _ = html.WriteTo(w)
}
