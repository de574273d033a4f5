package metrics

import (
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

const (
	completed = "completed"
	canceled  = "canceled"
	expired   = "expired"
)

var protocols = []string{"bcp", "ucp", "acp", "ap2"}

func protocolOf(stored string, fromIntent bool) string {
	switch {
	case fromIntent:
		return "ap2"
	case slices.Contains(protocols, stored):
		return stored
	}
	return "bcp"
}

// reasons bounds the codes of escalation, which a shop's mapping may make up.
var reasons = map[string]string{
	commerce.CodeChallenged:     "authentication",
	commerce.CodeReviewRequired: "approval",
	"fulfillment_required":      "buyer_data",
	"taxpayer_id_required":      "buyer_data",
	"checkout_in_shop":          "shop_checkout",
	"checkout_handed_over":      "shop_checkout",
	"limit_reached":             "limit",
}

const otherReason = "other"

func reasonNames() []string { return slices.Collect(maps.Values(reasons)) }

func reasonOf(escalation store.Entry) string {
	for code := range strings.FieldsSeq(escalation.Detail) {
		if reason, known := reasons[code]; known {
			return reason
		}
	}
	return otherReason
}

func isWrite(e store.Entry) bool   { return e.Event == store.AgentWrote || e.Event == store.BuyerWrote }
func escalates(e store.Entry) bool { return isWrite(e) && e.Status == string(commerce.Escalated) }
func showsEnd(e store.Entry) bool  { return isWrite(e) && e.Status == string(commerce.Canceled) }
func settles(e store.Entry) bool {
	return e.Event == store.AttemptMoved && e.Status == string(store.Settled)
}

// Journal counts what an entry that has been stored means, given those before it. A
// journal keeps the first entry of each kind, so each step of a checkout counts once.
func Journal(c *store.Checkout, entry store.Entry, earlier []store.Entry) {
	protocol := protocolOf(c.Platform.Protocol, c.Mandate.Intent.Digest != "")
	first := func(is func(store.Entry) bool) bool { return is(entry) && !slices.ContainsFunc(earlier, is) }
	if first(isWrite) {
		started.WithLabelValues(protocol).Inc()
	}
	switch {
	case first(escalates):
		escalated.WithLabelValues(protocol, reasonOf(entry)).Inc()
	case first(showsEnd) && c.Canceled:
		ended.WithLabelValues(protocol, canceled).Inc()
	case first(settles):
		ended.WithLabelValues(protocol, completed).Inc()
		if i := slices.IndexFunc(earlier, escalates); i >= 0 {
			recovered.WithLabelValues(protocol, reasonOf(earlier[i])).Inc()
		}
	case settles(entry):
		duplicates.WithLabelValues(secondOrder).Inc()
	case entry.Event == store.RefundMoved && entry.Status == string(store.RefundPending) && returnsSecondPayment(c, entry.Subject):
		duplicates.WithLabelValues(secondPayment).Inc()
	}
}

func returnsSecondPayment(c *store.Checkout, refundID string) bool {
	return slices.ContainsFunc(c.Attempts, func(a *store.Attempt) bool {
		return a.PaymentID != "" && slices.ContainsFunc(a.Refunds, func(r *store.Refund) bool { return r.ID == refundID && r.PaymentID != a.PaymentID })
	})
}

// Expired counts a checkout that has run out.
func Expired(e store.Expired) {
	ended.WithLabelValues(protocolOf(e.Protocol, e.FromIntent), expired).Inc()
}
