// Package hostpage is an assistant's web page that embeds the shop's checkout, and
// lists the messages that pass between the two.
package hostpage

import (
	_ "embed"
	"html/template"
	"net/http"
)

var (
	//go:embed page.html
	source string
	//go:embed assistant.js
	script string
	page   = template.Must(template.New("host").Parse(source))
)

// Checkout is what a host needs of a checkout response.
type Checkout struct {
	ContinueURL, Version string
	// Delegate lists what the response allows the host to take on.
	Delegate []string
}

// Page makes a checkout for each visit. With ?porta=nao it does without a port.
type Page struct {
	Create func() (Checkout, error)
	// PayPix plays the buyer's bank.
	PayPix func(code string) error
}

func (p Page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost {
		if err := p.PayPix(r.FormValue("codigo")); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
		}
		return
	}
	checkout, err := p.Create()
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = page.Execute(w, struct { // it fails only for a browser that has left
		Checkout
		Script template.JS
	}{checkout, template.JS(script)})
}
