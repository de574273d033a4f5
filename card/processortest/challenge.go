package processortest

import (
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/psp"
)

func (t *trial) challenged() (*purchase, commerce.Challenge) {
	t.Helper()
	t.SkipUnless(t.Answer != nil, "the subject has no Answer")
	p := t.newPurchase(Challenged)
	created, err := p.create()
	t.Must("charging a card that is challenged", err)
	t.restart()
	read := p.read()
	for _, charge := range []psp.Charge{created, read} {
		if charge.Closed || charge.Challenge.URL == "" || len(charge.Payments) > 0 {
			t.Fatalf("%sa challenged charge is %+v, want it open and unpaid, with a Challenge", t.During, charge)
		}
	}
	t.expectMoved(0, 0)
	return p, read.Challenge
}

func checkChallengePassed(t *trial) {
	p, challenge := t.challenged()
	t.Must("passing the challenge", t.Answer(challenge, true))
	p.expectReturned(0)
}

func checkChallengeFailed(t *trial) {
	p, challenge := t.challenged()
	t.Must("failing the challenge", t.Answer(challenge, false))
	p.expectDeclined(p.read())
}

func checkChallengeAbandoned(t *trial) {
	p, challenge := t.challenged()
	t.Must("removing the charge", p.remove())
	t.Must("removing the charge again", p.remove())
	p.expectUnpayable(challenge)
}

func checkRemoveInterrupted(t *trial) {
	t.interrupt(losses, func(under func(func())) {
		p, challenge := t.challenged()
		var err error
		under(func() { err = p.remove() })
		if err != nil {
			t.Must("removing the charge again", p.remove())
		}
		p.expectUnpayable(challenge)
	})
}

func (p *purchase) expectUnpayable(challenge commerce.Challenge) {
	p.Helper()
	_ = p.Answer(challenge, true) // the page may well be gone
	p.expectDead(p.read())
}
