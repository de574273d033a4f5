package checkout

import (
	"errors"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Mandate is the buyer's signed consent that a request brings. Its signatures have been
// checked, or have failed; what it covers can be told only under the lease.
type Mandate struct {
	// Reference names it in receipts.
	Reference string
	// Open is the digest of the open mandate that it closes, or empty. That buys once.
	Open string
	// Objection is why it does not cover the checkout, or nil.
	Objection func(commerce.Checkout) *commerce.Problem
}

var errMandateSpent = errors.New("the open mandate has been used")

var (
	mandateRequired = commerce.Problem{
		Code: commerce.CodeMandateRequired, Field: commerce.FieldMandate,
		Message: "Esta compra só pode ser concluída com um mandato AP2 do comprador. Nada foi pedido nem cobrado.",
	}
	mandateSpent = commerce.Problem{
		Code: commerce.CodeMandateMismatch, Field: commerce.FieldMandate,
		Message: "Este mandato aberto já serviu para outra compra nesta loja. Nada foi pedido nem cobrado.",
	}
	pixAwaitsMandate = commerce.Problem{
		Code: "payment_not_started", Severity: commerce.Info, Field: commerce.FieldPayment,
		Message: "O Pix é gerado ao concluir a compra com o mandato do comprador.",
	}
)

// mandated reports whether terms may be bought at the checkout's quote, as far as
// mandates go, and remarks why not.
func (r *run) mandated(terms commerce.Terms) bool {
	if !r.c.Mandate.Required {
		return true
	}
	objection := &mandateRequired
	if r.mandate != nil {
		objection = r.mandate.Objection(commerce.Checkout{ID: r.c.ID, Terms: terms, Quote: r.c.Quote, Grants: r.c.Grants, Mandate: r.c.Mandate})
	}
	if objection != nil {
		r.remark(*objection)
	}
	return objection == nil
}

// spentElsewhere remarks on an open mandate that no new attempt could have, while the one
// under way can still be kept. What counts is the check with which an attempt is stored.
func (r *run) spentElsewhere() (bool, error) {
	a := unfinished(r.c)
	if a == nil || !r.c.Mandate.Required || r.mandate.Open == "" {
		return false, nil
	}
	spent, err := r.Store.MandateSpent(r.ctx, r.mandate.Open, a.Reference)
	if spent {
		r.remark(mandateSpent)
	}
	return spent, err
}

// acceptMandate returns the digest of the request's open mandate, if it counts.
func (r *run) acceptMandate() (open string) {
	if !r.c.Mandate.Required {
		return ""
	}
	r.c.Mandate.Reference = r.mandate.Reference
	return r.mandate.Open
}
