package mapping

import (
	"maps"
	"strings"
	"time"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// This file and extras.go are all that expressions see of the gateway. The names are part of
// the mapping language: add to them, but change none.

type object = map[string]any

// texts makes an object in which what is empty is nothing.
func texts(members map[string]string) object {
	converted := make(object, len(members))
	for name, text := range members {
		converted[name] = value.Optional(text)
	}
	return converted
}

func basketVariables(basket commerce.Basket) expression.Variables {
	var address commerce.Address
	if basket.Address != nil {
		address = *basket.Address
	}
	buyer := basket.Buyer
	variables := expression.Variables{
		"items": value.ListOf(basket.Items, func(item commerce.Item) any {
			return object{"id": item.ID, "quantity": item.Quantity}
		}),
		"coupons": value.ListOfTexts(basket.Coupons),
		"buyer": texts(map[string]string{
			"name": buyer.Name(), "first_name": buyer.FirstName, "last_name": buyer.LastName,
			"email": buyer.Email, "phone": buyer.Phone, "tax_id": buyer.TaxID, "tax_id_kind": string(buyer.TaxIDKind),
		}),
		"has_address": basket.Address != nil,
		"address": texts(map[string]string{
			"name":       commerce.Buyer{FirstName: address.FirstName, LastName: address.LastName}.Name(),
			"first_name": address.FirstName, "last_name": address.LastName, "phone": address.Phone,
			"line1": address.Line1, "line2": address.Line2,
			"street": address.Street, "number": address.Number, "complement": address.Complement, "district": address.District,
			"city": address.City, "state": address.State, "postal_code": address.PostalCode, "country": address.Country,
		}),
		"shipping_option": value.Optional(basket.ShippingOption),
	}
	maps.Copy(variables, extrasVariables(basket.Extras))
	return variables
}

func gatewayObject(h host.Host) object {
	return texts(map[string]string{"url": h.PublicURL, "webhook_url": h.WebhookURL, "callback_url": h.CallbackURL})
}

func purchaseVariables(purchase adapters.Purchase) expression.Variables {
	variables := basketVariables(purchase.Basket)
	maps.Copy(variables, texts(map[string]string{
		"reference": purchase.Reference, "checkout_id": purchase.CheckoutID, "agent": purchase.Agent,
		"started_at": timestamp(purchase.StartedAt), "order_id": purchase.OrderID,
	}))
	variables["quote"] = quoteObject(purchase.Quote, purchase.Basket.ShippingOption)
	variables["test"] = purchase.Test
	variables["paying_by"] = object{"kind": value.Optional(purchase.Method.Kind), "handler": value.Optional(purchase.Method.Handler), "in_shop": purchase.Method.InShop}
	variables["paid"] = purchase.Payment != nil
	variables["payment"] = object{}
	if payment := purchase.Payment; payment != nil {
		variables["payment"] = object{
			"method": payment.Method, "id": value.Optional(payment.ID), "amount": payment.Amount, "paid_at": timestamp(payment.PaidAt),
		}
	}
	return variables
}

func quoteObject(quote commerce.Quote, shippingOption string) object {
	chosen, _ := quote.Option(shippingOption)
	return object{
		"items": value.ListOf(quote.Items, func(item commerce.QuotedItem) any {
			return object{
				"id": item.ID, "title": item.Title, "quantity": item.Quantity,
				"unit_price": item.UnitPrice, "subtotal": item.Subtotal, "discount": item.Discount,
			}
		}),
		"discounts": value.ListOf(quote.Discounts, func(discount commerce.Discount) any {
			return object{"code": value.Optional(discount.Code), "title": discount.Title, "amount": discount.Amount}
		}),
		"needs_shipping": quote.NeedsShipping, "shipping_title": value.Optional(chosen.Title),
		"subtotal": quote.Subtotal(), "discount": quote.ItemsDiscount() + quote.OrderDiscount(),
		"shipping": quote.Shipping, "tax": quote.Tax, "total": quote.Total,
	}
}

func refundObject(refund commerce.Refund) object {
	return object{"id": refund.ID, "amount": refund.Amount, "reason": value.Optional(refund.Reason)}
}

func noteObject(note adapters.Note) object { return object{"id": note.ID, "text": note.Text} }

func cardObject(charge adapters.CardCharge) object {
	card := texts(map[string]string{"token_type": charge.TokenType, "brand": charge.Brand, "return_url": charge.ReturnURL})
	card["installments"] = charge.Installments
	// The cryptogram is a variable of its own, as only a whole one can be secret.
	result := charge.Authentication
	card["authentication"] = texts(map[string]string{
		"outcome": result.Outcome, "eci": result.ECI, "transaction_id": result.TransactionID, "version": result.Version,
	})
	return card
}

func queryVariables(query adapters.Query) expression.Variables {
	bound := func(price *commerce.Money) any {
		if price == nil {
			return nil
		}
		return *price
	}
	return expression.Variables{"query": object{
		"words": value.ListOfTexts(query.Words), "text": value.Optional(strings.Join(query.Words, " ")),
		"categories": value.ListOfTexts(query.Filter.Categories),
		"min_price":  bound(query.Filter.MinPrice), "max_price": bound(query.Filter.MaxPrice),
	}}
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// The types are read off a sample, so that they cannot drift from the values.
var sample = adapters.Purchase{
	Basket:  commerce.Basket{Items: []commerce.Item{{}}, Coupons: []string{""}, Extras: commerce.Extras{Claims: []string{""}}},
	Quote:   commerce.Quote{Items: []commerce.QuotedItem{{}}, Discounts: []commerce.Discount{{}}},
	Payment: &commerce.Payment{},
}

func typeOf(v any) types.Type {
	switch v := v.(type) {
	case object:
		members := types.Map{}
		for name, member := range v {
			members[name] = typeOf(member)
		}
		return members
	case []any:
		return types.Array(typeOf(v[0]))
	case nil:
		// Only text is optional.
		return types.String
	}
	return types.TypeOf(v)
}

func withBasket(scope expression.Scope) expression.Scope {
	for name, v := range basketVariables(sample.Basket) {
		scope = scope.With(name, typeOf(v))
	}
	return withExtras(scope)
}

func withQuery(scope expression.Scope) expression.Scope {
	price := new(commerce.Money)
	query := adapters.Query{Words: []string{""}, Filter: commerce.Filter{Categories: []string{""}, MinPrice: price, MaxPrice: price}}
	return scope.WithMoney("query", typeOf(queryVariables(query)["query"]))
}

// withPurchase lacks order_id, which not every operation has.
func withPurchase(scope expression.Scope) expression.Scope {
	for name, v := range purchaseVariables(sample) {
		switch name {
		case "order_id":
		case "quote", "payment":
			scope = scope.WithMoney(name, typeOf(v))
		default:
			scope = scope.With(name, typeOf(v))
		}
	}
	return withExtras(scope)
}
