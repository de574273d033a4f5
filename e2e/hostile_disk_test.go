//go:build linux

package e2e

import (
	"net/http"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// With no size allowed to a file, every write to one fails, as on a disk that is full.
func (s *site) fillDisk() { s.limit(unix.RLIMIT_FSIZE, 0) }
func (s *site) freeDisk() { s.limit(unix.RLIMIT_FSIZE, unix.RLIM_INFINITY) }

func TestOnAFullDiskNothingIsSoldAndNothingPaidIsLost(t *testing.T) {
	t.Parallel()
	s := newSite(t, "\treverse_proxy ", "\tbcp_ready "+readyPath+"\n\treverse_proxy ")
	s.startCapped()
	p := s.newPlatform()
	p.buy()
	unplaced, charged := p.ready(), p.complete(p.ready())
	link, before := charged.text("continue_url"), s.footprint()
	completion := p.completion(unplaced)

	s.fillDisk()
	s.pay(charged)
	for range 20 {
		for _, refused := range []reply{p.create(ebook), p.send(completion), p.cancel(unplaced)} {
			if refused.expectError(503, "gateway_unavailable", "same request again"); refused.header.Get("Retry-After") == "" {
				t.Error("no Retry-After")
			}
		}
	}
	p.get(sessions+"/"+unplaced).expect("status", "ready_for_complete")
	openPage(t, link).expect(http.StatusOK)
	openPage(t, s.URLs.Gateway+"/").expect(http.StatusOK)
	if orders, charges := s.orders(), s.Bank.Charges(); orders != "paid 1999, held 1999" || len(charges) != 2 {
		t.Errorf("with nothing written down, the shop has %s and the bank %v", orders, charges)
	}
	s.awaitLog("the database cannot be used")
	s.awaitReadiness(http.StatusServiceUnavailable)

	s.freeDisk()
	s.awaitReadiness(http.StatusOK)
	p.awaitWebhook(2).expect("checkout_id", charged.text("id"))
	s.pay(p.persist(completion))
	p.awaitWebhook(3).expect("checkout_id", unplaced)
	s.awaitOrders("paid 1999, paid 1999, paid 1999")
	s.awaitFootprint(before)
	if logged := strings.Count(s.log(), `"level":"error"`); logged != 1 {
		t.Errorf("the outage was logged as %d errors", logged)
	}
}

func TestADiskThatFillsWhileTheShopPlacesAnOrderLeavesOneOrder(t *testing.T) {
	s, f := newFrontedSite(t, "shop 5s", "shop 3s", "psp 5s", "psp 3s")
	s.startCapped()
	p := s.newPlatform()
	completion := p.completion(p.ready())
	f.instead.Store(new(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost && r.URL.Path == "/api/pedidos" {
			s.fillDisk()
		}
		return false
	}))
	p.send(completion).expectError(503, "gateway_unavailable", "")
	f.instead.Store(nil)
	if orders, charges := s.orders(), s.Bank.Charges(); orders != "held 1999" || len(charges) != 0 {
		t.Fatalf("the shop has %s and the bank %v", orders, charges)
	}
	s.freeDisk()
	expectOneSale(p, p.persist(completion))
}
