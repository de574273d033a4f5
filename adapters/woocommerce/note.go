package woocommerce

import (
	"context"
	"html"
	"net/http"
	"strings"

	"github.com/caddybcp/caddy-bcp/adapters"
)

// AddNote implements [adapters.NoteAdder]. The shop lists all of an order's notes at once.
func (s *Shop) AddNote(ctx context.Context, purchase adapters.Purchase, note adapters.Note) error {
	if _, err := s.ownOrder(ctx, purchase.OrderID, purchase); err != nil {
		return err
	}
	route := orderRoute(purchase.OrderID) + "/notes"
	var earlier []struct {
		Note string `json:"note"`
	}
	if err := s.api.do(ctx, get(route, "note"), &earlier); err != nil {
		return err
	}
	for _, added := range earlier {
		if strings.Contains(added.Note, note.ID) {
			return nil
		}
	}
	return s.api.do(ctx, change(http.MethodPost, route, struct {
		Markup      string `json:"note"`
		ForCustomer bool   `json:"customer_note"`
	}{Markup: html.EscapeString(note.Text)}), &identified{})
}
