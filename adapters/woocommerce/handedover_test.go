package woocommerce_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

// handedOver opens a cart with a coffee, and returns its address too.
func (r *rig) handedOver(attribution map[string]string) (adapters.Purchase, string) {
	r.t.Helper()
	purchase := r.purchase(r.basket(r.Coffee, 1))
	purchase.Basket.HandOver, purchase.Basket.Extras.Attribution = purchase.Reference, attribution
	purchase.StartedAt, purchase.Method = r.host.Now(), adapters.Method{Kind: "shop", InShop: true}
	return purchase, must(r.shop.OpenCart(r.t.Context(), purchase.Basket))(r.t).URL
}

// tiedTo reads like "105 held", or "none".
func (r *rig) tiedTo(purchase adapters.Purchase) string {
	r.t.Helper()
	order, found, err := r.shop.FindHandedOver(r.t.Context(), purchase)
	switch {
	case err != nil:
		return err.Error()
	case !found:
		return "none"
	}
	return fmt.Sprint(order.ID, " ", order.Status)
}

// TestTieBack has a tape of its own, as it lists all the orders of the last minutes.
func TestTieBack(t *testing.T) {
	wootest.Each(t, func(t *testing.T, merchant *wootest.Merchant) {
		defer record(t, merchant, tieBackTape)()
		r := newRig(t, merchant.Seed())
		r.AcceptTransfers()
		ours, address := r.handedOver(map[string]string{"campaign_source": "revista", "campaign_id": "verao"})
		theirs, theirAddress := r.handedOver(nil)

		other := r.BuyAfter(theirAddress, r.Coffee)
		r.BuyAfter(r.Home+"/?utm_source=revista", r.Coffee)
		r.BuyAfter(address, r.Ebook)
		r.expect("none, "+other+" held", r.tiedTo(ours)+",", r.tiedTo(theirs))

		id := r.BuyAfter(address, r.Coffee)
		r.expect(id+" held", r.tiedTo(ours))
		const origin = "_wc_order_attribution_utm_"
		r.expect("revista verao caddy-bcp", r.Field(id, origin+"source"), r.Field(id, origin+"id"), r.Field(other, origin+"source"))
		for _, step := range [][2]string{{"failed", "none"}, {"cancelled", "none"}, {"processing", id + " paid"}} {
			r.edit("orders/"+id, object{"status": step[0]})
			r.expect(step[1], r.restart().tiedTo(ours))
		}

		ours.OrderID, theirs.OrderID = id, id
		order, found, err := r.shop.Find(t.Context(), ours)
		r.expect("paid R$ 54,90 true <nil> paid", order.Status, order.Total, found, err, r.read(ours).Status)
		_, err = r.shop.Order(t.Context(), theirs)
		r.expectFailure(err, commerce.Refused, "no order of this purchase")

		// The shop must take the time for UTC, whatever its own zone.
		ours.StartedAt = time.Now().Add(20 * time.Minute)
		r.expect("none", r.restart().tiedTo(ours))
	})
}

func TestACartsLinkHasNoMark(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	r.expect(r.Home+"/checkout/", must(r.shop.OpenCart(t.Context(), r.basket(r.Coffee, 1)))(t).URL)
}

func TestABusyShopIsReadInBoundedStepsAndOnceForAll(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	r.AcceptTransfers()
	ours, address := r.handedOver(nil)
	theirs, _ := r.handedOver(nil)
	id := r.BuyAfter(address, r.Coffee)
	for range 400 {
		r.BuyAfter(r.Home, r.Ebook)
	}
	r.Fake.AgeOrders(10 * time.Minute)
	poll := func(purchase adapters.Purchase) (result string) {
		calls := r.callsOf(func() { result = r.tiedTo(purchase) })
		return fmt.Sprint(result, " in ", strings.Count(calls, "GET orders"))
	}

	_, _, err := r.shop.FindHandedOver(t.Context(), ours)
	r.expectFailure(err, commerce.NothingHappened, "not all been read")
	wait, waits := errors.AsType[adapters.OrderWait](err)
	r.expect("true 3", waits && wait.ConcernsOneOrder(), strings.Count(strings.Join(r.calls, ","), "GET orders"))
	// The sweep goes on where it was, past a failure and a deletion.
	r.once("GET orders", answer(http.StatusServiceUnavailable, ""))
	_, _, err = r.shop.FindHandedOver(t.Context(), ours)
	r.expectFailure(err, commerce.NothingHappened, "503")
	r.Call("DELETE", fmt.Sprint("orders/", r.Orders()[0].ID, "?force=true"), nil, nil)
	r.expect("none in 3", poll(theirs))
	r.expect("none in 1", poll(theirs))
	r.expect(id+" held in 2", poll(ours))
}

func TestOrdersAreReadFromWhereACheckoutNeedsThem(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	for _, step := range []struct {
		what          string
		started, date time.Duration
		want          string
	}{
		{"the first", 0, time.Hour, "10T11:45"},
		{"again, by the shop's clock", 0, 2 * time.Hour, "10T12:58"},
		{"a newer checkout", time.Hour, 2 * time.Hour, "10T13:58"},
		{"an older one", -time.Hour, 2 * time.Hour, "10T10:45"},
		{"after days with none", 72 * time.Hour, 73 * time.Hour, "13T11:45"},
	} {
		var asked url.Values
		r.once("GET orders", func(request *http.Request, network http.RoundTripper) (*http.Response, error) {
			asked = request.URL.Query()
			return answer(http.StatusOK, "[]", "Date", now.Add(step.date+59*time.Second).Format(http.TimeFormat))(request, network)
		})
		r.tiedTo(adapters.Purchase{Reference: "ab", StartedAt: now.Add(step.started)})
		r.expect(step.what+" 2026-03-"+step.want, step.what, asked.Get("modified_after")[:16])
	}
}
