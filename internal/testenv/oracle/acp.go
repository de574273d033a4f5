package oracle

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	acpFolder   = "spec/acp/2026-04-17"
	acpCheckout = "https://example.com/schemas/agentic-checkout/bundle.schema.json#/$defs/"
	acpCart     = "https://example.com/schemas/cart/bundle.schema.json#/$defs/"
)

var loadACP = sync.OnceValues(func() (*schemas, error) {
	s := &schemas{byName: map[string]schemaFile{}, compiler: jsonschema.NewCompiler()}
	s.compiler.AssertFormat()
	s.compiler.UseLoader(jsonschema.SchemeURLLoader{})
	for _, name := range []string{"schema.agentic_checkout.json", "schema.cart.json"} {
		if err := s.add(acpFolder, filepath.Join(sharedDir(), acpFolder, "json-schema", name)); err != nil {
			return nil, fmt.Errorf("loading ACP's schemas: %w", err)
		}
	}
	return s, nil
})

func validateACP(location string, body []byte) error {
	official, err := loadACP()
	if err != nil {
		return err
	}
	return official.validate(location, body)
}

// ACPDiscovery judges ACP's well-known document.
func ACPDiscovery(body []byte) error { return validateACP(acpCheckout+"DiscoveryResponse", body) }

// ACPError judges the body of a 4xx or a 5xx.
func ACPError(body []byte) error { return validateACP(acpCheckout+"Error", body) }

// ACPCart judges a cart.
func ACPCart(body []byte) error {
	return judgeACP(acpCart+"Cart", body, acpDocument.checkSums)
}

// ACPSession judges a checkout session.
func ACPSession(body []byte) error {
	return judgeACP(acpCheckout+"CheckoutSession", body, acpDocument.checkSums, acpDocument.checkStatus, acpDocument.checkSelection)
}

// ACPWebhook judges an order's event. Its envelope is defined only in OpenAPI, and is restated here.
func ACPWebhook(body []byte) error {
	var event struct {
		Type string         `json:"type"`
		Data jsontext.Value `json:"data"`
	}
	if err := json.Unmarshal(body, &event, json.RejectUnknownMembers(true)); err != nil {
		return err
	}
	if event.Type != "order_create" && event.Type != "order_update" {
		return fmt.Errorf("the event's type is %q", event.Type)
	}
	return judgeACP(acpCheckout+"Order", event.Data, acpDocument.checkSums, func(order acpDocument) error {
		if order.Type == "" || order.Status == "" {
			return errors.New("the order of an event needs type and status")
		}
		return nil
	})
}

// acpDocument is what the rules in prose read of a session, a cart or an order.
type acpDocument struct {
	Type   string `json:"type"`
	ID     string `json:"id"`
	Status string `json:"status"`
	Lines  []struct {
		ID     string    `json:"id"`
		Totals acpTotals `json:"totals"`
	} `json:"line_items"`
	Totals  acpTotals `json:"totals"`
	Options []struct {
		ID string `json:"id"`
	} `json:"fulfillment_options"`
	Selected []struct {
		OptionID string `json:"option_id"`
	} `json:"selected_fulfillment_options"`
	ContinueURL    string         `json:"continue_url"`
	Authentication jsontext.Value `json:"authentication_metadata"`
	Order          *acpDocument   `json:"order"`
	SessionID      string         `json:"checkout_session_id"`
}

func judgeACP(location string, body []byte, rules ...func(acpDocument) error) error {
	var doc acpDocument
	if err := validateACP(location, body); err != nil {
		return err
	}
	faults := []error{json.Unmarshal(body, &doc)}
	for _, rule := range rules {
		faults = append(faults, rule(doc))
	}
	return errors.Join(faults...)
}

type acpTotals []struct {
	Type   string `json:"type"`
	Amount int64  `json:"amount"`
}

func (totals acpTotals) sum(kinds ...string) (sum int64) {
	for _, total := range totals {
		if slices.Contains(kinds, total.Type) {
			sum += total.Amount
		}
	}
	return sum
}

func (totals acpTotals) check(whose string) error {
	for _, total := range totals {
		if total.Amount < 0 {
			return fmt.Errorf("%s: %s is negative", whose, total.Type)
		}
	}
	subtotal := totals.sum("items_base_amount") - totals.sum("items_discount")
	total := subtotal - totals.sum("discount", "store_credit") + totals.sum("fulfillment", "tax", "fee", "gift_wrap", "tip")
	if subtotal != totals.sum("subtotal") || total != totals.sum("total") {
		return fmt.Errorf("%s: %v add up to a subtotal of %d and a total of %d", whose, totals, subtotal, total)
	}
	return nil
}

func (d acpDocument) checkSums() error {
	faults := []error{d.Totals.check("totals")}
	var lines acpTotals
	for _, line := range d.Lines {
		faults, lines = append(faults, line.Totals.check("line "+line.ID)), append(lines, line.Totals...)
	}
	for _, kind := range []string{"items_base_amount", "items_discount"} {
		if lines.sum(kind) != d.Totals.sum(kind) {
			faults = append(faults, fmt.Errorf("%s is %d, and that of the lines %d", kind, d.Totals.sum(kind), lines.sum(kind)))
		}
	}
	if d.Order != nil {
		faults = append(faults, d.Order.checkSums())
	}
	return errors.Join(faults...)
}

func (d acpDocument) checkStatus() error {
	switch {
	case (d.Status == "completed") != (d.Order != nil):
		return fmt.Errorf("a session has an order if, and only if, it is completed; this one is %s", d.Status)
	case d.Order != nil && d.Order.SessionID != d.ID:
		return errors.New("the order is of another session")
	case d.Status == "authentication_required" && d.Authentication == nil:
		return errors.New("authentication_required needs authentication_metadata")
	case (d.Status == "requires_escalation" || d.Status == "pending_approval") && d.ContinueURL == "":
		return fmt.Errorf("%s needs continue_url", d.Status)
	}
	return nil
}

func (d acpDocument) checkSelection() error {
	offered := map[string]bool{}
	for _, option := range d.Options {
		offered[option.ID] = true
	}
	for _, selected := range d.Selected {
		if !offered[selected.OptionID] {
			return fmt.Errorf("the option %s is selected, and not offered", selected.OptionID)
		}
	}
	return nil
}
