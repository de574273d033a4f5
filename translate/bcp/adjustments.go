package bcp

import (
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type adjustment struct {
	ID          string      `json:"id"`
	Type        string      `json:"type"`
	OccurredAt  string      `json:"occurred_at"`
	Status      string      `json:"status"`
	Lines       []lineCount `json:"line_items,omitempty"`
	Totals      []total     `json:"totals,omitempty"`
	Description string      `json:"description"`
	returnDetails
}

// returnDetails is what the returns extension adds.
type returnDetails struct {
	Reason         string   `json:"reason,omitempty"`
	AcknowledgedAt string   `json:"acknowledged_at,omitempty"`
	ShippingCode   string   `json:"reverse_shipping_code,omitempty"`
	Carrier        string   `json:"carrier,omitempty"`
	Deadline       string   `json:"deadline,omitempty"`
	Related        []string `json:"related_adjustment_ids,omitempty"`
}

func adjustmentsOf(order commerce.Order, agreement protocol.Agreement) (all []adjustment) {
	for _, a := range wire.AdjustmentsOf(order) {
		written := adjustment{ID: a.ID, Type: a.Type, OccurredAt: wire.Timestamp(a.At), Status: string(a.Status), Description: a.Description}
		for _, line := range a.Lines {
			written.Lines = append(written.Lines, lineCount{line.ID, -line.Quantity})
		}
		if a.Amount != 0 {
			written.Totals = []total{{Type: "total", Amount: -a.Amount}}
		}
		if back := a.Return; back != nil && agreement.Has(protocol.Returns) {
			written.returnDetails = returnDetails{
				Reason: back.Reason, AcknowledgedAt: written.OccurredAt, ShippingCode: back.ShippingCode, Carrier: back.Carrier, Deadline: optionalTimestamp(back.Deadline),
			}
		}
		all = append(all, written)
	}
	if agreement.Has(protocol.Returns) {
		tieRefunds(all)
	}
	return all
}

// tieRefunds names each return in the refund that it caused. No shop tells which that is, so it
// is the next one or else, since the money may be noticed first, an earlier one that has no cause.
func tieRefunds(all []adjustment) {
	stands := func(a adjustment, kind string) bool {
		return a.Type == kind && a.Status != string(commerce.ReturnFailed)
	}
	for i, cause := range all {
		if !stands(cause, "return") {
			continue
		}
		if next := slices.IndexFunc(all[i:], func(a adjustment) bool { return stands(a, "refund") }); next >= 0 {
			all[i+next].Related = append(all[i+next].Related, cause.ID)
			continue
		}
		for earlier, a := range slices.Backward(all[:i]) {
			if stands(a, "refund") && a.Related == nil {
				all[earlier].Related = []string{cause.ID}
				break
			}
		}
	}
}

type nfe struct {
	AccessKey string `json:"access_key"`
	DANFEURL  string `json:"danfe_url,omitempty"`
	XMLURL    string `json:"xml_url,omitempty"`
	IssuedAt  string `json:"issued_at,omitempty"`
}

// nfeOf is the order's latest invoice, if the extension is active.
func nfeOf(order commerce.Order, agreement protocol.Agreement) (latest nfe) {
	for _, happened := range order.Events {
		if invoice := happened.Invoice; invoice.AccessKey != "" && agreement.Has(protocol.NFe) {
			latest = nfe{invoice.AccessKey, wire.WebURL(invoice.DANFEURL), wire.WebURL(invoice.XMLURL), optionalTimestamp(invoice.IssuedAt)}
		}
	}
	return latest
}

func optionalTimestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return wire.Timestamp(t)
}
