package asaas

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

var (
	idPattern   = regexp.MustCompile(`^[\w-]{1,64}$`)
	errNoCharge = commerce.Fail(commerce.Refused, psp.ErrNoCharge)
)

// payment is Asaas's word for a charge, paid or not.
type payment struct {
	ID        string `json:"id"`
	Reference string `json:"externalReference"`
	// Number grows with each payment. Nothing else orders those of one day.
	Number  rest.ID `json:"invoiceNumber"`
	Status  string  `json:"status"`
	Deleted bool    `json:"deleted"`
	// Value becomes what was paid. If that differs, Original keeps what was asked.
	Value    rest.Reais `json:"value"`
	Original rest.Reais `json:"originalValue"`
	PaidOn   string     `json:"paymentDate"`
	Refunds  []refund   `json:"refunds"`
}

// paid reports whether money became the account's, wherever it went afterwards.
func (p payment) paid() bool {
	return p.chargedBack() || slices.Contains([]string{
		"RECEIVED", "REFUNDED", "REFUND_REQUESTED", "REFUND_IN_PROGRESS", "AWAITING_CHARGEBACK_REVERSAL", "DUNNING_RECEIVED",
	}, p.Status)
}

func (p payment) chargedBack() bool {
	return p.Status == "CHARGEBACK_REQUESTED" || p.Status == "CHARGEBACK_DISPUTE"
}

// held reports money under a fraud review, which ends as RECEIVED or REFUNDED.
func (p payment) held() bool { return p.Status == "CONFIRMED" || p.Status == "AWAITING_RISK_ANALYSIS" }

// closed is false for OVERDUE, whose code can be paid for another year.
// RECEIVED_IN_CASH is a mark that someone made by hand, with no Pix behind it.
func (p payment) closed() bool {
	return p.paid() || p.Status == "RECEIVED_IN_CASH" || (p.Deleted && !p.held())
}

func (p payment) payable() bool { return !p.closed() && !p.held() }

func (p payment) amount() commerce.Money { return commerce.Money(cmp.Or(p.Original, p.Value)) }

func (p payment) check() error {
	if !idPattern.MatchString(p.ID) || p.Status == "" || p.Value <= 0 {
		return errors.New("a payment lacks its id, status or value; check base_url")
	}
	return nil
}

// money dates the payment at the start of its day, which is all that Asaas tells.
func (p payment) money() psp.Payment {
	money := psp.Payment{ID: p.ID, Amount: commerce.Money(p.Value)}
	money.PaidAt, _ = time.ParseInLocation(time.DateOnly, p.PaidOn, calendar.Brasilia)
	for _, refund := range p.Refunds {
		if refund.Status != refundCancelled {
			money.Returned += commerce.Money(refund.Value)
		}
	}
	// Money that left with no refund to show for it was taken, not given back.
	if p.chargedBack() || (p.Status == "REFUNDED" && money.Returned < money.Amount) {
		money.Returned, money.Disputed = money.Amount, true
	}
	return money
}

// listPayments returns the matches that are the gateway's.
func (c *Client) listPayments(ctx context.Context, query url.Values) (ours []payment, _ error) {
	const purpose = "listing charges"
	entries, err := list[jsontext.Value](ctx, c, purpose, "/payments", query)
	for _, entry := range entries {
		p, err := rest.DecodeOurs[payment](entry, "externalReference")
		if err == nil && p != nil {
			ours, err = append(ours, *p), p.check()
		}
		if err != nil {
			return nil, rest.Nonsense(purpose, err)
		}
	}
	return ours, err
}

func (c *Client) readPayment(ctx context.Context, id string) (found payment, _ error) {
	answer, err := c.api.Send(ctx, rest.Call{Purpose: "reading the charge", Method: http.MethodGet, Path: "/payments/" + id})
	if err != nil {
		return found, err
	}
	if answer.Status == http.StatusNotFound && !answer.IsPage() {
		return found, errNoCharge
	}
	if err := answer.Decode(&found); err != nil {
		return found, err
	}
	if err := found.check(); err != nil {
		return found, answer.Untrusted(err)
	}
	return found, nil
}

// Receipts lists the payments whose day, in Brasília, starts within the period.
func (c *Client) Receipts(ctx context.Context, from, to time.Time) (receipts []psp.Receipt, _ error) {
	found, err := c.listPayments(ctx, url.Values{"paymentDate[ge]": {day(from)}, "paymentDate[le]": {day(to)}})
	// A payment that arrives between two pages makes an entry come twice.
	seen := map[string]bool{}
	for _, p := range found {
		if money := p.money(); p.paid() && !seen[p.ID] && !money.PaidAt.Before(from) && money.PaidAt.Before(to) {
			seen[p.ID] = true
			receipts = append(receipts, psp.Receipt{Charge: psp.ChargeKey{Reference: p.Reference, ID: p.ID}, Payment: money})
		}
	}
	return receipts, err
}

func day(at time.Time) string { return at.In(calendar.Brasilia).Format(time.DateOnly) }
