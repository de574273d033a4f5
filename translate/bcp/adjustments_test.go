package bcp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func TestARefundNamesOnlyTheReturnsThatCausedIt(t *testing.T) {
	for history, want := range map[string]string{
		"return refund":               "[[] [1]]",
		"refund return":               "[[2] []]",
		"return return refund":        "[[] [] [1 2]]",
		"return refund return":        "[[] [1] []]",
		"return refund return refund": "[[] [1] [] [3]]",
		"refund return refund":        "[[] [] [2]]",
		"return failed-refund refund": "[[] [] [1]]",
		"failed-return refund":        "[[] []]",
	} {
		order := orderAfter()
		for i, step := range strings.Fields(history) {
			id, status := fmt.Sprint(i), commerce.ReturnCompleted
			if strings.HasPrefix(step, "failed") {
				status = commerce.ReturnFailed
			}
			happened := commerce.OrderEvent{MoneyBack: commerce.MoneyBack{ID: id, Amount: 100, Status: status}}
			if strings.HasSuffix(step, "return") {
				happened = commerce.OrderEvent{Return: &commerce.Return{ID: id, Status: status}}
			}
			order.Events = append(order.Events, happened)
		}
		var related [][]string
		for _, a := range adjustmentsOf(order, protocol.Agreement{Capabilities: []protocol.Capability{{Name: protocol.Returns}}}) {
			related = append(related, a.Related)
		}
		if got := strings.ReplaceAll(fmt.Sprint(related), "adjustment_", ""); got != want {
			t.Errorf("%s gives %s; want %s", history, got, want)
		}
	}
}
