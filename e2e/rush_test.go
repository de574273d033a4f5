package e2e

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

const (
	ebookPrice    = 1999
	ebooksInStock = 10_000
)

type plan int

const (
	justPay plan = iota
	changeAndPay
	underpayAndPay
	payTwice
	cancelUnpaid
	cancelAndPayLate
)

var plans = []plan{justPay, justPay, justPay, justPay, justPay, changeAndPay, underpayAndPay, payTwice, cancelUnpaid, cancelAndPayLate}

type purchase struct {
	plan plan
	// silent payments come with no webhook from the bank.
	silent bool
	// code is the last Pix that was paid.
	code string
	// last is the checkout in its final status.
	last reply
	// paid is what the buyer means to pay for the order, and stray all else that was sent.
	paid, stray commerce.Money
}

// rush is a platform with many purchases under way.
type rush struct {
	*platform
	// nodes serve the site. They take requests in turn, and all get each write at once.
	nodes     []*site
	purchases []*purchase
	buyers    sync.WaitGroup

	underWay, replies, turn atomic.Int64
	// cutOff counts the requests that got no answer, and unavailable those that got 503.
	cutOff, unavailable atomic.Int64
	// twins counts the writes whose copies were answered by different nodes.
	twins atomic.Int64
}

func newRush(s *site, nodes ...*site) *rush {
	s.control("products/ebook", object{"stock": ebooksInStock})
	// The platform keeps the key that it discovered first, whatever a restart says.
	return &rush{platform: (&site{Backends: s.Backends, t: s.t, known: s.known}).newPlatform(), nodes: nodes}
}

func randomPurchase(random *rand.Rand) *purchase {
	return &purchase{plan: plans[random.IntN(len(plans))], silent: random.IntN(3) == 0}
}

func (r *rush) begin(p *purchase, ended func()) {
	r.purchases = append(r.purchases, p)
	r.underWay.Add(1)
	r.buyers.Go(func() {
		defer ended()
		defer r.underWay.Add(-1)
		r.buy(p)
	})
}

func (r *rush) buy(p *purchase) {
	path := sessions + "/" + r.insist(http.MethodPost, sessions, ebook).expect("status", "ready_for_complete").text("id")
	code, price := r.newCode(path, ""), commerce.Money(ebookPrice)
	pay := func(amount commerce.Money, force bool) commerce.Money {
		p.code = code
		check(r.t, r.site.Bank.Pay(pixtest.PayRequest{Code: code, Amount: amount, Silent: p.silent, Force: force}))
		return amount
	}
	switch p.plan {
	case cancelUnpaid, cancelAndPayLate:
		p.last = r.insist(http.MethodPost, path+"/cancel", nil).expect("status", "canceled")
		if p.plan == cancelAndPayLate {
			p.stray = pay(price, true)
		}
		return
	case changeAndPay:
		r.insist(http.MethodPut, path, object{"line_items": []object{line("ebook", 2)}, "buyer": ana}).expect("line_items/0/quantity", "2")
		code, price = r.newCode(path, code), 2*price
	case underpayAndPay:
		p.stray = pay(price-1, false)
		code = r.newCode(path, code)
	}
	if p.paid = pay(price, false); p.plan == payTwice {
		p.stray = pay(price, true)
	}
	r.patiently("checkout "+path+" to be completed", func() bool {
		p.last = r.insist(http.MethodGet, path, nil)
		return p.last.text("status") == "completed"
	})
}

// newCode completes until there is a charge other than the old one. An attempt that a
// kill cut short may end with no order and no charge.
func (r *rush) newCode(path, old string) (code string) {
	r.patiently("a charge for "+path, func() bool {
		code = r.insist(http.MethodPost, path+"/complete", withPix).pixCode()
		return code != "" && code != old
	})
	return code
}

// insist gets a request answered. All copies of a write have one key, and must get one reply.
func (r *rush) insist(method, path string, payload any) reply {
	key, copies := newKey(), len(r.nodes)
	if method == http.MethodGet {
		key, copies = "", 1
	}
	var (
		turn    = int(r.turn.Add(1))
		answers = make([]reply, copies)
		from    = make([]*site, copies)
		senders sync.WaitGroup
	)
	for i := range copies {
		senders.Go(func() { answers[i], from[i] = r.repeat(turn+i, method, path, payload, key) })
	}
	if senders.Wait(); r.t.Failed() {
		r.t.FailNow()
	}
	first, last := answers[0], answers[copies-1]
	if first.status/100 != 2 {
		r.t.Fatalf("%s %s: HTTP %d %s", method, path, first.status, first.body)
	}
	if first.status != last.status || !bytes.Equal(first.body, last.body) {
		r.t.Fatalf("%s %s got two replies under one key:\nHTTP %d %s\nHTTP %d %s", method, path, first.status, first.body, last.status, last.body)
	}
	if from[0] != from[copies-1] {
		r.twins.Add(1)
	}
	r.replies.Add(1)
	return first
}

// repeat sends a request to one node after another, until it has an answer other than 503.
func (r *rush) repeat(turn int, method, path string, payload any, key string) (answer reply, from *site) {
	r.patiently(method+" "+path, func() bool {
		var err error
		for range r.nodes {
			from, turn = r.nodes[turn%len(r.nodes)], turn+1
			if answer, err = r.try(from.take(r.signed(method, path, payload, key))); !errors.Is(err, syscall.ECONNREFUSED) {
				break
			}
		}
		switch {
		case errors.Is(err, syscall.ECONNREFUSED):
		case err != nil:
			r.cutOff.Add(1)
		case answer.status == http.StatusServiceUnavailable:
			r.unavailable.Add(1)
			answer.expectRetry()
		default:
			return true
		}
		return false
	})
	return answer, from
}

// take has a request go to this Caddy, whichever address it was signed for.
func (s *site) take(request *http.Request) *http.Request {
	request.URL.Host = s.URLs.Gateway[len("http://"):]
	return request
}

func (r reply) expectRetry() reply {
	r.t.Helper()
	if r.status != http.StatusServiceUnavailable || r.header.Get("Retry-After") == "" {
		r.t.Errorf("got HTTP %d with Retry-After %q; want 503 with one\n%s", r.status, r.header.Get("Retry-After"), r.body)
	}
	return r
}

// patiently is eventually at a pace that leaves the machine to Caddy. A purchase may
// have to outlast many faults.
func (r *rush) patiently(what string, done func() bool) {
	for began := time.Now(); !done(); {
		if r.t.Failed() {
			r.t.FailNow()
		}
		waited := time.Since(began)
		if waited > 3*time.Minute {
			r.t.Fatal("gave up waiting for " + what)
		}
		time.Sleep(100*time.Millisecond + rand.N(200*time.Millisecond) + min(waited/4, 2*time.Second))
	}
}
