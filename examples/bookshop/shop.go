package bookshop

import (
	"context"
	"fmt"
	"net/url"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

type shop struct{ api }

// The gateway looks for these at run time, so a misspelt method would only lose an ability.
var _ interface {
	adapters.Describer
	adapters.Placer
	adapters.Finder
	adapters.PaymentMarker
	adapters.Canceler
} = (*shop)(nil)

func (*shop) Traits() adapters.Traits {
	return adapters.Traits{NoShipping: true, NoCoupons: true, EmailsBuyer: true}
}

func (s *shop) Quote(ctx context.Context, basket commerce.Basket, _ adapters.State) (quote commerce.Quote, _ error) {
	query := url.Values{}
	for _, item := range basket.Items {
		query.Add("id", item.ID)
	}
	var books map[string]struct {
		Title string `json:"title"`
		Price string `json:"price"`
	}
	if err := s.get(ctx, "books", query, &books); err != nil {
		return quote, err
	}
	for _, item := range basket.Items {
		book, sold := books[item.ID]
		if !sold {
			quote.Problems = append(quote.Problems, commerce.Problem{
				Code: commerce.CodeItemUnavailable, Field: commerce.FieldItem, Key: item.ID, Message: "Este livro não está à venda.",
			})
			continue
		}
		price, err := commerce.ParseDecimal(book.Price)
		if err != nil {
			return quote, commerce.Fail(commerce.Misconfigured, fmt.Errorf("a book's price: %w", err))
		}
		subtotal := price * commerce.Money(item.Quantity)
		quote.Items = append(quote.Items, commerce.QuotedItem{ID: item.ID, Title: book.Title, Quantity: item.Quantity, UnitPrice: price, Subtotal: subtotal})
	}
	quote.Total = quote.Subtotal()
	return quote, nil
}

func (s *shop) Place(ctx context.Context, purchase adapters.Purchase) (commerce.ShopOrder, error) {
	copies := map[string]int{}
	for _, item := range purchase.Basket.Items {
		copies[item.ID] = item.Quantity
	}
	var placed order
	body := map[string]any{"reference": purchase.Reference, "email": purchase.Basket.Buyer.Email, "copies": copies}
	if err := s.post(ctx, "orders", body, &placed); err != nil {
		return commerce.ShopOrder{}, err
	}
	return placed.read()
}

func (s *shop) Find(ctx context.Context, purchase adapters.Purchase) (_ commerce.ShopOrder, found bool, err error) {
	var orders []order
	if err := s.get(ctx, "orders", url.Values{"reference": {purchase.Reference}}, &orders); err != nil || len(orders) == 0 {
		return commerce.ShopOrder{}, false, err
	}
	if len(orders) > 1 {
		return commerce.ShopOrder{}, false, commerce.Fail(commerce.UnknownOutcome, adapters.ErrPlacedTwice)
	}
	read, err := orders[0].read()
	return read, err == nil, err
}

func (s *shop) MarkPaid(ctx context.Context, purchase adapters.Purchase) error {
	return s.post(ctx, "status", map[string]string{"order": purchase.OrderID, "status": "pago"}, new(order))
}

func (s *shop) Cancel(ctx context.Context, purchase adapters.Purchase) error {
	return s.post(ctx, "status", map[string]string{"order": purchase.OrderID, "status": "cancelado"}, new(order))
}

type order struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Total  string `json:"total"`
}

var statuses = map[string]commerce.OrderStatus{"aberto": commerce.OrderHeld, "pago": commerce.OrderPaid, "cancelado": commerce.OrderCanceled}

// read fails with an unknown outcome, since the order exists whatever is wrong with it.
func (o order) read() (commerce.ShopOrder, error) {
	total, err := commerce.ParseDecimal(o.Total)
	if err != nil {
		return commerce.ShopOrder{}, commerce.Fail(commerce.UnknownOutcome, fmt.Errorf("an order's total: %w", err))
	}
	status, known := statuses[o.Status]
	if !known {
		return commerce.ShopOrder{}, commerce.Fail(commerce.UnknownOutcome, fmt.Errorf("an order has the status %q", o.Status))
	}
	return commerce.ShopOrder{ID: o.ID, Status: status, Total: total}, nil
}
