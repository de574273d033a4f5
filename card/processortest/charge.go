package processortest

import (
	"errors"
	"fmt"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/psp"
)

func checkDescription(t *trial) {
	account, handler := t.processor.Account(), t.processor.Handler()
	if t.Wire.Sent() > 0 {
		t.Complain("making and describing the processor calls the PSP")
	}
	t.keepsQuiet("the account", account.ID)
	t.keepsQuiet("the handler", fmt.Sprintf("%+v", handler))
	if handler.ID == "" || (handler.Name == "" && handler.Instructions == "") {
		t.Complain("the handler needs an ID, and a Name or Instructions")
	}
	t.restart()
	if again := t.processor.Account(); account.ID == "" || again != account {
		t.Complain("the account is %+v, and %+v after a restart", account, again)
	}
}

func checkApproved(t *trial) {
	p := t.newPurchase(Approved)
	created, err := p.create()
	t.Must("charging a good card", err)
	t.restart()
	read := p.expectPaid(p.read())
	if created.Closed && p.expectPaid(created).Payments[0].ID != read.Payments[0].ID {
		t.Complain("the payment's id has changed")
	}
	t.Must("removing a paid charge", p.remove())
	p.expectReturned(0)
	if _, other := t.paid(); other.Payments[0].ID == read.Payments[0].ID {
		t.Complain("two payments have one id")
	}
}

func checkDeclined(t *trial) {
	p := t.newPurchase(Declined)
	created, err := p.create()
	t.Must("charging a card that is declined", err)
	if created.Closed {
		p.expectDeclined(created)
	}
	t.restart()
	p.expectDeclined(p.read())
	t.Must("removing a declined charge", p.remove())
	p.expectDead(p.read())
}

func checkBadToken(t *trial) {
	spent, _ := t.paid()
	used := spent.request.Card.Token
	for what, token := range map[string]commerce.Secret{
		"spent": used, "unknown": used[:len(used)/2] + "0a0a0a0a0a0a", "malformed": `../é&amount=1 "token"`, "empty": "",
	} {
		t.During = "with a token that is " + what + ": "
		p := t.newPurchase(Approved)
		p.request.Card.Token = token
		switch _, err := p.create(); {
		case err == nil:
			p.expectDeclined(p.read())
		case failsAs(err, commerce.Refused):
			t.expectMoved(0, 0)
		default:
			t.Complain("the failure is %q, want a decline or a refusal", err)
		}
	}
}

func checkUnknownCharge(t *trial) {
	t.paid()
	p := t.newPurchase(Approved)
	if _, err := p.tryRead(); !errors.Is(err, psp.ErrNoCharge) {
		t.Complain("reading a charge that was never made gives %v, want ErrNoCharge", err)
	}
	t.Must("removing a charge that was never made", p.remove())
}

func checkUnsaved(t *trial) {
	p, asked := t.newPurchase(Approved), false
	p.request.SaveID = func(string) error {
		asked = true
		return errors.New("the disk is full")
	}
	_, err := p.create()
	t.SkipUnless(asked, "the processor does not call SaveID")
	if captured, _ := t.moved(); err == nil || captured != 0 {
		t.Complain("the charge goes on although its id could not be saved")
	}
}

// checkChargeInterrupted follows each failure as the gateway does.
func checkChargeInterrupted(t *trial) {
	t.interrupt(losses, func(under func(func())) {
		p := t.newPurchase(Approved)
		var err error
		under(func() { _, err = p.create() })
		captured, _ := t.moved()
		switch {
		case failsAs(err, commerce.UnknownOutcome) && captured == 0:
			p.abandon()
			return
		case failsAs(err, commerce.Refused):
			t.Complain("a fault of the network is taken for a refusal")
			return
		case err != nil && !failsAs(err, commerce.UnknownOutcome):
			if captured != 0 {
				t.Complain("the card was charged, and the failure %q promises that it was not", err)
			}
			_, err = p.create()
			t.Must("charging again", err)
		}
		p.expectReturned(0)
	})
}

// abandon removes a charge that may not exist.
func (p *purchase) abandon() {
	p.Helper()
	p.Must("removing the charge", p.remove())
	if charge, err := p.tryRead(); !errors.Is(err, psp.ErrNoCharge) {
		p.Must("reading the removed charge", err)
		p.expectDead(charge)
	}
}
