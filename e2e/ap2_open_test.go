package e2e

import (
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

func wanting(quantity int, ids ...string) object {
	var acceptable []object
	for _, id := range ids {
		acceptable = append(acceptable, object{"id": id, "title": id})
	}
	return object{"id": ids[0], "acceptable_items": acceptable, "quantity": quantity}
}

func onlyItems(requirements ...object) object {
	return object{"type": "checkout.line_items", "items": requirements}
}

func onlyMerchant(website string) object {
	return object{"type": "checkout.allowed_merchants", "allowed": []object{{"id": "loja", "name": "Loja Exemplo Ltda", "website": website}}}
}

// open is the content of a mandate that lets the agent buy.
func (m mandator) open(constraints ...object) object {
	return object{"vct": "mandate.checkout.open.1", "cnf": confirming(m.agentKey), "constraints": constraints, "exp": secondsFromNow(time.Hour)}
}

// opening has the issuer sign it, with its first constraint as a disclosure.
func (m mandator) opening(content object) string {
	m.t.Helper()
	return m.delegation(m.issuerKey, "dc+sd-jwt", object{"iss": backends.Issuer}, content, object{"constraints": object{"_sd": []int{0}}})
}

func TestAP2OpenMandateBuysOnce(t *testing.T) {
	m := startMandator(t)
	open := m.opening(m.judged(oracle.OpenMandate, m.open(onlyMerchant(m.URLs.Gateway+"/"), onlyItems(wanting(1, "vaso", "ebook")))))
	buy := func(checkout reply, payment object) reply {
		return m.buy(checkout, m.closing(open, m.agentKey, m.closed(checkout)), payment)
	}
	first, second := m.create(ebook), m.create(ebook)
	buy(first, payingByCard(legacyshop.TokenDeclined)).expectProblems(paymentFailed)
	charged := buy(first, withPix).expect("status", "complete_in_progress")
	m.receipt(buy(second, withApprovedCard).expectProblems(refusedMandate("mandate_scope_mismatch"))).expect("error", "invalid_mandate")
	m.pay(charged)
	m.awaitOrders("canceled 1999, paid 1999")
	buy(second, withApprovedCard).expectProblems(refusedMandate("mandate_scope_mismatch"))
	m.awaitOrders("canceled 1999, paid 1999")
}

func TestAP2OpenMandateIsHeldToItsConstraints(t *testing.T) {
	m := startMandator(t)
	checkout := m.create(with(coffeeByPAC, object{"line_items": []object{line("cafe-500g", 2), line("ebook", 1)}}))
	// The first requirement must leave the coffee to the second.
	fitting := onlyItems(wanting(1, "cafe-500g", "ebook"), wanting(2, "cafe-500g"))
	closing := func(open string) string { return m.closing(open, m.agentKey, m.closed(checkout)) }
	under := func(constraints ...object) string { return closing(m.opening(m.open(constraints...))) }
	// byBuyer has the buyer sign the open mandate, under a credential.
	byBuyer := func(content object) string {
		credential := m.credential(t, m.issuerKey, nil)
		return credential + "~" + m.delegation(m.buyerKey, "kb+sd-jwt+kb", with(m.binding(), object{"sd_hash": digestOfText(credential)}), content, object{})
	}
	elsewhere := onlyMerchant("https://outra.example")
	widened := func() string {
		open := m.opening(m.open(onlyItems(wanting(1, "ebook"))))
		return closing(open + "~" + m.delegation(m.agentKey, "kb+sd-jwt+kb", with(m.binding(), object{"sd_hash": digestOfText(open)}), m.open(fitting), object{}))
	}
	for verdict, mandates := range map[string]map[string]string{
		"invalid_mandate": {
			"another merchant":    under(elsewhere, fitting),
			"fewer units":         under(onlyItems(wanting(1, "ebook"), wanting(1, "cafe-500g"))),
			"more units":          under(onlyItems(wanting(1, "ebook"), wanting(3, "cafe-500g"))),
			"another item":        under(onlyItems(wanting(1, "vaso"), wanting(2, "cafe-500g"))),
			"never closed":        m.wallet.Present(t, m.agentKey, m.opening(m.open(fitting)), m.binding()),
			"a changed claim":     closing(m.opening(with(m.open(fitting), object{"checkout_hash": "outro"}))),
			"a payment's mandate": closing(m.opening(with(m.open(fitting), object{"vct": "mandate.payment.open.1"}))),
			"the buyer's limit":   closing(byBuyer(m.open(elsewhere, fitting))),
			"widened by an agent": widened(),
		},
		"unresolved_constraint": {
			"an unknown constraint": under(fitting, object{"type": "com.example.weekdays"}),
			"a withheld constraint": closing(withholding(t, m.opening(m.open(elsewhere, fitting)), "outra.example")),
			"no line_items":         under(onlyMerchant(m.URLs.Gateway)),
		},
	} {
		for name, mandate := range mandates {
			refused := m.buy(checkout, mandate, withPix).expectProblems(refusedMandate("mandate_scope_mismatch"))
			if receipt := m.receipt(refused); receipt.text("error") != verdict {
				t.Errorf("%s: want %s; got %s", name, verdict, receipt.body)
			}
		}
	}
	expired := with(m.open(fitting), object{"exp": secondsFromNow(-time.Minute)})
	m.buy(checkout, closing(m.opening(expired)), withPix).expectProblems(refusedMandate("mandate_expired"))
	m.expectNothingSold(t)
	m.buy(checkout, closing(byBuyer(m.open(fitting))), withApprovedCard).expect("status", "completed")
}
