package oracle

import (
	"encoding/json/v2"
	"errors"
	"fmt"
)

// checkPixHandlers judges the Pix handlers by their schema for a "business", a
// "platform" or a "response".
func checkPixHandlers(doc document, role string) error {
	var faults []error
	for i, handler := range doc.UCP.PaymentHandlers[pixHandler] {
		if err := validate(pixSchema+"#/$defs/"+role+"_schema", handler); err != nil {
			faults = append(faults, fmt.Errorf("ucp.payment_handlers[%q][%d]: %w", pixHandler, i, err))
		}
	}
	return errors.Join(faults...)
}

// checkPixInstruments judges the instruments that are Pix by their type or by
// their handler, so that a wrong type does not escape the schema.
func checkPixInstruments(doc document) error {
	pixHandlerIDs := map[string]bool{}
	for _, raw := range doc.UCP.PaymentHandlers[pixHandler] {
		var handler struct {
			ID string `json:"id"`
		}
		if err := json.Unmarshal(raw, &handler); err != nil {
			return fmt.Errorf("ucp.payment_handlers[%q]: %w", pixHandler, err)
		}
		pixHandlerIDs[handler.ID] = true
	}

	var faults []error
	for i, raw := range doc.Payment.Instruments {
		var instrument struct {
			Type      string `json:"type"`
			HandlerID string `json:"handler_id"`
		}
		err := json.Unmarshal(raw, &instrument)
		if err == nil && (instrument.Type == "pix" || pixHandlerIDs[instrument.HandlerID]) {
			err = validate(pixSchema+"#/$defs/pix_payment_instrument", raw)
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("payment.instruments[%d]: %w", i, err))
		}
	}
	return errors.Join(faults...)
}
