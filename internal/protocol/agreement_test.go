package protocol_test

import (
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func TestAResponseListsOnlyTheCapabilitiesOfItsOperation(t *testing.T) {
	// The cases share the agreement, so one that changed it would fail the next.
	agreement := protocol.Agreement{Capabilities: protocol.NewOffers(everything, nil)[protocol.CurrentVersion].Capabilities}
	const checkout = "checkout fulfillment<checkout discount<checkout fiscal_identity<checkout<order"
	for _, c := range []struct {
		operation protocol.Operation
		writes    bool
		want      string
	}{
		{protocol.CreateCheckout, true, checkout},
		{protocol.GetOrder, false, "order fiscal_identity<checkout<order"},
		{protocol.GetCheckout, false, checkout},
		{protocol.UpdateCheckout, true, checkout},
		{protocol.CompleteCheckout, true, checkout},
		{protocol.CancelCheckout, true, checkout},
	} {
		narrowed := agreement.For(c.operation.Capability())
		if got := outline(narrowed.Capabilities); got != c.want {
			t.Errorf("%s: got %q, want %q", c.operation, got, c.want)
		}
		if got := narrowed.Has(protocol.Order); got != (c.operation == protocol.GetOrder) {
			t.Errorf("%s: Has(order) is %t", c.operation, got)
		}
		if got := c.operation.Writes(); got != c.writes {
			t.Errorf("%s: Writes is %t", c.operation, got)
		}
	}
}
