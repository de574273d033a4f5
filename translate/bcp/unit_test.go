package bcp

import (
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func TestALineInAnotherUnitIsRejectedRecoverably(t *testing.T) {
	ucp := protocol.NewUCPOffers(everything)[protocol.UCPCurrent].Whole()
	for _, basis := range []string{`{"unit": "KGM"}`, `{"unit": "C62", "scale": 3}`} {
		body := []byte(`{"buyer": {"email": "ana@example.com"}, "line_items": [{"item": {"id": "cafe", "quantity_unit": ` + basis + `}, "quantity": 500},
			{"item": {"id": "caneca", "quantity_unit": {"unit": "C62", "scale": 0, "display_text": "un"}}, "quantity": 1}]}`)
		created, err := ParseChange(protocol.CreateCheckout, body, ucp, limits)
		check(t, err)
		equal(t, *created.Lines, []commerce.Line{{ItemID: "caneca", Quantity: 1}})
		if p := created.Problems; len(p) != 1 || p[0].Severity != commerce.Recoverable || !strings.Contains(p[0].Message, "cafe") || !strings.Contains(p[0].Message, "C62") {
			t.Errorf("%s gives %+v", basis, p)
		}
		for _, operation := range []protocol.Operation{protocol.UpdateCheckout, protocol.UpdateCart} {
			updated, err := ParseChange(operation, body, ucp, limits)
			check(t, err)
			equal(t, updated, commerce.Change{Problems: created.Problems})
		}
		if _, err := ParseChange(protocol.CreateCheckout, body, allBut(), limits); err == nil || !strings.Contains(err.Error(), "$.line_items[0].item.quantity_unit") {
			t.Errorf("in BCP, %s gives %v", basis, err)
		}
	}
}
