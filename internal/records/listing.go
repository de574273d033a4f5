package records

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// mostRead bounds the cost of a filter that few purchases pass.
const mostRead = 5000

// The statuses that a listing can be narrowed to.
var (
	CheckoutStatuses = []string{"incomplete", "escalated", "ready", "completing", "completed", "canceled", "expired"}
	OrderStatuses    = []string{"paid", "shipped", "delivered", "canceled", "refunded"}
)

// Filter narrows a listing. Each member may be zero.
type Filter struct {
	Status string `json:"status,omitempty"`
	// Platform is part of an identity, or "anonymous".
	Platform string    `json:"platform,omitempty"`
	From     time.Time `json:"from,omitzero"`
	// To does not count.
	To    time.Time `json:"to,omitzero"`
	Limit int       `json:"limit,omitzero"`
}

// Purchase is a checkout in brief. It holds no buyer data.
type Purchase struct {
	ID        string         `json:"id"`
	CreatedAt time.Time      `json:"created_at"`
	Status    string         `json:"status"`
	Total     commerce.Money `json:"total"`
	Platform  string         `json:"platform"`
	Protocol  string         `json:"protocol"`
	Order     *Order         `json:"order,omitempty"`
	ErasedAt  time.Time      `json:"erased_at,omitzero"`
}

// Order is what a sale adds to a Purchase.
type Order struct {
	ID     string `json:"id"`
	Number string `json:"number"`
	// StartedAt is that of the attempt which was paid.
	StartedAt time.Time `json:"started_at"`
	Status    string    `json:"status"`
	// Returned has gone back to the buyer, or is on its way.
	Returned commerce.Money `json:"returned"`
	Test     bool           `json:"test,omitzero"`
}

// Listing is some purchases, newest first.
type Listing struct {
	Purchases []Purchase `json:"purchases"`
	// MoreBefore is zero if the listing is whole. Otherwise it is the To of one that goes
	// on from here, and may repeat what began in the same millisecond.
	MoreBefore time.Time `json:"more_before,omitzero"`
}

// Checkouts lists them by their creation.
func (s Shop) Checkouts(ctx context.Context, filter Filter) (Listing, error) {
	return s.list(ctx, filter, s.Store.CheckoutsBefore, CheckoutStatuses, func(p Purchase) string { return p.Status })
}

// Orders lists the sales.
func (s Shop) Orders(ctx context.Context, filter Filter) (Listing, error) {
	return s.list(ctx, filter, s.Store.SalesBefore, OrderStatuses, func(p Purchase) string { return p.Order.Status })
}

type pager func(ctx context.Context, place store.Place, since time.Time, most int) ([]store.Place, error)

func (s Shop) list(ctx context.Context, filter Filter, page pager, statuses []string, statusOf func(Purchase) string) (listing Listing, _ error) {
	limit, err := limitOf(filter.Limit)
	if err != nil {
		return listing, err
	}
	status := strings.Replace(strings.ToLower(strings.TrimSpace(filter.Status)), "cancelled", "canceled", 1)
	if status != "" && !slices.Contains(statuses, status) {
		return listing, mistakef("the status %q is not one of: %s", filter.Status, strings.Join(statuses, ", "))
	}
	platform := strings.ToLower(strings.TrimSpace(filter.Platform))
	// Another node's clock may be ahead.
	places, err := page(ctx, store.Place{At: cmp.Or(filter.To, s.Now().Add(time.Hour))}, filter.From, mostRead+1)
	if err != nil {
		return listing, err
	}
	for i, place := range places {
		if i == mostRead || len(listing.Purchases) == limit {
			listing.MoreBefore = place.At.Add(time.Millisecond)
			break
		}
		c, err := s.Store.Checkout(ctx, place.CheckoutID)
		if errors.Is(err, store.ErrNotFound) {
			continue // retention has just deleted it
		}
		if err != nil {
			return listing, err
		}
		if p := purchaseOf(c, s.Now()); (status == "" || statusOf(p) == status) && strings.Contains(strings.ToLower(p.Platform), platform) {
			listing.Purchases = append(listing.Purchases, p)
		}
	}
	return listing, nil
}

func purchaseOf(c *store.Checkout, now time.Time) Purchase {
	p := Purchase{
		ID: c.ID, CreatedAt: c.CreatedAt, Status: string(checkout.StatusOf(c, now)), Total: c.Quote.Total,
		Platform: cmp.Or(c.Owner, "anonymous"), Protocol: cmp.Or(c.Platform.Protocol, "bcp"), ErasedAt: c.ErasedAt,
	}
	if p.Status == string(commerce.Canceled) && !c.Canceled {
		p.Status = "expired"
	}
	if c.Order == nil {
		return p
	}
	a := c.Attempts[len(c.Attempts)-1]
	p.Order = &Order{
		ID: c.Order.ID, Number: c.Order.Label, StartedAt: a.StartedAt, Status: string(commerce.OrderPaid),
		Returned: a.Amount - checkout.LeftToRefund(a), Test: a.Test,
	}
	// A parcel can become known after the delivery, or after the refund.
	for _, status := range []commerce.OrderStatus{commerce.OrderShipped, commerce.OrderDelivered, commerce.OrderCanceled, commerce.OrderRefunded} {
		if c.PlacedOrder().Reached(status) {
			p.Order.Status = string(status)
		}
	}
	return p
}
