package e2e

import (
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/evidence"
)

func TestEvidenceOfAPaymentMandate(t *testing.T) {
	s := startAP2Site(t)
	a := s.newAgent("1.0")
	a.payBy(a.coffeeCart(), demoCard, legacyshop.TokenApproved).expect("completed")
	genuine, verdict := s.exported(t, "1001", legacyshop.TokenApproved)
	genuine.expect("requests/*/protocol", "ap2")
	verdict.expectChecks("ok", "seal signature request terms mandate mandate_terms")
	s.expectNowhere(inAnyBase64(legacyshop.TokenApproved)...)

	for fails, change := range map[string]func(*evidence.File){
		"terms mandate_terms": func(f *evidence.File) { f.Order.Total++ },
		"mandate": func(f *evidence.File) {
			f.Requests[0].Mandate.Cart = strings.ReplaceAll(f.Requests[0].Mandate.Cart, "Torrado", "Moído")
		},
	} {
		var f evidence.File
		check(t, json.Unmarshal(genuine.body, &f))
		change(&f)
		resealed, err := f.Sealed(newSigningKey(t))
		check(t, err)
		s.verdictOn(t, resealed).expectChecks("failed", fails)
	}
}

func TestEvidenceOfAnOpenMandate(t *testing.T) {
	m := startMandator(t)
	checkout := m.create(ebook)
	chain := m.closing(m.opening(m.open(onlyItems(wanting(1, "ebook")), onlyMerchant(m.URLs.Gateway))), m.agentKey, m.closed(checkout))
	m.buy(checkout, chain, payingByCard(legacyshop.TokenApproved)).expect("status", "completed")
	file, verdict := m.exported(t, "1001", legacyshop.TokenApproved)
	file.expect("requests/0/mandate/token", chain)
	verdict.expectChecks("ok", "seal signature request subject terms mandate mandate_terms")
}
