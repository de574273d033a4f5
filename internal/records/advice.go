package records

import (
	"cmp"
	"strings"
)

// In these, CASE, SHOP and SUBJECT stand for the case's own.
const (
	thenRetry   = " It closes by itself once that works; to try at once: caddy bcp attention retry CASE"
	thenResolve = " Then: caddy bcp attention resolve CASE --note TEXT"
	thenMended  = "Mend the credentials or the settings; caddy bcp doctor tries them. The case closes when the call next works."

	decide = "Look in the shop for an order with the reference SUBJECT. Then: caddy bcp attention decide CASE --order ID, or --none if there is none."

	stillTrying = "The gateway goes on trying, and opens the case again if it goes on failing."
	stillOwed   = "Unless the money has gone back, caddy bcp reconcile goes on showing it."
)

var advice = map[string]string{
	"attempt_stalled":       "The buyer may have paid. Mend what the shop or the PSP fails at." + thenRetry,
	"charge_unreadable":     "Mend the access to the PSP." + thenRetry,
	"order_unreadable":      "Mend the access to the shop, or restore the order there." + thenRetry,
	"refund_stalled":        "See the refund at the PSP, and mend what fails." + thenRetry,
	"shop_not_configured":   "Put shop SHOP back, or mend what keeps it from loading. The case then closes by itself.",
	"paid_order_undone":     "Refund the buyer, which closes the case. If nothing is owed: caddy bcp attention resolve CASE --note TEXT",
	"refund_failed":         "Return the money at the PSP or, for an order, with caddy bcp refund. If the case then stays open: caddy bcp attention resolve CASE --note TEXT",
	"return_reversed":       "Refund it if it is owed, which closes the case. After a dispute that you won, correct the shop's order." + thenResolve,
	"refund_not_recorded":   "Note the refund on the shop's order." + thenResolve,
	"payment_returned":      "Check the order before it ships." + thenResolve,
	"payment_disputed":      "Hold the order, and answer the dispute at the PSP with what caddy bcp evidence exports." + thenResolve,
	"paid_in_shop_too_late": "Refund it in the shop, or tell the buyer that the order stands." + thenResolve,
	"charge_unwatched":      "Look for a late payment at the former PSP, and return it there." + thenResolve,
	"order_not_canceled":    "Cancel the order in the shop, unless it has been paid there." + thenResolve,
	"order_already_paid":    "If the buyer paid twice, refund one payment." + thenResolve,
	"order_not_marked_paid": "Mark the order paid in the shop." + thenResolve,
	"order_missing":         "Make sure that the order is gone from the shop." + thenResolve,
	"order_total_edited":    "Settle the difference with the buyer." + thenResolve,
	"shop_misconfigured":    thenMended,
	"psp_misconfigured":     thenMended,
	"certificate_expiring":  "Get a new certificate from the PSP and load it, which closes the case.",
	"webhook_abandoned":     "Once the platform takes webhooks again: caddy bcp webhooks replay SUBJECT --shop SHOP",
}

var caveats = map[string]string{
	"shop_not_configured":  "The case opens again while the shop has work and cannot be loaded.",
	"shop_misconfigured":   stillTrying,
	"psp_misconfigured":    stillTrying,
	"certificate_expiring": "The case opens again unless a later certificate is loaded.",
	"paid_order_undone":    stillOwed,
	"refund_failed":        stillOwed,
	"return_reversed":      stillOwed,
	"webhook_abandoned":    "caddy bcp webhooks goes on listing the webhook.",
}

func adviceOn(c Case, undecided bool) string {
	text := cmp.Or(advice[c.Kind], "Do as the detail says."+thenResolve)
	if undecided {
		text = decide
	}
	return strings.NewReplacer("CASE", c.ID, "SHOP", c.Shop, "SUBJECT", c.Subject).Replace(text)
}
