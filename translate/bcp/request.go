// Package bcp translates between the commerce vocabulary and the JSON of BCP and
// of UCP, which differ in little but names. Its functions are pure.
//
// It is the gateway's own, and no part of the promised API.
package bcp

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// ParseChange validates and reads the body of a write to a checkout or a cart.
// Members that belong in responses, or to an extension that is not active, are
// ignored. Its error is a *protocol.Error.
func ParseChange(operation protocol.Operation, body []byte, agreement protocol.Agreement, limits Limits) (commerce.Change, error) {
	hasCarts := agreement.Has(protocol.Cart)
	agreement = agreement.For(operation.Capability())
	document, err := validate(operation, body, agreement, limits)
	if err != nil {
		return commerce.Change{}, err
	}
	read := readUpdate
	if operation == protocol.CompleteCheckout {
		read = readComplete
	}
	change, err := read(body, agreement)
	if err != nil {
		return change, unreadable(err)
	}
	if operation == protocol.CreateCheckout && hasCarts {
		if err := readCartID(&change, body); err != nil {
			return change, err
		}
	}
	if change.Extras, err = readExtras(body, operation); err != nil {
		return change, err
	}
	if change.Extras.Consent, err = readConsent(body, agreement); err != nil {
		return change, err
	}
	vendors := vendorRequests(protocol.RequestKind{Operation: operation, Partial: change.Lines == nil || change.CartID != ""}, agreement)
	for _, vendor := range vendors {
		if err := vendor.Validator.Validate(vendor.Schema, document); err != nil {
			return change, unfit(err)
		}
	}
	if change.Extras.Fields, err = readFields(body, vendors); err != nil {
		return change, err
	}
	// A whole replacement removes what it could have carried, and nothing else.
	for _, vendor := range vendors {
		for name := range vendor.Members {
			if change.Lines != nil && !operation.Creates() && change.Extras.Fields[name] == "" {
				wire.Put(&change.Extras.Fields, name, "")
			}
		}
	}
	return withoutOtherUnits(change, document, operation, agreement)
}

// ParseAddition validates and reads the body of add_to_checkout. Its error is a
// *protocol.Error.
func ParseAddition(body []byte, limits Limits) (item commerce.Item, extras commerce.Extras, err error) {
	if _, err := validate(protocol.AddToCheckout, body, protocol.Agreement{}, limits); err != nil {
		return item, extras, err
	}
	var request struct {
		ID       string  `json:"product_id"`
		Quantity float64 `json:"quantity"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return item, extras, unreadable(err)
	}
	extras, err = readExtras(body, protocol.AddToCheckout)
	return commerce.Item{ID: request.ID, Quantity: max(int(request.Quantity), 1)}, extras, err
}

// ReadMandate returns the checkout mandate in a valid request to complete, or nothing.
// BCP's pattern for it is not applied: no SD-JWT with key binding fits it.
func ReadMandate(body []byte) (string, error) {
	var request struct {
		AP2 struct {
			Mandate string `json:"checkout_mandate"`
		} `json:"ap2"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return "", protocol.Errorf(protocol.InvalidRequest, "$.ap2.checkout_mandate must be a string.")
	}
	return request.AP2.Mandate, nil
}

func unreadable(cause error) error {
	return protocol.Errorf(protocol.InvalidRequest, "The body cannot be read: %.300v.", cause)
}

func readCartID(change *commerce.Change, body []byte) error {
	var request struct {
		CartID string `json:"cart_id"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return unreadable(err)
	}
	change.CartID = request.CartID
	return nil
}

// readUpdate reads a body with line_items as the whole checkout, so that what it
// leaves out is gone. One without them changes only the members that it has.
func readUpdate(body []byte, agreement protocol.Agreement) (change commerce.Change, err error) {
	var request struct {
		Lines *[]struct {
			ID   string `json:"id"`
			Item struct {
				ID string `json:"id"`
			} `json:"item"`
			// JSON Schema counts 2.0 as an integer.
			Quantity float64 `json:"quantity"`
		} `json:"line_items"`
		Buyer   *person        `json:"buyer"`
		Payment paymentRequest `json:"payment"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return change, err
	}
	whole := request.Lines != nil
	if whole {
		lines := make([]commerce.Line, len(*request.Lines))
		for i, line := range *request.Lines {
			lines[i] = commerce.Line{ID: line.ID, ItemID: line.Item.ID, Quantity: int(line.Quantity)}
		}
		change = commerce.Change{Lines: &lines, Coupons: &[]string{}, Buyer: &commerce.Buyer{}, Delivery: &commerce.Delivery{}}
	}
	change.MergeBuyer = !whole
	if instruments := request.Payment.Instruments; len(instruments) > 1 || slices.ContainsFunc(instruments, instrumentRequest.chosen) {
		readPayment(&change, request.Payment, agreement)
	}
	if change.Card != nil {
		change.Card.Token = "" // only a complete charges it
	}
	return change, errors.Join(
		readBuyer(&change, request.Buyer, body, agreement),
		readDiscounts(&change, body, agreement),
		readFulfillment(&change, body, agreement, whole))
}

func readComplete(body []byte, agreement protocol.Agreement) (change commerce.Change, err error) {
	var request struct {
		Buyer   *person        `json:"buyer"`
		Payment paymentRequest `json:"payment"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return change, err
	}
	readPayment(&change, request.Payment, agreement)
	if !agreement.Has(protocol.FiscalIdentity) {
		return change, nil
	}
	change.MergeBuyer = true
	return change, readBuyer(&change, request.Buyer, body, agreement)
}

func readBuyer(change *commerce.Change, sent *person, body []byte, agreement protocol.Agreement) error {
	if sent == nil {
		return nil
	}
	change.Buyer = &commerce.Buyer{FirstName: sent.FirstName, LastName: sent.LastName, Email: sent.Email, Phone: sent.Phone}
	if !agreement.Has(protocol.FiscalIdentity) {
		return nil
	}
	var request struct {
		Buyer struct {
			TaxpayerID *taxpayerID `json:"taxpayer_id"`
			// Older pages of the specification call it this.
			TaxID *taxpayerID `json:"tax_id"`
		} `json:"buyer"`
	}
	err := json.Unmarshal(body, &request)
	if id := cmp.Or(request.Buyer.TaxpayerID, request.Buyer.TaxID); id != nil {
		change.Buyer.TaxID, change.Buyer.TaxIDKind = id.Value, commerce.TaxIDKind(id.Kind)
		if id.Kind == foreignID {
			change.Buyer.TaxIDKind = commerce.ForeignID
		}
	}
	return err
}

func readDiscounts(change *commerce.Change, body []byte, agreement protocol.Agreement) error {
	if !agreement.Has(protocol.Discount) {
		return nil
	}
	var request struct {
		Discounts struct {
			Codes *[]string `json:"codes"`
		} `json:"discounts"`
	}
	err := json.Unmarshal(body, &request)
	change.Coupons = cmp.Or(request.Discounts.Codes, change.Coupons)
	return err
}
