package providertest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
	"github.com/caddybcp/caddy-bcp/psp"
)

// maxRequests is the most that one call may make.
const maxRequests = 20

var interruptions = []struct {
	name   string
	strike hosttest.Fault
}{
	{"it is lost", hosttest.HangUp},
	{"its reply is lost", hosttest.AfterEffect(hosttest.HangUp)},
	{"it takes effect and a proxy answers 504", hosttest.AfterEffect(hosttest.Page(http.StatusGatewayTimeout, "Gateway Timeout"))},
	{"it takes effect and a firewall answers 403", hosttest.AfterEffect(hosttest.Page(http.StatusForbidden, "Access denied"))},
	{"it takes effect and a firewall answers 406", hosttest.AfterEffect(hosttest.Page(http.StatusNotAcceptable, "Access denied"))},
	{"it takes effect and the deadline passes", hosttest.AfterEffect(hosttest.GiveUp)},
}

// interrupt plays a scene for each way to spoil each request of a call. The scene
// hands that call to spoiled, which leaves a restarted provider behind.
func (t *trial) interrupt(name string, scene func(spoiled func(method) error)) {
	t.Helper()
	for _, interruption := range interruptions {
		for n, struck := 1, true; struck; n++ {
			t.During = fmt.Sprintf("request %d of %s, when %s: ", n, name, interruption.name)
			if n > maxRequests {
				t.Fatalf("%sthe requests do not end", t.During)
			}
			scene(func(run method) (err error) {
				t.Helper()
				t.restart()
				if struck, err = t.under(hosttest.OnlyAt(n, interruption.strike), run); !struck {
					t.Must("a call that met no fault", err)
				}
				if !struck && n == 1 {
					t.Fatalf("%s sends nothing through the host", name)
				}
				if err != nil && commerce.FailureOf(err).Kind == commerce.Refused {
					t.Complain("the failure is a refusal, which is final: %v", err)
				}
				t.restart()
				return err
			})
		}
	}
}

// judgeOutcome holds what a call returned against what it did.
func (t *trial) judgeOutcome(err error, tookEffect bool) {
	t.Helper()
	switch {
	case err == nil && !tookEffect:
		t.Complain("the call succeeds, with no effect")
	case err != nil && tookEffect && commerce.FailureOf(err).Kind != commerce.UnknownOutcome:
		t.Complain("the call took effect, which its failure denies: %v", err)
	}
}

func checkCreateInterrupted(t *trial) {
	start := func(spoiled func(method) error) (s *sale, before []string) {
		s, before = t.newSale(), t.payable()
		err := spoiled(func(ctx context.Context) error { return errorOf(s.create(ctx)) })
		t.judgeOutcome(err, len(t.payableSince(before)) > 0)
		return s, before
	}
	t.interrupt("CreateCharge", func(spoiled func(method) error) {
		s, before := start(spoiled)
		s.open().expectOpen("the charge", s.created)
		t.expectPayable(before, "repeating the call", s.created.ID)
	})
	t.interrupt("CreateCharge", func(spoiled func(method) error) {
		s, before := start(spoiled)
		t.Must("removing the charge by its Reference", t.call(t.removing(s.bareKey())))
		t.expectPayable(before, "removing the charge by its Reference")
	})
}

// checkReadInterrupted wants the whole truth or an error.
func checkReadInterrupted(t *trial) {
	s := t.paidSale()
	t.refund(s.newRefund(1000))
	want := []psp.Payment{s.readPayment()}
	for _, key := range []psp.ChargeKey{s.key(), s.bareKey()} {
		t.interrupt("Charge", func(spoiled func(method) error) {
			var got psp.Charge
			err := spoiled(func(ctx context.Context) (err error) {
				got, err = t.provider.Charge(ctx, key)
				return err
			})
			if errors.Is(err, psp.ErrNoCharge) {
				t.Complain("a paid charge passes for unknown")
			}
			if err == nil && !slices.EqualFunc(got.Payments, want, samePayment) {
				t.Complain("the payments read %+v, want %+v", got.Payments, want)
			}
		})
	}
}

func checkRemoveInterrupted(t *trial) {
	for _, keyOf := range []func(*sale) psp.ChargeKey{(*sale).key, (*sale).bareKey} {
		t.interrupt("RemoveCharge", func(spoiled func(method) error) {
			before := t.payable()
			remove := t.removing(keyOf(t.openSale()))
			err := spoiled(remove)
			t.judgeOutcome(err, len(t.payableSince(before)) == 0)
			t.Must("repeating the call", t.call(remove))
			t.expectPayable(before, "repeating the call")
		})
	}
}

func checkRefundInterrupted(t *trial) {
	t.interrupt("Refund", func(spoiled func(method) error) {
		s := t.paidSale()
		request := s.newRefund(1000)
		err := spoiled(t.refunding(request))
		t.judgeOutcome(err, len(s.refunds()) > 0)
		t.refund(request)
		s.expectRefunds("repeating the call", request.Amount)
	})
	t.interrupt("a repeated Refund", func(spoiled func(method) error) {
		s := t.paidSale()
		request := s.newRefund(1000)
		t.refund(request)
		_ = spoiled(t.refunding(request)) // Any failure but a refusal will do.
		s.endRefunds(true)
		t.expectStatus("the refund", request, psp.RefundDone)
		s.expectRefunds("repeating the call", request.Amount)
	})
}
