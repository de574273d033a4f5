package stripe

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

// attempt is what Stripe calls a Charge: one try at taking an intent's money.
type attempt struct {
	identity
	PaymentIntent  string            `json:"payment_intent"`
	Status         string            `json:"status"`
	Created        int64             `json:"created"`
	AmountCaptured commerce.Money    `json:"amount_captured"`
	AmountRefunded commerce.Money    `json:"amount_refunded"`
	Disputed       bool              `json:"disputed"`
	Metadata       map[string]string `json:"metadata"`
	FailureCode    string            `json:"failure_code"`
	Outcome        struct {
		Reason string `json:"reason"`
	} `json:"outcome"`
}

func (a attempt) check() error { return a.expect("charge") }

func (a attempt) tookMoney() bool { return a.Status == "succeeded" && a.AmountCaptured > 0 }

type dispute struct {
	identity
	Status              string         `json:"status"`
	Amount              commerce.Money `json:"amount"`
	BalanceTransactions []struct{}     `json:"balance_transactions"`
}

func (d dispute) check() error { return d.expect("dispute") }

// holdsMoney is false for an inquiry, which takes nothing, and for a dispute that was won.
func (d dispute) holdsMoney() bool {
	switch d.Status {
	case "won", "warning_needs_response", "warning_under_review", "warning_closed":
		return false
	case "prevented":
		// Some are prevented by paying the buyer: one withdrawal, and no reinstatement.
		return len(d.BalanceTransactions) == 1
	}
	return true
}

func (c *Client) paymentOf(ctx context.Context, a attempt) (psp.Payment, error) {
	payment := psp.Payment{ID: a.ID, Amount: a.AmountCaptured, PaidAt: time.Unix(a.Created, 0), Returned: a.AmountRefunded}
	if !a.Disputed {
		return payment, nil
	}
	disputes, err := list[dispute](ctx, c, "reading disputes", "/v1/disputes", url.Values{"charge": {a.ID}})
	for _, dispute := range disputes {
		if dispute.holdsMoney() {
			payment.Disputed, payment.Returned = true, min(payment.Returned+dispute.Amount, payment.Amount)
		}
	}
	return payment, err
}

// Receipts leaves out whatever else the account takes, such as the shop's own sales.
func (c *Client) Receipts(ctx context.Context, from, to time.Time) ([]psp.Receipt, error) {
	attempts, err := list[attempt](ctx, c, "listing payments", "/v1/charges", url.Values{
		"created[gte]": {nextSecond(from)}, "created[lt]": {nextSecond(to)},
	})
	if err != nil {
		return nil, err
	}
	var receipts []psp.Receipt
	for _, a := range attempts {
		reference := a.Metadata[referenceKey]
		if !a.tookMoney() || !rest.IsGatewayID(reference) {
			continue
		}
		payment, err := c.paymentOf(ctx, a)
		if err != nil {
			return nil, err
		}
		receipts = append(receipts, psp.Receipt{Charge: psp.ChargeKey{Reference: reference, ID: a.PaymentIntent}, Payment: payment})
	}
	return receipts, nil
}

// nextSecond rounds up, since Stripe's times are whole seconds.
func nextSecond(t time.Time) string {
	return strconv.FormatInt(t.Add(time.Second-1).Unix(), 10)
}
