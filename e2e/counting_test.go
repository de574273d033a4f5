package e2e

import (
	"bytes"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

// countCalls stands before a shop, and returns the address at which it counts.
func countCalls(t *testing.T, shop string) (address string, calls *atomic.Int64) {
	target, err := url.Parse(shop)
	check(t, err)
	calls = new(atomic.Int64)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		calls.Add(1)
		r.SetURL(target)
		if body, _ := io.ReadAll(r.In.Body); len(body) > 0 {
			r.Out.Body = io.NopCloser(bytes.NewReader(body)) // for the same reason as in lossyProxy
		}
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL, calls
}

func (s *site) jobsOf(shopID string) (jobs int) {
	s.t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(s.dir, "bcp.db")+"?_pragma=busy_timeout(60000)")
	check(s.t, err)
	defer db.Close()
	check(s.t, db.QueryRow(`SELECT COUNT(*) FROM river_job WHERE args->>'shop' = $1`, shopID).Scan(&jobs))
	return jobs
}

func TestATenantWithNothingOpenCausesNoCallAndNoJob(t *testing.T) {
	t.Parallel()
	idle, busy := newTenantShop(t, "serena"), newTenantShop(t, "aurora")
	var shopCalls *atomic.Int64
	idle.setting("shop")["url"], shopCalls = countCalls(t, idle.URLs.Shop)
	bankCallsOfSetup := idle.Bank.Calls()
	h := startNeighbours(t, idle, busy)
	expectQuiet := func(when string, quotes int64) {
		t.Helper()
		if shop, bank, jobs := shopCalls.Load(), idle.Bank.Calls()-bankCallsOfSetup, h.jobsOf(idle.id); shop != quotes || bank != 0 || jobs != 0 {
			t.Errorf("%s: %d calls to the shop, %d to the bank and %d jobs; want %d, 0 and 0", when, shop, bank, jobs, quotes)
		}
	}
	expectQuiet("once added", 0)
	p := idle.newPlatform()
	p.create(ebook).expectHTTP(http.StatusCreated)
	p.cancel(p.create(ebook).text("id")).expect("status", "canceled")
	expectQuiet("after two quotes", 2)

	h.kill()
	h.start()
	neighbour := busy.newPlatform()
	busy.pay(neighbour.complete(neighbour.ready()))
	neighbour.awaitWebhook(1)
	if h.jobsOf(busy.id) == 0 {
		t.Error("the neighbour's sale has left no job to count")
	}
	expectQuiet("after a restart and a neighbour's sale", 2)
}

func TestOnWooCommerceAWriteIsOneShopCallAndAGetIsNone(t *testing.T) {
	t.Parallel()
	store := wootest.NewFake(t, wootest.Options{Version: wootest.Version109}).Merchant(t).Seed()
	address, calls := countCalls(t, store.URL)
	s := newSite(t)
	s.replaceShop(fmt.Sprintf("shop woocommerce %s {\nkey %s\nsecret %s\n}", address, store.Key, store.Secret))
	s.start()
	w := wooSale{Store: store, platform: s.newPlatform()}
	var lines []object
	for i := range 20 {
		lines = append(lines, object{"item": object{"id": store.Product(fmt.Sprint("Caneca ", i), object{"regular_price": "10"})}, "quantity": 1})
	}
	w.checkout(nil, lines[0])
	calls.Store(0)
	id := w.checkout([]string{store.Coupon}, lines...).text("id")
	w.want("calls for a create and an update", "2", calls.Swap(0))
	w.get(sessions+"/"+id).expect("status", "ready_for_complete")
	w.want("calls for a get", "0", calls.Load())
}
