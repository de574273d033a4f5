package processortest

import (
	"errors"
	"net/http"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/psp"
)

func checkOutages(t *trial) {
	outages := append([]fault{
		answers(http.StatusOK, "<html>Just a moment</html>"), answers(http.StatusOK, "{}"),
		answers(http.StatusNotFound, "<html>Not Found</html>"), answers(http.StatusForbidden, "<html>Blocked</html>"),
		echoes(http.StatusUnauthorized), echoes(http.StatusTooManyRequests), echoes(http.StatusInternalServerError),
	}, losses...)

	p, paid := t.paid()
	t.interrupt(outages, func(under func(func())) {
		var charge psp.Charge
		var err error
		under(func() { charge, err = p.tryRead() })
		if errors.Is(err, psp.ErrNoCharge) || (err == nil && len(charge.Payments) != 1) {
			t.Complain("a paid charge reads as missing or unpaid")
		}
	})

	for _, outage := range outages[:len(outages)-len(losses)] {
		t.During = "when " + outage.name + ": "
		t.Wire.Follow(outage.between(1, 2*mostRequests))
		if _, err := t.newPurchase(Approved).create(); err == nil || failsAs(err, commerce.Refused) {
			t.Complain("charging gives %v, want a failure that does not blame the card", err)
		}
		if _, err := call(t, t.processor.Refund, p.newRefund(paid, part)); err == nil || failsAs(err, commerce.Refused) {
			t.Complain("refunding gives %v, want a failure that leaves it to be tried again", err)
		}
		t.Wire.Follow(nil)
	}

	// Whatever a rejection is taken for, its words are judged by call.
	t.interrupt([]fault{echoes(http.StatusBadRequest), echoes(http.StatusPaymentRequired)}, func(under func(func())) {
		under(func() { _, _ = t.newPurchase(Approved).create() })
	})
}
