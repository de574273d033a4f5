package records

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Timeline is all that has happened to a purchase. Each member is copied by name, so that it
// holds no buyer data, link, Pix code or URL of the shop's or a bank's.
type Timeline struct {
	Purchase
	ExpiresAt time.Time `json:"expires_at"`
	// NextWorkAt is zero if the gateway has nothing more to do or to read.
	NextWorkAt time.Time `json:"next_work_at,omitzero"`
	Items      []Item    `json:"items"`
	Attempts   []Attempt `json:"attempts"`
	Webhooks   []Webhook `json:"webhooks"`
	Cases      []Case    `json:"cases"`
	// Events tells of all the above and of the journal, oldest first.
	Events []Event `json:"events"`
}

// Item is one that was priced.
type Item struct {
	ID       string         `json:"id"`
	Title    string         `json:"title"`
	Quantity int            `json:"quantity"`
	Subtotal commerce.Money `json:"subtotal"`
}

// Attempt is one try at selling a checkout.
type Attempt struct {
	Reference string         `json:"reference"`
	StartedAt time.Time      `json:"started_at"`
	Phase     store.Phase    `json:"phase"`
	Amount    commerce.Money `json:"amount"`
	Method    string         `json:"method"`
	Account   string         `json:"account,omitempty"`
	ShopOrder string         `json:"shop_order,omitempty"`
	// Undecided is true if only the operator can tell whether the order was placed.
	Undecided bool      `json:"undecided,omitzero"`
	Payments  []Payment `json:"payments"`
	Refunds   []Refund  `json:"refunds"`
}

// Payment is money that arrived.
type Payment struct {
	ID     string         `json:"id"`
	Amount commerce.Money `json:"amount"`
	PaidAt time.Time      `json:"paid_at"`
}

// Refund is money that the gateway has sent back, or tried to.
type Refund struct {
	ID        string             `json:"id"`
	PaymentID string             `json:"payment_id"`
	Amount    commerce.Money     `json:"amount"`
	Reason    string             `json:"reason"`
	Status    store.RefundStatus `json:"status"`
	CreatedAt time.Time          `json:"created_at"`
}

// Event is one line of a Timeline.
type Event struct {
	At time.Time `json:"at"`
	// Kind is one of the journal's, or checkout, payment, order, webhook or case.
	Kind    string `json:"kind"`
	Status  string `json:"status,omitempty"`
	Subject string `json:"subject,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

// TimelineWish asks for the purchase that has a name.
type TimelineWish struct {
	Name string `json:"name"`
}

// Timeline tells of one purchase.
func (s Shop) Timeline(ctx context.Context, wish TimelineWish) (Timeline, error) {
	c, err := s.Find(ctx, wish.Name)
	if err != nil {
		return Timeline{}, err
	}
	deliveries, err := s.Store.DeliveryRecordsOf(ctx, c.ID)
	if err != nil {
		return Timeline{}, err
	}
	cases, err := s.Store.CaseRecordsOf(ctx, c.ID)
	if err != nil {
		return Timeline{}, err
	}
	t := Timeline{Purchase: purchaseOf(c, s.Now()), ExpiresAt: c.ExpiresAt, NextWorkAt: c.JobAt, Items: itemsOf(c), Attempts: attemptsOf(c)}
	t.addHistory(c)
	for _, delivery := range deliveries {
		w := webhookOf(delivery)
		t.Webhooks = append(t.Webhooks, w)
		t.add(w.OccurredAt, "webhook", w.Status, w.ID, w.Outcome())
	}
	for _, record := range cases {
		t.addCase(caseOf(record, c))
	}
	slices.SortStableFunc(t.Events, func(a, b Event) int { return a.At.Compare(b.At) })
	return t, nil
}

func (t *Timeline) add(at time.Time, kind, status, subject, detail string) {
	t.Events = append(t.Events, Event{at, kind, status, subject, detail})
}

func (t *Timeline) addHistory(c *store.Checkout) {
	t.add(c.CreatedAt, "checkout", "created", "", "")
	refunds := map[string]Refund{}
	for _, a := range t.Attempts {
		for _, p := range a.Payments {
			t.add(placeOf(p, a, c.Journal), "payment", "received", p.ID, p.Amount.String())
		}
		for _, r := range a.Refunds {
			refunds[r.ID] = r
			// An earlier release kept no journal.
			if !slices.ContainsFunc(c.Journal, func(e store.Entry) bool { return e.Subject == r.ID }) {
				t.add(r.CreatedAt, string(store.RefundMoved), string(r.Status), r.ID, r.Amount.String()+", "+r.Reason)
			}
		}
	}
	for _, entry := range c.Journal {
		if r, ofRefund := refunds[entry.Subject]; ofRefund {
			entry.Detail = r.Amount.String() + ", " + r.Reason
		}
		if entry.Event == store.AgentWrote {
			entry.Subject, _, _ = strings.Cut(entry.Subject, " ") // ACP adds a digest of the path
		}
		t.add(entry.At, string(entry.Event), entry.Status, entry.Subject, entry.Detail)
	}
	if handOver := c.HandOver; handOver.Reference != "" {
		t.add(handOver.At, "checkout", "handed_over", handOver.Reference, "")
	}
	if t.Status == "expired" {
		t.add(c.ExpiresAt, "checkout", "expired", "", "")
	}
	if c.Order != nil {
		for _, event := range c.Order.Events {
			status, detail := describe(event)
			t.add(event.At, "order", status, "", detail)
		}
	}
}

// placeOf puts a payment after its attempt opened and, if it is the first, before that was
// paid: a PSP's clock is another, and may have only seconds.
func placeOf(p Payment, a Attempt, journal []store.Entry) time.Time {
	at := p.PaidAt
	for _, entry := range journal {
		switch phase := store.Phase(entry.Status); {
		case entry.Subject != a.Reference:
		case phase == store.Open && !at.After(entry.At):
			at = entry.At.Add(time.Millisecond)
		case phase == store.Paid && at.After(entry.At) && p == a.Payments[0]:
			at = entry.At
		}
	}
	return at
}

func (t *Timeline) addCase(c Case) {
	t.Cases = append(t.Cases, c)
	t.add(c.RaisedAt, "case", "raised", c.ID, c.Kind+": "+c.Detail)
	for _, note := range c.Notes {
		t.add(note.At, "case", "resolved", c.ID, note.Text)
	}
	if byHand := len(c.Notes) > 0 && c.Notes[len(c.Notes)-1].At.Equal(c.ResolvedAt); !byHand && !c.ResolvedAt.IsZero() {
		t.add(c.ResolvedAt, "case", "closed", c.ID, "")
	}
}

// describe leaves out a note's text, which is for the buyer.
func describe(event commerce.OrderEvent) (status, detail string) {
	switch back := event.MoneyBack; {
	case event.Status != "":
		return string(event.Status), strings.TrimSpace(event.Shipment.Carrier + " " + event.Shipment.TrackingNumber)
	case event.Invoice.AccessKey != "":
		return "invoiced", event.Invoice.AccessKey
	case event.Return != nil:
		return "return", string(event.Return.Status)
	case back.Disputed:
		return "disputed", fmt.Sprintf("%s, %s", back.Amount, back.Status)
	case back.ID != "":
		return "money_back", fmt.Sprintf("%s, %s", back.Amount, back.Status)
	}
	return "note", ""
}

func itemsOf(c *store.Checkout) (items []Item) {
	for _, item := range c.Quote.Items {
		items = append(items, Item{item.ID, item.Title, item.Quantity, item.Subtotal})
	}
	return items
}

func attemptsOf(c *store.Checkout) (attempts []Attempt) {
	for _, a := range c.Attempts {
		shown := Attempt{
			Reference: a.Reference, StartedAt: a.StartedAt, Phase: a.Phase, Amount: a.Amount, Method: cmp.Or(a.Card.HandlerID, commerce.PixHandlerID),
			Account: a.Account, ShopOrder: a.ShopOrderLabel, Undecided: checkout.IsUndecided(a),
		}
		if a.HandedOver {
			shown.Method = "shop"
		} else if a.Amount == 0 {
			shown.Method = "none"
		}
		for _, p := range a.Payments {
			shown.Payments = append(shown.Payments, Payment{p.ID, p.Amount, p.PaidAt})
		}
		for _, r := range a.Refunds {
			shown.Refunds = append(shown.Refunds, Refund{r.ID, r.PaymentID, r.Amount, r.Reason, r.Status, r.CreatedAt})
		}
		attempts = append(attempts, shown)
	}
	return attempts
}
