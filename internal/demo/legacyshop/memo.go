package legacyshop

import (
	"net/url"
	"slices"
)

// addMemo leaves a recado, which only the back office shows.
func addMemo(order *placedOrder, body []byte) *refusal {
	form, _ := url.ParseQuery(string(body))
	if form.Get("texto") == "" {
		return refuse(errMalformed)
	}
	order.memos = append(order.memos, form.Get("texto"))
	return nil
}

// Memos returns an order's recados, oldest first.
func (s *Shop) Memos(orderID string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if order := s.orders.find(orderID); order != nil {
		return slices.Clone(order.memos)
	}
	return nil
}
