package providertest

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
	"github.com/caddybcp/caddy-bcp/pix/brcode"
	"github.com/caddybcp/caddy-bcp/psp"
)

func checkAccount(t *trial) {
	first := t.provider.Account()
	if first.ID == "" {
		t.Complain("the account has no ID")
	}
	t.keepsQuiet("the account's ID", first.ID)
	t.Wire.Follow(hosttest.Always(hosttest.Unreachable))
	t.restart()
	if again := t.provider.Account(); again != first {
		t.Complain("a restart changes the account from %+v to %+v", first, again)
	}
	if t.Wire.Follow(nil) {
		t.Complain("making the provider, or its Account, calls the PSP")
	}
}

func checkCreate(t *trial) {
	before, asked := t.payable(), t.Host.Now()
	s := t.openSale()
	s.expectOpen("a new charge", s.created)
	if at := s.created.ExpiresAt; !at.IsZero() && at.Before(asked.Add(s.request.Lifetime-time.Minute)) {
		t.Complain("a charge asked for at %s, to last %s, expires at %s", asked, s.request.Lifetime, at)
	}
	s.expectOpen("a charge asked for again", result(t, "repeating CreateCharge", s.create))
	t.restart()
	s.expectOpen("a charge asked for again after a restart", result(t, "repeating CreateCharge", s.create))
	t.expectPayable(before, "three calls with one Reference", s.created.ID)

	twin := t.openSale()
	if twin.created.Code == s.created.Code {
		t.Complain("two References share one BR Code")
	}
	t.expectPayable(before, "a call that differs only in its Reference", s.created.ID, twin.created.ID)
}

func (s *sale) expectOpen(what string, got psp.Charge) {
	s.t.Helper()
	switch first := s.created; {
	case got.ID == "", got.Closed, len(got.Payments) > 0, got.Amount != s.request.Amount:
		s.t.Complain("%s must have an ID and be open, unpaid and of %s: %+v", what, s.request.Amount, got)
	case brcode.Check(got.Code) != nil:
		s.t.Complain("%s has a bad BR Code: %v", what, brcode.Check(got.Code))
	case got.ID != first.ID, got.Code != first.Code, !got.ExpiresAt.Equal(first.ExpiresAt):
		s.t.Complain("%s has changed from %+v to %+v", what, first, got)
	}
}

func checkCreatePayers(t *trial) {
	company := t.newSale()
	company.request.Payer.TaxID, company.request.Payer.TaxIDKind = "19131243000197", commerce.CNPJ
	t.During = "with a CNPJ: "
	company.open()

	wordy := t.newSale()
	wordy.request.Description = strings.Repeat("Café com pão de queijo\n", 100)
	t.During = "with a long description: "
	wordy.open()

	if !t.provider.Account().NeedsTaxID {
		unnamed := t.newSale()
		unnamed.request.Payer.TaxID, unnamed.request.Payer.TaxIDKind = "", ""
		t.During = "with no tax id, which the account does not ask for: "
		unnamed.open()
	}
}

// checkCreateClosed repeats CreateCharge once the charge can be paid no more.
func checkCreateClosed(t *trial) {
	before := t.payable()
	paid, removed := t.paidSale(), t.openSale()
	t.Must("removing a charge", t.call(t.removing(removed.key())))
	t.restart()
	if got := result(t, "asking for a paid charge again", paid.create); !got.Closed || len(got.Payments) != 1 {
		t.Complain("a paid charge, asked for again, must be closed and have its payment: %+v", got)
	}
	if got := result(t, "asking for a removed charge again", removed.create); !got.Closed || len(got.Payments) != 0 {
		t.Complain("a removed charge, asked for again, must be closed and unpaid: %+v", got)
	}
	t.expectPayable(before, "asking again for a paid and a removed charge")
}

func checkCreateConcurrent(t *trial) {
	const callers = 8
	before := t.payable()
	sales, failures := make([]*sale, callers), make([]error, callers)
	var running sync.WaitGroup
	for i := range sales {
		sales[i] = t.newSale()
		sales[i].request.Amount += commerce.Money(i)
		running.Go(func() {
			failures[i] = t.call(func(ctx context.Context) (err error) {
				sales[i].created, err = sales[i].create(ctx)
				return err
			})
		})
	}
	running.Wait()
	var ids []string
	for i, s := range sales {
		t.Must("creating charges at once", failures[i])
		s.expectOpen("one of several charges made at once", s.created)
		ids = append(ids, s.created.ID)
	}
	t.expectPayable(before, "several calls at once", ids...)
}

// checkCentavos uses amounts that a float64 of reais gets wrong, in one direction
// or the other.
func checkCentavos(t *trial) {
	least := max(t.provider.Account().Minimum, 1)
	for _, amount := range []commerce.Money{least, 29, 115, 1999, 1608, 10000, 1_234_567_89} {
		if amount < least {
			continue
		}
		s := t.newSale()
		s.request.Amount = amount
		s.open().pay()
		if s.created.Amount != amount || s.payment.Amount != amount {
			t.Fatalf("a charge of %s comes back as %s, and its payment as %s", amount, s.created.Amount, s.payment.Amount)
		}
		t.refund(s.newRefund(amount))
		s.expectRefunds("refunding "+amount.String(), amount)
	}
}
