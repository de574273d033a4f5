package checkout

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/psp"
)

// refund decides that money which bought nothing goes back.
func (r *run) refund(a *store.Attempt, paymentID string, amount commerce.Money, reason string) {
	switch {
	case amount <= 0:
	case inShop(a):
		r.raise(a.Reference, kindRefundInShop, fmt.Sprintf(
			"The shop took %s for order %s (%s), and the agent was told that the sale failed. Refund it in the shop, or tell the buyer that it stands.",
			amount, a.ShopOrderID, reason))
	default:
		r.addRefund(a, &store.Refund{ID: r.NewID(), PaymentID: paymentID, Amount: amount, Reason: reason})
	}
}

// addRefund leaves a refund for a job to carry out.
func (r *run) addRefund(a *store.Attempt, refund *store.Refund) {
	now := r.Now()
	refund.Status, refund.CreatedAt, refund.Schedule = store.RefundPending, now, store.Schedule{DueAt: now}
	a.Refunds = append(a.Refunds, refund)
	r.tellOfRefund(a, refund)
	r.Logger.WarnContext(r.ctx, "refunding a payment", "checkout", r.c.ID, "reference", a.Reference, "amount", int64(refund.Amount), "reason", refund.Reason)
}

// ofOrder reports whether a refund is of the money that bought the order.
func ofOrder(a *store.Attempt, refund *store.Refund) bool {
	return a.Phase == store.Settled && refund.PaymentID == a.PaymentID
}

var adjustmentStatuses = map[store.RefundStatus]commerce.ReturnStatus{
	store.RefundPending: commerce.ReturnPending, store.RefundDone: commerce.ReturnCompleted, store.RefundFailed: commerce.ReturnFailed,
}

func (r *run) tellOfRefund(a *store.Attempt, refund *store.Refund) {
	r.note(store.Entry{Event: store.RefundMoved, Status: string(refund.Status), Subject: refund.ID})
	if ofOrder(a, refund) {
		r.tellOfMoneyBack(commerce.MoneyBack{ID: refund.ID, Amount: refund.Amount, Status: adjustmentStatuses[refund.Status]})
	}
}

func (r *run) tellOfMoneyBack(back commerce.MoneyBack) {
	r.c.Order.Events = append(r.c.Order.Events, commerce.OrderEvent{At: r.Now(), MoneyBack: back})
	r.announce()
}

// pursueRefund takes a refund to its end at the PSP, and then into the shop's books.
func (r *run) pursueRefund(a *store.Attempt, refund *store.Refund) {
	if w, _ := r.wayOf(a); w.RefundPause > 0 {
		refund.Schedule.DueAt = r.Now().Add(r.Config.Timeouts.PSP.Std() + w.RefundPause)
	}
	if r.save() != nil {
		return
	}
	var err error
	if refund.Status == store.RefundPending {
		err = r.askForRefund(a, refund)
	}
	if err == nil && refund.Status == store.RefundDone && refund.Unrecorded > 0 {
		err = r.recordRefund(a, refund)
	}
	if err != nil {
		r.retryLater(&refund.Schedule, refund.ID, kindRefundStalled, err)
		return
	}
	if r.stop(&refund.Schedule, refund.ID, kindRefundStalled); refund.Status == store.RefundPending {
		refund.Schedule.DueAt = r.Now().Add(r.pause(r.Now().Sub(refund.CreatedAt)/2, r.shortestChargePoll(a), time.Hour))
	}
}

// askForRefund asks for a refund, or how it is going, which is the same call.
func (r *run) askForRefund(a *store.Attempt, refund *store.Refund) (err error) {
	outcome := psp.Refund{Status: psp.RefundDone} // in the sandbox
	if atPSP(a) {
		err = r.callPSP(a, "refund", func(ctx context.Context, provider psp.Provider) (err error) {
			outcome, err = provider.Refund(ctx, psp.RefundRequest{ID: refund.ID, Charge: chargeKey(a), PaymentID: refund.PaymentID, Amount: refund.Amount})
			return err
		})
	}
	if failedAs(err, commerce.Refused) {
		outcome, err = psp.Refund{Status: psp.RefundFailed, Reason: err.Error()}, nil
	}
	switch {
	case err != nil:
		return err
	case outcome.Status == psp.RefundDone:
		refund.Status = store.RefundDone
	case outcome.Status == psp.RefundFailed:
		refund.Status, refund.Unrecorded = store.RefundFailed, 0
		r.raise(refund.ID, kindRefundFailed, fmt.Sprintf("%s of payment %s must go back (%s), and the refund failed: %s. Return it at the PSP.",
			refund.Amount, refund.PaymentID, refund.Reason, strings.TrimRight(outcome.Reason, ".")))
	case r.Now().Sub(refund.CreatedAt) > 24*time.Hour:
		return fmt.Errorf("the PSP has been processing the refund of payment %s for over a day", refund.PaymentID)
	default:
		return nil
	}
	r.tellOfRefund(a, refund)
	return nil
}

func (r *run) recordRefund(a *store.Attempt, refund *store.Refund) error {
	if r.Shop.RefundRecorder == nil {
		refund.Unrecorded = 0
		return nil
	}
	// The platform is told of the money before the shop is waited for.
	if err := r.save(); err != nil {
		return err
	}
	entry := commerce.Refund{ID: refund.ID, Amount: refund.Unrecorded, Reason: cmp.Or(refund.Note, "Valor devolvido ao comprador.")}
	err := r.call(TheShop, string(adapters.OpRecordRefund), func(ctx context.Context) error {
		return r.Shop.RefundRecorder.RecordRefund(ctx, r.purchase(a), entry)
	})
	switch {
	case err == nil:
		a.OrderPoll.DueAt = r.Now()
	case !failedAs(err, commerce.Refused):
		return err
	case !r.orderIsUndone():
		r.raise(refund.ID, kindRefundUnrecorded, fmt.Sprintf(
			"%s of order %s has gone back to the buyer, and the shop refuses to record it. Note it there, and check the order before it ships.", entry.Amount, a.ShopOrderID))
	}
	refund.Unrecorded = 0
	return nil
}
