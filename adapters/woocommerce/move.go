package woocommerce

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

// update is a change to an order.
type update struct {
	ID                 int64        `json:"id,omitzero"`
	Status             string       `json:"status,omitempty"`
	PaymentMethod      string       `json:"payment_method,omitempty"`
	PaymentMethodTitle string       `json:"payment_method_title,omitempty"`
	TransactionID      string       `json:"transaction_id,omitempty"`
	Customer           int64        `json:"customer_id,omitzero"`
	Note               string       `json:"customer_note,omitempty"`
	Billing            *streetLines `json:"billing,omitzero"`
	Shipping           *streetLines `json:"shipping,omitzero"`
	// Fees, if not nil, make the shop add the order up again.
	Fees []struct{} `json:"fee_lines,omitzero"`
	Meta metadata   `json:"meta_data,omitempty"`
}

// MarkPaid implements [adapters.PaymentMarker]. It sets the status, because the
// API's set_paid does nothing to an order on hold.
func (s *Shop) MarkPaid(ctx context.Context, purchase adapters.Purchase) error {
	if purchase.Payment == nil {
		return misconfigured(errors.New("there is no payment to record"))
	}
	return s.moveHeld(ctx, purchase, commerce.OrderStatus.Paid, func(o order) update {
		paid := update{Status: statusProcessing, TransactionID: purchase.Payment.ID, Meta: extraFields(purchase)}
		if o.NeedsProcessing != nil && !*o.NeedsProcessing {
			paid.Status = statusCompleted // as after a payment in the storefront
		}
		return paid
	})
}

// Cancel implements [adapters.Canceler].
func (s *Shop) Cancel(ctx context.Context, purchase adapters.Purchase) error {
	return s.moveHeld(ctx, purchase, commerce.OrderStatus.Undone, func(order) update { return update{Status: statusCancelled} })
}

// moveHeld reads first: the shop would as readily revive a cancelled order, with
// no look at the stock, or cancel a paid one, which only a test may be.
func (s *Shop) moveHeld(ctx context.Context, purchase adapters.Purchase, done func(commerce.OrderStatus) bool, how func(order) update) error {
	o, err := s.ownOrder(ctx, purchase.OrderID, purchase)
	if err != nil || done(s.statusOf(o)) {
		return err
	}
	if status := s.statusOf(o); status != commerce.OrderHeld && (!purchase.Test || !status.Paid()) {
		return commerce.Fail(commerce.Refused, fmt.Errorf("order %d is %s", o.ID, o.Status))
	}
	if o, err = s.move(ctx, o, how(o)); err == nil && !done(s.statusOf(o)) {
		return commerce.Fail(commerce.UnknownOutcome, fmt.Errorf("order %s is %q after the change: a plugin may be in the way", purchase.OrderID, o.Status))
	}
	return err
}

func (s *Shop) move(ctx context.Context, o order, u update) (moved order, err error) {
	// POST does what PUT does here, and is not blocked by hosts' firewalls.
	c := change(http.MethodPost, orderRoute(idText(o.ID)), u)
	c.query = url.Values{"_fields": {orderFields}}
	err = s.api.do(ctx, c, &moved)
	return moved, err
}
