package checkout

import (
	"maps"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func TestAGetCallsNeitherShopNorBank(t *testing.T) {
	r := newRig(t)
	get := func(id string, want commerce.Status) {
		t.Helper()
		before := maps.Clone(r.calls)
		if status := r.get(id).Status; status != want || len(before) == 0 || !maps.Equal(r.calls, before) {
			t.Errorf("it is %s, want %s; the calls went from %v to %v", status, want, before, r.calls)
		}
	}
	ready := r.ready()
	get(ready, commerce.Ready)
	id, charge := r.charged()
	r.psp.pay(charge, 1999)
	r.setClock(r.now.Add(time.Minute)) // a poll is overdue
	get(id, commerce.Completing)
	r.pass(7 * time.Hour)
	get(id, commerce.Completed)
	get(ready, commerce.Canceled)
}
