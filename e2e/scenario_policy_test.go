package e2e

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv"
)

const (
	buyerIP   = "br.dev.bcp.buyer_ip"
	clubClaim = "br.com.loja.clube"
)

func withPolicy(s *site) {
	s.edit(setting(
		"require_signals "+buyerIP,
		"rule review `units > 20`", "rule refuse `units == 3`",
		"eligibility "+clubClaim+" {", "coupon DEZ", "verified_when `buyer.email == \"ana@example.com\"`", "}",
		"extension "+filepath.Join(testenv.Root(), "e2e", "testdata", "wrapping.json"),
	)...)
	s.noteOnOrders("[agent, signals, attribution, claims, consent.marketing, extensions]")
}

func (v shopper) signals() object {
	return object{"signals": object{v.dialect.WireName(buyerIP): "203.0.113.7"}}
}

var claimingTheClub = object{"context": object{"eligibility": []string{clubClaim}}}

func (v shopper) expectNote(want string) {
	v.t.Helper()
	want = fmt.Sprintf("[%q,%s]", v.profileURL, want)
	if orders := v.site.Shop.Orders(); !slices.ContainsFunc(orders, func(order legacyshop.Order) bool { return order.Note == want }) {
		v.t.Errorf("no order has the note %s: %+v", want, orders)
	}
}

func sendsEveryExtra(v shopper) {
	const vendor = "https://example.com/schemas/wrapping.json"
	v.declare(protocol.BuyerConsent)
	v.declared("capabilities")["com.example.shopping.wrapping"] = []object{{"version": "2026-09-01", "spec": vendor, "schema": vendor}}
	consent := object{"marketing": true}
	if v.version == protocol.UCPCurrent {
		consent = object{"dev.ucp.consent.marketing": object{"granted": true, "source": "platform"}}
	}
	create := creation(with(claimingTheClub, object{
		"line_items": ebook["line_items"], "buyer": with(ana, object{"consent": consent}),
		// As a float, the number would be another.
		"attribution": object{"gclid": "x1"}, "wrapping": object{"paper": int64(1<<53 + 1)},
	}))
	id := v.do(create).expect("wrapping/#", "1", "totals/*/amount", "1999 -200 1799").text("id")
	complete := ask{operation: protocol.CompleteCheckout, id: id, payload: with(withPix, v.signals())}
	v.do(complete).expect("status", "complete_in_progress")
	v.expectNote(`{"br.dev.bcp.buyer_ip":"203.0.113.7"},{"gclid":"x1"},["br.com.loja.clube"],true,{"wrapping":{"paper":9007199254740993}}`)
	if v.transport == "MCP" {
		for _, a := range []ask{create, complete} {
			check(v.t, mcpFit(v.mcpTools()[string(a.operation)].input, v.mcpArguments(a.mcpArguments(), newKey())))
		}
	}
}

func lacksASignal(v shopper) {
	id := v.create(ebook).expect("status", "incomplete").expectProblems("signal recoverable $.signals['" + v.dialect.WireName(buyerIP) + "']").text("id")
	v.on(id, protocol.UpdateCheckout, v.signals()).expect("status", "ready_for_complete", "signals", "")
}

func claimsWhatCannotBeVerified(v shopper) {
	basket := with(with(ebook, v.signals()), with(claimingTheClub, object{"buyer": with(ana, object{"email": "bia@example.com"})}))
	v.complete(v.create(basket).text("id")).expect("payment", "").expectProblems("eligibility_invalid recoverable $.context.eligibility[0]")
	v.expectOrders("")
}

func meetsARule(v shopper) {
	v.create(with(ebooks(3), v.signals())).expect("status", "incomplete").expectProblems("checkout_refused recoverable")
	v.create(with(ebooks(21), v.signals())).expect("status", "requires_escalation").expectProblems("review_required requires_buyer_review")
}
