package evidence

import (
	"fmt"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// absences keeps a reader from taking a gap for a fact.
func absences(f File, a *store.Attempt) (all []string) {
	note := func(applies bool, text string) {
		if applies {
			all = append(all, text)
		}
	}
	note(a.Test, "No real money: this is a test order.")
	note(!isSold(a), "No sale: money arrived, but this attempt did not end in an order. Any refund of it is listed.")
	note(a.HandedOver, "No request, lines or buyer: the buyer bought in the shop's own pages, so the shop's records have them.")
	note(!a.HandedOver && len(f.Requests) == 0,
		"No request, signature, terms, mandate, signals or consent: their retention period has passed, or none were kept of this attempt.")
	for _, r := range f.Requests {
		lead := fmt.Sprintf("The %s request ", r.Step)
		note(r.Proof == string(store.ByCredential), lead+"has no signature: the platform was known by a bearer key or another credential, which is not kept.")
		note(r.Proof == noProof, lead+"has no signature: its sender was anonymous.")
		note(r.Proof == string(store.ByLink), lead+"has no signature and no body: it was a click on the checkout's page, by someone who had its secret link.")
		note(r.Request.Redacted && r.Proof != string(store.ByLink), lead+"does not have its body as sent: payment credentials or the page's secret link were taken out.")
		note(slices.ContainsFunc(r.Signatures, func(s Signature) bool { return s.Base == "" }), lead+"has a signature without its base, which held a secret.")
	}
	note(len(f.Requests) > 0 && !slices.ContainsFunc(f.Requests, func(r Record) bool { return r.Mandate.Token != "" }),
		"No mandate: nothing here was signed by the buyer.")
	note(a.Amount > 0 && (len(a.Payments) == 0 || a.HandedOver || a.Account == inShop), "No PSP's proof: the shop's own gateway took the money, so the shop's records have it.")
	note(isSold(a) && !slices.ContainsFunc(f.Events, func(e Event) bool { return e.Status == string(commerce.OrderDelivered) }),
		"No delivery: the shop has reported none to the gateway.")
	return all
}

// inShop is the account of money that no PSP of the gateway's took.
const inShop = "gateway:shop"
