package stripetest

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
)

type refund struct {
	identity
	Charge        string            `json:"charge"`
	PaymentIntent string            `json:"payment_intent"`
	Amount        commerce.Money    `json:"amount"`
	Status        string            `json:"status"`
	FailureReason string            `json:"failure_reason,omitempty"`
	Metadata      map[string]string `json:"metadata"`
}

type dispute struct {
	identity
	Charge        string         `json:"charge"`
	PaymentIntent string         `json:"payment_intent"`
	Amount        commerce.Money `json:"amount"`
	Status        string         `json:"status"`
}

func (s *Server) createRefund(r *http.Request) reply {
	c := find(s.charges, r.Form.Get("charge"))
	if c == nil {
		return missing(http.StatusNotFound, "charge", r.Form.Get("charge"))
	}
	left := c.AmountCaptured - c.AmountRefunded
	amount := commerce.Money(number(r, "amount", int64(left)))
	switch {
	case slices.ContainsFunc(s.disputes, func(d *dispute) bool { return d.Charge == c.ID && d.blocksRefunds() }):
		return invalid("charge_disputed", "", "The charge was charged back")
	case left == 0:
		return invalid("charge_already_refunded", "", "Nothing is left to refund")
	case amount < 1 || amount > left:
		return invalid("", "amount", "The amount is more than is left")
	}
	c.AmountRefunded += amount
	created := &refund{
		identity: identity{s.newID("re"), "refund"}, Charge: c.ID, PaymentIntent: c.PaymentIntent,
		Amount: amount, Status: "pending", Metadata: metadata(r),
	}
	s.refunds = append(s.refunds, created)
	return ok(created)
}

func (s *Server) listRefunds(r *http.Request) reply {
	return page(r, s.refunds, func(refund *refund) bool { return refund.Charge == r.Form.Get("charge") })
}

// FailRefunds has the pending refunds fail, which gives their money back to the account.
func (s *Server) FailRefunds() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, refund := range s.refunds {
		if refund.Status == "pending" {
			refund.Status, refund.FailureReason = "failed", "expired_or_canceled_card"
			find(s.charges, refund.Charge).AmountRefunded -= refund.Amount
		}
	}
}

func (d *dispute) blocksRefunds() bool {
	return d.Status == "needs_response" || d.Status == "under_review" || d.Status == "lost"
}

// Dispute opens a dispute over the whole of a paid intent, or moves the one that it has,
// to one of Stripe's statuses, such as needs_response. The charge stays marked as
// disputed whatever the end.
func (s *Server) Dispute(intentID, status string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := find(s.intents, intentID)
	if i == nil || i.Status != "succeeded" {
		return fmt.Errorf("%s is not paid", intentID)
	}
	i.latest.Disputed = true
	for _, d := range s.disputes {
		if d.Charge == i.latest.ID {
			d.Status = status
			return nil
		}
	}
	s.disputes = append(s.disputes, &dispute{identity{s.newID("du"), "dispute"}, i.latest.ID, i.ID, i.Amount, status})
	return nil
}

func (s *Server) listDisputes(r *http.Request) reply {
	return page(r, s.disputes, func(d *dispute) bool { return d.Charge == r.Form.Get("charge") })
}
