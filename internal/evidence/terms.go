package evidence

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// terms is what a checkout has in common in BCP, UCP and ACP.
type terms struct {
	ID    string `json:"id"`
	Lines []struct {
		Item struct {
			ID string `json:"id"`
		} `json:"item"`
		Quantity int `json:"quantity"`
	} `json:"line_items"`
	Totals []total `json:"totals"`
}

type total struct {
	Type   string         `json:"type"`
	Amount commerce.Money `json:"amount"`
}

// matches reports whether a checkout's JSON is that of the order.
func (o Order) matches(checkout []byte) error {
	var shown terms
	if json.Unmarshal(checkout, &shown) != nil {
		return errors.New("the terms are not a checkout")
	}
	i := slices.IndexFunc(shown.Totals, func(t total) bool { return t.Type == "total" })
	if i < 0 {
		return errors.New("the terms have no total")
	}
	if err := o.is(shown.ID, shown.Totals[i].Amount); err != nil {
		return err
	}
	asked, sold := map[string]int{}, map[string]int{}
	for _, line := range shown.Lines {
		asked[line.Item.ID] += line.Quantity
	}
	for _, line := range o.Lines {
		sold[line.ID] += line.Quantity
	}
	// Money that bought nothing has no lines.
	if len(sold) > 0 && !maps.Equal(asked, sold) {
		return errors.New("the terms have other items or quantities than the order")
	}
	return nil
}

func (o Order) is(checkoutID string, total commerce.Money) error {
	switch {
	case checkoutID != o.CheckoutID:
		return fmt.Errorf("the terms are those of another checkout, %.80q", checkoutID)
	case total != o.Total:
		return fmt.Errorf("the terms come to %s, and the order to %s", total, o.Total)
	}
	return nil
}

func (o Order) items() (items []commerce.Item) {
	for _, line := range o.Lines {
		items = append(items, commerce.Item{ID: line.ID, Quantity: line.Quantity})
	}
	return items
}
