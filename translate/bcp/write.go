package bcp

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// writeRequest has the members of a complete, which an update has too. What belongs to an
// extension stays JSON: no schema has checked it unless the extension is active.
type writeRequest struct {
	extrasRequest
	Buyer   *buyerRequest  `json:"buyer"`
	Payment paymentRequest `json:"payment"`
}

type updateRequest struct {
	writeRequest
	Lines *[]struct {
		ID   string `json:"id"`
		Item struct {
			ID string `json:"id"`
		} `json:"item"`
		// JSON Schema counts 2.0 as an integer.
		Quantity float64 `json:"quantity"`
	} `json:"line_items"`
	CartID      jsontext.Value `json:"cart_id"`
	Discounts   jsontext.Value `json:"discounts"`
	Fulfillment jsontext.Value `json:"fulfillment"`
}

type buyerRequest struct {
	person
	Consent    jsontext.Value `json:"consent"`
	TaxpayerID jsontext.Value `json:"taxpayer_id"`
	// Older pages of the specification call it this.
	TaxID jsontext.Value `json:"tax_id"`
}

// readMember reads a member that was left as JSON, if it was sent.
func readMember(sent jsontext.Value, into any) error {
	if sent == nil {
		return nil
	}
	return json.Unmarshal(sent, into)
}

// readUpdate reads a body with line_items as the whole checkout, so that what it
// leaves out is gone. One without them changes only the members that it has.
func (r *updateRequest) readUpdate(body []byte, agreement protocol.Agreement) (change commerce.Change, err error) {
	if err := json.Unmarshal(body, r); err != nil {
		return change, err
	}
	whole := r.Lines != nil
	if whole {
		lines := make([]commerce.Line, len(*r.Lines))
		for i, line := range *r.Lines {
			lines[i] = commerce.Line{ID: line.ID, ItemID: line.Item.ID, Quantity: int(line.Quantity)}
		}
		change = commerce.Change{Lines: &lines, Coupons: &[]string{}, Buyer: &commerce.Buyer{}, Delivery: &commerce.Delivery{}}
	}
	change.MergeBuyer = !whole
	if instruments := r.Payment.Instruments; len(instruments) > 1 || slices.ContainsFunc(instruments, instrumentRequest.chosen) {
		readPayment(&change, r.Payment, agreement)
	}
	if change.Card != nil {
		change.Card.Token = "" // only a complete charges it
	}
	return change, errors.Join(
		readBuyer(&change, r.Buyer, agreement),
		readDiscounts(&change, r.Discounts, agreement),
		readFulfillment(&change, r.Fulfillment, agreement, whole))
}

func (r *writeRequest) readComplete(body []byte, agreement protocol.Agreement) (change commerce.Change, err error) {
	if err := json.Unmarshal(body, r); err != nil {
		return change, err
	}
	readPayment(&change, r.Payment, agreement)
	if !agreement.Has(protocol.FiscalIdentity) {
		return change, nil
	}
	change.MergeBuyer = true
	return change, readBuyer(&change, r.Buyer, agreement)
}

func readBuyer(change *commerce.Change, sent *buyerRequest, agreement protocol.Agreement) error {
	if sent == nil {
		return nil
	}
	change.Buyer = &commerce.Buyer{FirstName: sent.FirstName, LastName: sent.LastName, Email: sent.Email, Phone: sent.Phone}
	if !agreement.Has(protocol.FiscalIdentity) {
		return nil
	}
	var current, older *taxpayerID
	err := errors.Join(readMember(sent.TaxpayerID, &current), readMember(sent.TaxID, &older))
	if id := cmp.Or(current, older); id != nil {
		change.Buyer.TaxID, change.Buyer.TaxIDKind = id.Value, commerce.TaxIDKind(id.Kind)
		if id.Kind == foreignID {
			change.Buyer.TaxIDKind = commerce.ForeignID
		}
	}
	return err
}

func readDiscounts(change *commerce.Change, sent jsontext.Value, agreement protocol.Agreement) error {
	if !agreement.Has(protocol.Discount) {
		return nil
	}
	var discounts struct {
		Codes *[]string `json:"codes"`
	}
	err := readMember(sent, &discounts)
	change.Coupons = cmp.Or(discounts.Codes, change.Coupons)
	return err
}
