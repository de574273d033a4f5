package legacyshop

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func (s *Shop) routeCheckout() {
	s.routes.HandleFunc("GET /carrinho", s.showCart)
	s.routes.HandleFunc("POST /carrinho", s.finishCart)
	s.routes.HandleFunc("GET /pedido/{chave}", s.showOrder)
	s.routes.HandleFunc("POST /pedido/{chave}", s.payOrder)
}

// cartOf reads the cart that a link or a form holds: itens=cafe-500g:2,ebook&cupom=DEZ.
func cartOf(form url.Values) basket {
	cart := basket{Coupons: form["cupom"], Shipping: form.Get("frete")}
	for entry := range strings.FieldsFuncSeq(form.Get("itens"), func(r rune) bool { return r == ',' }) {
		code, quantity, _ := strings.Cut(entry, ":")
		units, err := strconv.Atoi(quantity)
		if err != nil || units < 1 {
			units = 1
		}
		cart.Items = append(cart.Items, item{Code: code, Quantity: float64(units)})
	}
	return cart
}

func (s *Shop) showCart(w http.ResponseWriter, r *http.Request) {
	s.renderCart(w, http.StatusOK, r.URL.Query(), nil)
}

func (s *Shop) renderCart(w http.ResponseWriter, status int, form url.Values, refused *refusal) {
	s.mu.Lock()
	// Only a bad quantity is refused, and there is none.
	priced, _ := s.catalog.price(cartOf(form), Address{})
	s.mu.Unlock()
	priced.ShippingOptions = shippingOptions
	render(w, status, "carrinho", struct {
		quote
		Form    url.Values
		Refusal *refusal
	}{priced, form, refused})
}

// finishCart makes a held order, which carries the ref that the cart's link had.
func (s *Shop) finishCart(w http.ResponseWriter, r *http.Request) {
	if r.ParseForm() != nil {
		http.Error(w, messages[errMalformed], http.StatusBadRequest)
		return
	}
	form, key := r.PostForm, rand.Text()
	s.mu.Lock()
	order, refused := s.takeOrder(orderRequest{
		basket: cartOf(form), Reference: form.Get("ref"),
		Buyer:   Buyer{Name: form.Get("nome"), Email: form.Get("email")},
		Address: Address{Street: form.Get("endereco"), PostalCode: form.Get("cep")},
		adult:   form.Get("maior") != "", needsStreet: true,
	})
	if refused == nil {
		s.orderPages[key] = order
	}
	s.mu.Unlock()
	if refused != nil {
		s.renderCart(w, http.StatusUnprocessableEntity, form, refused)
		return
	}
	http.Redirect(w, r, "/pedido/"+key, http.StatusSeeOther)
}

func (s *Shop) showOrder(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if order := s.orderPages[r.PathValue("chave")]; order != nil {
		render(w, http.StatusOK, "pedido", order.wire())
	} else {
		http.NotFound(w, r)
	}
}

// payOrder stands for the shop's own way to pay, and takes no money.
func (s *Shop) payOrder(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	order := s.orderPages[r.PathValue("chave")]
	if order == nil {
		http.NotFound(w, r)
		return
	}
	if order.Status == StatusHeld {
		order.Status, order.PaymentID, order.PaymentAmount = StatusPaid, "LOJA"+order.ID, commerce.Money(order.Total).String()
		s.notify(order.ID)
	}
	http.Redirect(w, r, r.URL.Path, http.StatusSeeOther)
}
