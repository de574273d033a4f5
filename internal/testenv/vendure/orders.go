package vendure

import (
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Order is an order as the merchant sees it.
type Order struct {
	ID   string
	Code string
	// State is Vendure's: ArrangingPayment, PaymentSettled, Shipped, Cancelled…
	State        string
	TotalWithTax commerce.Money
	Payments     []Payment
	// Notes are the texts of the notes in its history, oldest first.
	Notes []string
}

// Payment is a payment recorded on an order.
type Payment struct {
	State         string
	Method        string
	Amount        commerce.Money
	TransactionID string
}

// Orders lists the orders that are no longer carts or drafts, oldest first.
func (s *Server) Orders(t testing.TB) []Order {
	t.Helper()
	var reply struct {
		Orders struct {
			Items []struct {
				Order
				History struct {
					Items []struct{ Data struct{ Note string } }
				}
			}
		}
	}
	s.Admin(t, `{
		orders(options: {filter: {state: {notIn: ["Created", "AddingItems", "Draft"]}}, sort: {id: ASC}}) {
			items {
				id code state totalWithTax
				payments { state method amount transactionId }
				history(options: {filter: {type: {eq: "ORDER_NOTE"}}, sort: {id: ASC}}) { items { data } }
			}
		}
	}`, nil, &reply)

	var orders []Order
	for _, item := range reply.Orders.Items {
		for _, entry := range item.History.Items {
			item.Notes = append(item.Notes, entry.Data.Note)
		}
		orders = append(orders, item.Order)
	}
	return orders
}

// Ship sends the whole of a paid order in one parcel, by "Correios".
func (s *Server) Ship(t testing.TB, orderID, trackingCode string) {
	t.Helper()
	var reply struct {
		Order struct {
			Lines []struct {
				OrderLineID string `json:"orderLineId"`
				Quantity    int    `json:"quantity"`
			}
		}
	}
	s.Admin(t, `query($id: ID!) { order(id: $id) { lines { orderLineId: id quantity } } }`, object{"id": orderID}, &reply)

	const result = `{ ... on Fulfillment { id } ... on ErrorResult { message } }`
	parcel := s.mutate(t, `mutation($input: FulfillOrderInput!) { addFulfillmentToOrder(input: $input) `+result+` }`,
		object{"input": object{
			"lines":   reply.Order.Lines,
			"handler": operation("manual-fulfillment", map[string]string{"method": "Correios", "trackingCode": trackingCode}),
		}})
	s.mutate(t, `mutation($id: ID!) { transitionFulfillmentToState(id: $id, state: "Shipped") `+result+` }`, object{"id": parcel})
}
