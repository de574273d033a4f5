package console

import (
	"cmp"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// order has what a merchant needs to find it in the shop, where its buyer is.
type order struct {
	store.Takings
	Label, At string
	// Item is the first, and MoreItems counts the others.
	Item      string
	MoreItems int
	PaidBy    string
	Protocol  string
	Status    string
	// Undone is true if it is cancelled or refunded.
	Undone, Test bool
}

func orderOf(sale store.Named, now time.Time) order {
	c, a := sale.Checkout, sale.Attempt
	o := order{Takings: a.Takings(), Label: labelOf(a), At: moment(a.StartedAt, now), PaidBy: paidBy(a), Protocol: protocolName(c.Platform.Protocol), Test: a.Test}
	for _, item := range c.Quote.Items {
		if item.Quantity > 0 && o.Item == "" {
			o.Item = count(item.Quantity) + " × " + shopsText(cmp.Or(item.Title, item.ID))
		} else if item.Quantity > 0 {
			o.MoreItems++
		}
	}
	var placed commerce.Order
	if c.Order != nil {
		placed.Events = c.Order.Events
	}
	switch {
	case placed.Reached(commerce.OrderRefunded) || (o.Sold > 0 && o.Refunded >= o.Sold):
		o.Status, o.Undone = "Estornado", true
	case placed.Reached(commerce.OrderCanceled):
		o.Status, o.Undone = "Cancelado", true
	case placed.Reached(commerce.OrderDelivered):
		o.Status = "Entregue"
	case placed.Reached(commerce.OrderShipped):
		o.Status = "Enviado"
	default:
		o.Status = "Pago"
	}
	return o
}

func labelOf(a *store.Attempt) string {
	if label := shopsText(cmp.Or(a.ShopOrderLabel, a.ShopOrderID)); label != "" {
		return "Pedido " + label
	}
	return "Compra sem número na loja"
}

func paidBy(a *store.Attempt) string {
	switch {
	case a.HandedOver:
		return "Pago no site"
	case a.Amount == 0:
		return "Sem cobrança"
	case a.Card.HandlerID != "":
		return "Cartão"
	}
	return "Pix"
}
