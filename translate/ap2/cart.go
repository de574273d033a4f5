package ap2

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// cartLifetime is the longest that AP2 suggests.
const cartLifetime = 15 * time.Minute

// Seller is what carts say of the shop.
type Seller struct {
	Merchant
	// TradeName is what buyers call it.
	TradeName  string
	RefundDays int
	// NonRefundable are the ids of items that cannot be given back.
	NonRefundable []string
	Handlers      []protocol.Handler
	// PricesByMethod is true if Pix has a price of its own.
	PricesByMethod bool
}

// Allows reports whether an intent lets an item be bought.
func (s Seller) Allows(intent commerce.Intent, itemID string) bool {
	return (len(intent.ItemIDs) == 0 || slices.Contains(intent.ItemIDs, itemID)) && (!intent.Refundable || !slices.Contains(s.NonRefundable, itemID))
}

func (s Seller) allowsAll(c commerce.Checkout) bool {
	return !slices.ContainsFunc(c.Terms.Lines, func(line commerce.Line) bool { return !s.Allows(c.Mandate.Intent, line.ItemID) })
}

// afterTheCart are the fields that come with the payment, or are about it.
var afterTheCart = []commerce.Field{
	commerce.FieldName, commerce.FieldLastName, commerce.FieldEmail, commerce.FieldPhone, commerce.FieldTaxID,
	commerce.FieldSignal, commerce.FieldPayment, commerce.FieldMandate, commerce.FieldTotal,
}

// IsPriced reports whether all that moves the price is known, so that a cart may be issued.
func (s Seller) IsPriced(c commerce.Checkout) bool {
	lacksOnlyThePayer := c.Status == commerce.Incomplete && !slices.ContainsFunc(c.Problems, func(p commerce.Problem) bool {
		return p.Blocks() && !slices.Contains(afterTheCart, p.Field)
	})
	return (c.Status == commerce.Ready || lacksOnlyThePayer) && s.allowsAll(c)
}

// CheckoutOf is the id of the checkout that a payment request was made from.
func CheckoutOf(detailsID string) string {
	id, _, _ := strings.Cut(detailsID, ".")
	return id
}

// ContentsOf makes a new cart.
func (s Seller) ContentsOf(c commerce.Checkout, now time.Time) CartContents {
	expiry := now.Add(cartLifetime)
	if c.ExpiresAt.Before(expiry) {
		expiry = c.ExpiresAt
	}
	id := c.ID + "." + strconv.FormatInt(now.UnixMilli(), 36)
	request := s.termsOf(c, id)
	needsPhone := slices.ContainsFunc(c.Problems, func(p commerce.Problem) bool { return p.Field == commerce.FieldPhone })
	request.Options = PaymentOptions{Name: true, Email: true, Phone: needsPhone, Shipping: c.Quote.NeedsShipping}
	if option, chosen := c.Quote.Option(c.Terms.Delivery.ShippingOption); chosen {
		if request.Options.ShippingType = "shipping"; option.Pickup {
			request.Options.ShippingType = "pickup"
		}
	}
	for _, handler := range s.Handlers {
		if pricedFor := (handler.Card != nil) == (c.Terms.Card.HandlerID != ""); !slices.Contains(c.HiddenHandlers, handler.ID) && (pricedFor || !s.pricesByMethod(c)) {
			request.Methods = append(request.Methods, methodOf(handler))
		}
	}
	// An intent is never signed, so the buyer must always confirm.
	return CartContents{ID: id, Confirmation: true, Request: request, Expiry: Instant{expiry.Truncate(time.Second).UTC()}, MerchantName: s.LegalName}
}

func (s Seller) pricesByMethod(c commerce.Checkout) bool {
	return s.PricesByMethod && !slices.Contains(c.HiddenHandlers, commerce.PixHandlerID)
}

func methodOf(handler protocol.Handler) PaymentMethodData {
	data := map[string]any{"type": handler.Instruments[0], "handler": handler.Name}
	if card := handler.Card; card != nil {
		data["spec"], data["config"] = card.Spec, card.Config
		if card.Brands != nil {
			data["network"] = card.Brands
		}
	}
	return PaymentMethodData{handler.ID, data}
}

// termsOf is the part of a request that the buyer agrees to.
func (s Seller) termsOf(c commerce.Checkout, id string) PaymentRequest {
	quote, details, shortest := c.Quote, PaymentDetails{ID: id}, s.RefundDays
	add := func(label string, amount commerce.Money, days int) {
		details.Items = append(details.Items, PaymentItem{Label: label, Amount: brl(amount), RefundDays: days})
	}
	for _, item := range quote.Items {
		days := s.RefundDays
		if slices.Contains(s.NonRefundable, item.ID) {
			days, shortest = 0, 0
		}
		add(fmt.Sprintf("%d × %s", item.Quantity, cmp.Or(item.Title, item.ID)), item.Subtotal, days)
	}
	if discount := quote.ItemsDiscount() + quote.OrderDiscount(); discount > 0 {
		add("Desconto", -discount, shortest)
	}
	request := PaymentRequest{}
	if chosen := c.Terms.Delivery.Chosen(); quote.NeedsShipping && chosen >= 0 {
		request.Address = contactOf(c.Terms.Delivery.Destinations[chosen].Address)
		details.Shipping = slices.DeleteFunc(optionsOf(c), func(option PaymentShippingOption) bool { return !option.Selected })
		add("Frete", quote.Shipping, shortest)
	}
	if quote.Tax > 0 {
		add("Impostos", quote.Tax, shortest)
	}
	for _, fee := range quote.Fees {
		add(cmp.Or(fee.Title, "Taxa"), fee.Amount, shortest)
	}
	details.Total = PaymentItem{Label: "Total", Amount: brl(quote.Total), RefundDays: shortest}
	request.Details = details
	return request
}

func optionsOf(c commerce.Checkout) (options []PaymentShippingOption) {
	for i, title := range wire.OptionTitles(c.Quote.ShippingOptions) {
		option := c.Quote.ShippingOptions[i]
		options = append(options, PaymentShippingOption{option.ID, title, brl(option.Price), option.ID == c.Terms.Delivery.ShippingOption})
	}
	return options
}

// Stands reports whether a cart has the terms of the checkout as it is now.
func (s Seller) Stands(cart CartContents, c commerce.Checkout) bool {
	return s.allowsAll(c) && sameJSON(PaymentRequest{Details: cart.Request.Details, Address: cart.Request.Address}, s.termsOf(c, cart.Request.Details.ID))
}

// IsSame reports whether two carts differ only in their spelling.
func (c CartMandate) IsSame(other CartMandate) bool { return sameJSON(c, other) }

func sameJSON(a, b any) bool {
	first, firstErr := wire.Marshal(a)
	second, secondErr := wire.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}

// Answers checks what a payment says of the cart that it is for.
func (p PaymentContents) Answers(cart CartContents, now time.Time) *Fault {
	details := cart.Request.Details
	switch {
	case p.DetailsID != details.ID || p.Response.RequestID != details.ID:
		return Faultf(ScopeMismatch, "payment_details_id and request_id must be the details.id of the latest CartMandate")
	case !strings.EqualFold(p.Total.Amount.Currency, commerce.Currency) || p.Total.Amount.Value != details.Total.Amount.Value:
		return Faultf(ScopeMismatch, "payment_details_total is not the cart's total")
	case !now.Before(cart.Expiry.At):
		return Faultf(Expired, "the CartMandate has expired")
	}
	return nil
}

// Marshal writes an object.
func Marshal(object any) ([]byte, error) { return wire.Marshal(object) }
