package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/nodesig"
)

var withApprovedCard = payingByCard(legacyshop.TokenApproved)

func TestAP2MandateBuysInEveryEditionAndOverEveryTransport(t *testing.T) {
	s := startAP2Site(t)
	mandators := []mandator{s.newMandator(everyEdition[0], "MCP"), s.newMandator(everyEdition[2], "A2A-1.0"), s.newMandator(everyEdition[0], "A2A-0.3")}
	for _, e := range everyEdition {
		mandators = append(mandators, s.newMandator(e, "REST"))
	}
	for i, m := range mandators {
		checkout := m.create(coffeeByPAC).expect("status", "ready_for_complete", "ap2/checkout_receipt", "")
		id := checkout.text("id")
		m.on(id, protocol.CompleteCheckout, withPix).expectProblems(refusedMandate("mandate_required")).expect("status", "ready_for_complete")
		if len(s.Shop.Orders()) != 2*i {
			t.Fatalf("without a mandate the shop has %s", s.orders())
		}
		s.pay(m.buy(checkout, m.mandateFor(checkout), withPix).expectProblems().expect("status", "complete_in_progress"))
		order := m.awaitWebhook(1).text("id")
		m.receipt(m.on(id, protocol.GetCheckout, nil)).expect("status", "Success", "order_id", order)

		checkout = m.create(ebook)
		chain := m.closing(s.credential(t, s.issuerKey, nil), s.buyerKey, m.closed(checkout))
		bought := m.buy(checkout, chain, withApprovedCard).expect("status", "completed")
		m.receipt(bought).expect("status", "Success", "order_id", bought.text("order/id"), "reference", digestOfText(lastLink(chain)))
	}
	s.awaitOrders(strings.TrimSuffix(strings.Repeat("paid 9480, paid 1999, ", len(mandators)), ", "))
}

func TestAP2MandateCoversACheckoutWithEveryExtension(t *testing.T) {
	s := startAP2Site(t)
	for _, e := range everyEdition {
		m := s.newMandator(e, "REST")
		if m.declare(protocol.BuyerConsent); e.dialect == protocol.BCP {
			m.declare(protocol.Tax)
		}
		// The name has what JCS escapes, and what other encoders do.
		buyer := with(ana, object{"last_name": `d'Ávila "<&>" 李😀`, "taxpayer_id": object{"kind": "cpf", "value": "52998224725"}})
		checkout := m.create(with(coffeeByPAC, object{"buyer": buyer, "discounts": object{"codes": []string{"dez"}}})).expect("status", "ready_for_complete")
		m.buy(checkout, m.mandateFor(checkout), withApprovedCard).expect("status", "completed")
	}
}

func TestAP2MandateIsAcceptedInEachForm(t *testing.T) {
	m := startMandator(t)
	byIssuer := object{"iss": backends.Issuer}
	for name, mandateFor := range map[string]func(reply) string{
		"embedded, by the issuer": func(c reply) string { return m.presenting(m.embedding(m.issuerKey, c.object(), byIssuer)) },
		"embedded, with no kid": func(c reply) string {
			unnamed := m.mandateKey
			unnamed.ID = ""
			return m.presenting(m.embedding(unnamed, c.object(), nil))
		},
		"embedded in a credential's key binding": func(c reply) string {
			return m.wallet.Present(t, m.buyerKey, m.credential(t, m.issuerKey, nil), with(m.binding(), object{"checkout": c.object()}))
		},
		"closed, by the platform": func(c reply) string {
			return m.delegation(m.mandateKey, "dc+sd-jwt", object{}, m.closed(c), object{"_sd": []string{"checkout_jwt"}})
		},
		"closed, by the issuer": func(c reply) string { return m.delegation(m.issuerKey, "dc+sd-jwt", byIssuer, m.closed(c), object{}) },
		"closed, with the buyer's name withheld": func(c reply) string {
			return m.closing(withholding(t, m.credential(t, m.issuerKey, nil), "Ana"), m.buyerKey, m.closed(c))
		},
		"hashed with SHA-384, and bound to a P-384 key": func(c reply) string {
			holder := m.wallet.NewKey(t, "ES384")
			token := m.wallet.Issue(t, m.mandateKey, nodesig.Issuance{
				Type: "dc+sd-jwt", Hash: "sha-384", Claims: object{"checkout": c.object(), "cnf": confirming(holder)}, Frame: object{"_sd": []string{"checkout"}},
			})
			return m.wallet.Present(t, holder, token, with(m.binding(), object{"aud": "19.131.243/0001-97"}))
		},
	} {
		checkout := m.create(ebook)
		if bought := m.buy(checkout, mandateFor(checkout), withApprovedCard); bought.text("status") != "completed" {
			t.Errorf("%s: %s", name, bought.text("messages/*/content"))
		}
	}
}

func TestAP2EachTamperingHasItsCode(t *testing.T) {
	m := startMandator(t)
	checkout, other := m.create(coffeeByPAC), m.create(coffeeByPAC)
	embed := func(changes object) string { return m.embedding(m.mandateKey, checkout.object(), changes) }
	holding := func(changes object) string {
		return m.presenting(m.embedding(m.mandateKey, with(checkout.object(), changes), nil))
	}
	bound := func(changes object) string {
		return m.wallet.Present(t, m.buyerKey, embed(nil), with(m.binding(), changes))
	}
	closed := func(changes object) string {
		return m.closing(m.credential(t, m.issuerKey, nil), m.buyerKey, with(m.closed(checkout), changes))
	}
	enclosing := func(jwt string) string {
		return closed(object{"checkout_jwt": jwt, "checkout_hash": digestOfText(jwt)})
	}
	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	stranger, impostor := m.wallet.NewKey(t, "ES256"), m.wallet.NewKey(t, "ES256")
	impostor.ID = m.mandateKey.ID
	good, another := strings.Split(m.mandateFor(checkout), "~"), strings.Split(m.mandateFor(checkout), "~")
	signed := strings.Split(m.checkoutJWT(checkout), ".")
	receipt := m.buy(checkout, m.mandateFor(other), withPix).text("ap2/checkout_receipt")

	for code, mandates := range map[string]map[string]string{
		"mandate_required": {"empty": ""},
		"agent_missing_key": {
			"an unknown key":                   m.presenting(m.embedding(stranger, checkout.object(), nil)),
			"the platform's key as the issuer": m.presenting(embed(object{"iss": backends.Issuer})),
			"the issuer's key as another":      m.presenting(m.embedding(m.issuerKey, checkout.object(), nil)),
		},
		"mandate_invalid_signature": {
			"no token":                 "mandato",
			"another key with the kid": m.presenting(m.embedding(impostor, checkout.object(), nil)),
			"alg none":                 encode(`{"alg":"none"}`) + "." + strings.Split(good[0], ".")[1] + ".~" + good[1] + "~",
			"a swapped disclosure":     good[0] + "~" + another[1] + "~" + good[2],
			"a repeated disclosure":    good[0] + "~" + good[1] + "~" + good[1] + "~" + good[2],
			"no key binding":           embed(nil),
			"another token's binding":  good[0] + "~" + good[1] + "~" + another[2],
			"another holder":           m.wallet.Present(t, stranger, embed(nil), m.binding()),
			"no nonce":                 bound(object{"nonce": ""}),
			"not yet valid":            m.presenting(embed(object{"nbf": secondsFromNow(time.Hour)})),
			"closed by another key":    m.closing(m.credential(t, m.issuerKey, nil), m.agentKey, m.closed(checkout)),
		},
		"mandate_expired": {
			"the issuer's JWT":   m.presenting(embed(object{"exp": secondsFromNow(-time.Minute)})),
			"an old key binding": bound(object{"iat": secondsFromNow(-25 * time.Hour)}),
			"the closed mandate": closed(object{"exp": secondsFromNow(-time.Minute)}),
		},
		"mandate_scope_mismatch": {
			"another checkout":     m.mandateFor(other),
			"another audience":     bound(object{"aud": "https://outra.example"}),
			"another hash":         closed(object{"checkout_hash": digestOfText("outro")}),
			"another vct":          closed(object{"vct": "mandate.checkout.2"}),
			"a receipt of our own": enclosing(receipt),
		},
		"merchant_authorization_invalid": {
			"a lower total":                holding(object{"totals": []object{{"type": "total", "amount": 1}}}),
			"another checkout's signature": holding(object{"ap2": other.object()["ap2"]}),
			"a changed checkout_jwt":       enclosing(signed[0] + "." + encode(`{"id":"x"}`) + "." + signed[2]),
		},
		"merchant_authorization_missing": {
			"an unsigned checkout":    holding(object{"ap2": object{}}),
			"a withheld checkout":     m.presenting(withholding(t, embed(nil), "line_items")),
			"a withheld checkout_jwt": withholding(t, closed(nil), `"checkout_jwt"`),
			"a bare credential":       m.presenting(m.credential(t, m.issuerKey, nil)),
		},
	} {
		for name, mandate := range mandates {
			refused := m.buy(checkout, mandate, withPix)
			if !strings.Contains(refused.text("messages/*/code"), code) {
				t.Errorf("%s: want %s; got %s", name, code, refused.text("messages"))
			} else if refused.expectProblems(refusedMandate(code)); refused.text("ap2/checkout_receipt") != "" {
				m.receipt(refused).expect("status", "Error")
			}
		}
	}
	m.expectNothingSold(t)
	m.receipt(m.buy(checkout, bound(object{"aud": "x"}), withPix)).expect("error", "invalid_mandate")
	m.receipt(m.buy(checkout, closed(object{"exp": 1}), withPix)).expect("error", "invalid_credential")
	m.buy(checkout, strings.Join(good, "~"), withPix).expect("status", "complete_in_progress")

	changed := strings.Replace(string(checkout.body), "9480", "9479", 1)
	if _, err := m.wallet.VerifyCheckout(t, m.shopKeys, []byte(changed)); err == nil {
		t.Error("jose accepts a checkout with another total")
	}
}

func TestAP2IssuerIsTrustedByItsURL(t *testing.T) {
	var published atomic.Pointer[nodesig.Key]
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/jwks" {
			http.Error(w, "down", http.StatusBadGateway)
			return
		}
		fmt.Fprintf(w, `{"keys": [%s]}`, published.Load().PublicJWK)
	}))
	t.Cleanup(keys.Close)
	m := startMandator(t, "ap2 {", "ap2 {\nissuer https://banco.example "+keys.URL+"/jwks\nissuer https://fora.example "+keys.URL+"/down")
	published.Store(new(m.wallet.NewKey(t, "EdDSA")))
	checkout := m.create(ebook)
	from := func(issuer string, key nodesig.Key) string {
		return m.closing(m.credential(t, key, object{"iss": issuer}), m.buyerKey, m.closed(checkout))
	}
	m.shopper.on(checkout.text("id"), protocol.CompleteCheckout, with(withPix, object{"ap2": object{"checkout_mandate": from("https://fora.example", *published.Load())}})).
		expectError(http.StatusServiceUnavailable, string(protocol.ProviderUnavailable), "issuer")
	m.buy(checkout, from("https://banco.example", m.issuerKey), withPix).expectProblems(refusedMandate("agent_missing_key"))
	m.expectNothingSold(t)
	m.buy(checkout, from("https://banco.example", *published.Load()), withApprovedCard).expect("status", "completed")
}

func TestAP2ReloadRefusesAnIssuersFileWithNoKey(t *testing.T) {
	s := startSite(t)
	s.editFile(filepath.Join(s.dir, "issuer.json"), `"keys"`, `"chaves"`)
	s.edit("cache 1s", "cache 2s")
	if err := s.reload(); err == nil || !strings.Contains(err.Error(), "issuer.json") {
		t.Errorf("the reload says %v", err)
	}
}

func TestAP2IsOfferedInTheMCPToolOnlyWhereItIsServed(t *testing.T) {
	t.Parallel()
	for protocols, offered := range map[string]bool{"bcp ap2": true, "bcp": false} {
		s := newSite(t, setting("protocols "+protocols)...)
		s.start()
		tools := s.newPlatform().mcpPostUnsigned(mcpMessage(1, "tools/list", nil))
		if listed := strings.Contains(string(tools.body), "checkout_mandate"); listed != offered {
			t.Errorf("with the protocols %s, checkout_mandate is listed: %v", protocols, listed)
		}
	}
}
