// Package bcp translates between the commerce vocabulary and the JSON of BCP and
// of UCP, which differ in little but names. Its functions are pure.
//
// It is the gateway's own, and no part of the promised API.
package bcp

import (
	"encoding/json/v2"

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
	var (
		request updateRequest
		change  commerce.Change
	)
	if operation == protocol.CompleteCheckout {
		change, err = request.readComplete(body, agreement)
	} else {
		change, err = request.readUpdate(body, agreement)
	}
	if err != nil {
		return change, unreadable(err)
	}
	if operation == protocol.CreateCheckout && hasCarts && readMember(request.CartID, &change.CartID) != nil {
		return change, protocol.Errorf(protocol.InvalidRequest, "$.cart_id must be a string.")
	}
	if change.Extras, err = request.extras(operation); err != nil {
		return change, err
	}
	if change.Extras.Consent, err = readConsent(request.Buyer, agreement); err != nil {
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
		extrasRequest
		ID       string  `json:"product_id"`
		Quantity float64 `json:"quantity"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return item, extras, unreadable(err)
	}
	extras, err = request.extras(protocol.AddToCheckout)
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
