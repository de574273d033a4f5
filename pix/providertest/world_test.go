package providertest_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
	"github.com/caddybcp/caddy-bcp/pix"
	"github.com/caddybcp/caddy-bcp/pix/brcode"
	"github.com/caddybcp/caddy-bcp/pix/providertest"
	"github.com/caddybcp/caddy-bcp/psp"
)

const secret = "chave-secreta"

// world is a PSP in memory that deduplicates nothing. Its provider has the bug.
type world struct {
	bug string

	mu       sync.Mutex
	charges  []*charge
	webhooks []string
}

type charge struct {
	id, reference, code string
	amount              commerce.Money
	removed, disputed   bool
	paidAt              time.Time
	refunds             []refund
}

type refund struct {
	id     string
	amount commerce.Money
	status psp.RefundStatus
}

func (c *charge) paid() bool    { return !c.paidAt.IsZero() }
func (c *charge) payable() bool { return !c.paid() && !c.removed }

func (c *charge) returned(statuses ...psp.RefundStatus) (sum commerce.Money) {
	for _, r := range c.refunds {
		if slices.Contains(statuses, r.status) {
			sum += r.amount
		}
	}
	return sum
}

func (w *world) add(reference string, amount commerce.Money) *charge {
	id := fmt.Sprint("c", len(w.charges))
	code, err := brcode.Dynamic("pix.example.com/"+id, "LOJA", "BRASIL")
	if err != nil {
		panic(err)
	}
	w.charges = append(w.charges, &charge{id: id, reference: reference, code: code, amount: amount})
	return w.charges[len(w.charges)-1]
}

func (w *world) find(match func(*charge) bool) *charge {
	if i := slices.IndexFunc(w.charges, match); i >= 0 {
		return w.charges[i]
	}
	return nil
}

// effectKey holds, in a request's context, what the PSP does when it arrives.
type effectKey struct{}

// RoundTrip is the network: nothing is dialled.
func (w *world) RoundTrip(request *http.Request) (*http.Response, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	request.Context().Value(effectKey{}).(func())()
	return hosttest.Answer(http.StatusOK, "application/json", "{}")(request, nil)
}

func (w *world) subject() providertest.Subject {
	lent := host.System()
	lent.Intercept = func(http.RoundTripper) http.RoundTripper { return w }
	of := func(c psp.Charge) *charge { return w.find(func(mine *charge) bool { return mine.id == c.ID }) }
	return providertest.Subject{
		New:  func(h host.Host) (pix.Provider, error) { return newModel(w, h), nil },
		Host: &lent, Secrets: []string{secret},
		Pay:         func(c psp.Charge) error { of(c).paidAt = time.Now(); return nil },
		PayStranger: func() error { w.add("pedido-7", 100).paidAt = time.Now(); return nil },
		Payable: func() (ids []string, _ error) {
			for _, c := range w.charges {
				if c.payable() {
					ids = append(ids, c.id)
				}
			}
			return ids, nil
		},
		Refunds: func(c psp.Charge) (amounts []commerce.Money, _ error) {
			for _, r := range of(c).refunds {
				if r.status != psp.RefundFailed {
					amounts = append(amounts, r.amount)
				}
			}
			return amounts, nil
		},
		EndRefunds: func(c psp.Charge, succeed bool) error {
			for i, r := range of(c).refunds {
				if r.status == psp.RefundPending {
					of(c).refunds[i].status = map[bool]psp.RefundStatus{true: psp.RefundDone, false: psp.RefundFailed}[succeed]
				}
			}
			return nil
		},
		ImposeReturn: func(c psp.Charge) error {
			of(c).disputed, of(c).refunds = true, []refund{{"med", c.Amount, psp.RefundDone}}
			return nil
		},
		Notification: func(c psp.Charge) (psp.Notification, error) {
			return psp.Notification{Body: []byte("paid " + c.ID)}, nil
		},
		Pings: []psp.Notification{{Body: []byte("ping")}},
		SetWebhook: func(address string) error {
			w.webhooks = slices.DeleteFunc([]string{address}, func(a string) bool { return a == "" })
			return nil
		},
	}
}
