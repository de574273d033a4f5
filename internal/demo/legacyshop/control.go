package legacyshop

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// control runs under the shop's lock. Unlike the API, it speaks English, counts
// in centavos and uses HTTP statuses.
type control func(id, body string) (status int, reply any)

func (s *Shop) routeControls() {
	s.routes.Handle("GET /control/orders", s.control(s.listOrders))
	s.routes.Handle("GET /control/emails", s.control(s.listEmails))
	s.routes.Handle("POST /control/orders/{id}", s.control(s.changeOrder))
	s.routes.Handle("POST /control/products/{id}", s.control(s.changeProduct))
	s.routes.Handle("POST /control/faults", s.control(s.armFault))
}

func (s *Shop) control(run control) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			writeJSON(w, http.StatusBadRequest, mistake("reading the body: %v", err))
			return
		}
		s.mu.Lock()
		status, reply := run(r.PathValue("id"), string(body))
		s.mu.Unlock()
		writeJSON(w, status, reply)
	}
}

func mistake(format string, args ...any) map[string]string {
	return map[string]string{"error": fmt.Sprintf(format, args...)}
}

// decodeStrictly refuses a misspelled field, which would let a test pass that
// had changed nothing.
func decodeStrictly(body string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(body))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

type orderSummary struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Total  int64  `json:"total"`
}

func (o *placedOrder) summary() orderSummary {
	return orderSummary{ID: o.ID, Status: o.Status, Total: o.Total}
}

func (s *Shop) listOrders(_, _ string) (int, any) {
	summaries := make([]orderSummary, len(s.orders))
	for i, order := range s.orders {
		summaries[i] = order.summary()
	}
	return http.StatusOK, summaries
}

// listEmails is the outbox, which goes nowhere: a confirmation of each order that
// was paid through the API or the storefront.
func (s *Shop) listEmails(_, _ string) (int, any) {
	emails := []map[string]string{}
	for _, order := range s.orders {
		if order.PaymentID != "" {
			emails = append(emails, map[string]string{"to": order.Buyer.Email, "subject": "Pedido " + order.ID + " confirmado"})
		}
	}
	return http.StatusOK, emails
}

// changeOrder lets the merchant go from any status to any other.
func (s *Shop) changeOrder(id, body string) (int, any) {
	order := s.orders.find(id)
	if order == nil {
		return http.StatusNotFound, mistake("there is no order %q", id)
	}
	var change struct {
		Status   string `json:"status"`
		Tracking string `json:"tracking"`
		NFeKey   string `json:"nfe_key"`
	}
	if err := decodeStrictly(body, &change); err != nil {
		return http.StatusBadRequest, mistake("%v", err)
	}
	if _, known := situations[change.Status]; !known {
		return http.StatusBadRequest, mistake("status must be one of %v", slices.Sorted(maps.Keys(situations)))
	}
	order.Status = change.Status
	order.Tracking = cmp.Or(change.Tracking, order.Tracking)
	order.NFeKey = cmp.Or(change.NFeKey, order.NFeKey)
	if change.Status == StatusCanceled {
		order.cancel(s.catalog)
	}
	s.notify(order.ID)
	return http.StatusOK, order.summary()
}

// changeProduct changes one product, or all the variants of a parent.
func (s *Shop) changeProduct(id, body string) (int, any) {
	var change struct {
		Price *int64 `json:"price,omitempty"`
		Stock *int64 `json:"stock,omitempty"`
	}
	if err := decodeStrictly(body, &change); err != nil {
		return http.StatusBadRequest, mistake("%v", err)
	}
	if outside(change.Price, maxPrice) || outside(change.Stock, maxUnits) {
		return http.StatusBadRequest, mistake("price must be from 0 to %d, and stock from 0 to %d", maxPrice, maxUnits)
	}
	found := false
	for i := range s.catalog {
		p := &s.catalog[i]
		if p.Code != id && p.Parent != id {
			continue
		}
		found = true
		if change.Price != nil {
			p.Price = centavos(*change.Price)
		}
		if change.Stock != nil {
			p.Stock, p.Unlimited = *change.Stock, false
		}
	}
	if !found {
		return http.StatusNotFound, mistake("there is no product %q", id)
	}
	return http.StatusOK, change
}

func outside(value *int64, limit int64) bool {
	return value != nil && (*value < 0 || *value > limit)
}

// armFault replaces the operation's fault. Zero times clears it, and then no
// mode is needed.
func (s *Shop) armFault(_, body string) (int, any) {
	armed := fault{Times: 1}
	switch err := decodeStrictly(body, &armed); {
	case err != nil:
		return http.StatusBadRequest, mistake("%v", err)
	case !slices.Contains(operations, armed.Operation):
		return http.StatusBadRequest, mistake("operation must be one of %v", operations)
	case armed.Times < 0:
		return http.StatusBadRequest, mistake("times must not be negative")
	case armed.Times > 0 && !slices.Contains(faultModes, armed.Mode):
		return http.StatusBadRequest, mistake("mode must be one of %v", faultModes)
	}
	s.faults[armed.Operation] = armed
	return http.StatusOK, armed
}
