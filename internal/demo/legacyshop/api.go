package legacyshop

import (
	"crypto/subtle"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
)

// endpoint runs under the shop's lock and returns the body of a 200.
type endpoint func(r *http.Request, body []byte) any

func (s *Shop) routeAPI() {
	s.routes.Handle("GET /api/produtos", s.api(opCatalog, s.listProducts))
	s.routes.Handle("POST /api/orcamento", s.api(opQuote, s.quote))
	s.routes.Handle("POST /api/pedidos", s.api(opPlace, s.place))
	s.routes.Handle("GET /api/pedidos", s.api(opFind, s.find))
	s.routes.Handle("GET /api/pedidos/{numero}", s.api(opOrder, s.onOrder(readOrder)))
	s.routes.Handle("POST /api/pedidos/{numero}/pagar", s.api(opMarkPaid, s.onOrder(markPaid)))
	s.routes.Handle("POST /api/pedidos/{numero}/cancelar", s.api(opCancel, s.onOrder(s.cancel)))
}

func (s *Shop) api(op operation, run endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("X-Token")), []byte(s.token)) != 1 {
			writeJSON(w, http.StatusUnauthorized, refuse(errToken))
			return
		}
		// Until the body is read, net/http does not notice a client that leaves.
		body, err := io.ReadAll(r.Body)
		if err != nil {
			writeJSON(w, http.StatusOK, refuse(errMalformed))
			return
		}
		s.answer(w, r, s.nextFault(op), func() any {
			s.mu.Lock()
			defer s.mu.Unlock()
			return run(r, body)
		})
	}
}

func (s *Shop) quote(_ *http.Request, body []byte) any {
	var request struct {
		basket
		PostalCode string `json:"cep"`
		State      string `json:"uf"`
	}
	if json.Unmarshal(body, &request) != nil {
		return refuse(errMalformed)
	}
	priced, refused := s.catalog.price(request.basket, Address{PostalCode: request.PostalCode, State: request.State})
	if refused != nil {
		return refused
	}
	return priced
}

type orderReply struct {
	OK    bool      `json:"ok"`
	Order wireOrder `json:"pedido"`
}

func (s *Shop) place(_ *http.Request, body []byte) any {
	var request orderRequest
	if json.Unmarshal(body, &request) != nil {
		return refuse(errMalformed)
	}
	order, refused := s.takeOrder(request)
	if refused != nil {
		return refused
	}
	return orderReply{OK: true, Order: order.wire()}
}

func (s *Shop) find(r *http.Request, _ []byte) any {
	reference := r.URL.Query().Get("referencia")
	found := []wireOrder{}
	for _, order := range s.orders {
		if order.Reference == reference {
			found = append(found, order.wire())
		}
	}
	return struct {
		OK     bool        `json:"ok"`
		Orders []wireOrder `json:"pedidos"`
	}{true, found}
}

// onOrder makes an endpoint that acts on the order in the path and returns it.
func (s *Shop) onOrder(act func(order *placedOrder, body []byte) *refusal) endpoint {
	return func(r *http.Request, body []byte) any {
		order := s.orders.find(r.PathValue("numero"))
		if order == nil {
			return refuse(errNoSuchOrder)
		}
		if refused := act(order, body); refused != nil {
			return refused
		}
		return orderReply{OK: true, Order: order.wire()}
	}
}

func readOrder(*placedOrder, []byte) *refusal { return nil }

func markPaid(order *placedOrder, body []byte) *refusal {
	form, err := url.ParseQuery(string(body))
	if err != nil || !form.Has("transacao") || !form.Has("valor") {
		return refuse(errMalformed)
	}
	switch order.Status {
	case StatusHeld:
		order.Status, order.PaymentID, order.PaymentAmount = StatusPaid, form.Get("transacao"), form.Get("valor")
	case StatusCanceled:
		return refuse(errOrderCanceled)
	case StatusRefunded:
		// Only the payment that was refunded may be told again.
		if order.PaymentID != form.Get("transacao") {
			return refuse(errOrderCanceled)
		}
	}
	return nil
}

func (s *Shop) cancel(order *placedOrder, _ []byte) *refusal {
	switch order.Status {
	case StatusHeld:
		order.cancel(s.catalog)
	case StatusPaid, StatusShipped:
		return refuse(errOrderPaid)
	}
	return nil
}
