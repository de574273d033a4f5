package vendure

import (
	"reflect"
	"slices"
	"testing"
)

func TestShop(t *testing.T) {
	s := Start(t)

	t.Run("has the documented catalog", func(t *testing.T) {
		type variant struct {
			ID, CurrencyCode          string
			PriceWithTax, StockOnHand int
		}
		var reply struct{ ProductVariants struct{ Items []variant } }
		s.Admin(t, `{ productVariants(options: {sort: {id: ASC}}) { items { id currencyCode priceWithTax stockOnHand } } }`, nil, &reply)
		want := []variant{
			{s.Variants.Coffee, "BRL", 3990, 1_000_000},
			{s.Variants.ShirtP, "BRL", 5990, 1000},
			{s.Variants.ShirtM, "BRL", 5990, 1000},
			{s.Variants.Vase, "BRL", 10000, 1},
			{s.Variants.SoldOut, "BRL", 5000, 0},
		}
		if got := reply.ProductVariants.Items; !slices.Equal(got, want) {
			t.Errorf("variants = %v, want %v", got, want)
		}
	})

	t.Run("lists an order from its payment to its shipment", func(t *testing.T) {
		id := s.mutate(t, `mutation { createDraftOrder { id } }`, nil)
		s.Admin(t, `mutation($id: ID!, $item: ID!, $coupon: String!, $shipping: ID!) {
			addItemToDraftOrder(orderId: $id, input: {productVariantId: $item, quantity: 2}) { __typename }
			applyCouponCodeToDraftOrder(orderId: $id, couponCode: $coupon) { __typename }
			setCustomerForDraftOrder(orderId: $id, input: {firstName: "Ana", lastName: "Lima", emailAddress: "ana@example.com"}) { __typename }
			setDraftOrderShippingMethod(orderId: $id, shippingMethodId: $shipping) { __typename }
			addNoteToOrder(input: {id: $id, note: "para presente", isPublic: false}) { id }
		}`, object{"id": id, "item": s.Variants.Coffee, "coupon": Coupon, "shipping": s.ShippingMethods.PAC}, nil)
		if orders := s.Orders(t); len(orders) != 0 {
			t.Fatalf("a draft is listed: %+v", orders)
		}

		var reply struct{ Order struct{ Code string } }
		s.Admin(t, `mutation($id: ID!) {
			order: transitionOrderToState(id: $id, state: "ArrangingPayment") { ... on Order { code } }
			addManualPaymentToOrder(input: {orderId: $id, method: "pix", transactionId: "E1", metadata: {}}) { __typename }
		}`, object{"id": id}, &reply)
		s.Ship(t, id, "AA123456785BR")

		const total = 2*3990 - 798 + 1500
		want := []Order{{
			ID: id, Code: reply.Order.Code, State: "Shipped", TotalWithTax: total,
			Payments: []Payment{{State: "Settled", Method: "pix", Amount: total, TransactionID: "E1"}},
			Notes:    []string{"para presente"},
		}}
		if got := s.Orders(t); !reflect.DeepEqual(got, want) {
			t.Errorf("orders = %+v, want %+v", got, want)
		}
	})

	t.Run("is administered again after a logout", func(t *testing.T) {
		s.Admin(t, `mutation { logout { success } }`, nil, nil)
		var reply struct{ Me struct{ Identifier string } }
		s.Admin(t, `{ me { identifier } }`, nil, &reply)
		if reply.Me.Identifier != s.Username {
			t.Errorf("logged in as %q, want %q", reply.Me.Identifier, s.Username)
		}
	})
}
