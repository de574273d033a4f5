package records

import (
	"encoding/json/v2"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

func TestListingsAreNarrowedAndGoOn(t *testing.T) {
	r := newRig(t)
	expired, anonymous, refunded := open("chk_expired", rui), open("chk_anonymous", rui), sold("chk_refunded", rui)
	expired.ExpiresAt, anonymous.Owner = epoch, ""
	refunded.Order.Events = []commerce.OrderEvent{{Status: commerce.OrderRefunded}, {Status: commerce.OrderShipped}}
	for i, c := range []*store.Checkout{expired, anonymous, open("cart_1", rui), refunded, sold("chk_paid", rui)} {
		c.CreatedAt = epoch.Add(time.Duration(i-10) * time.Minute)
		r.add(c, store.Commit{})
	}
	r.of("outra").add(sold("chk_elsewhere", rui), store.Commit{})
	ids := func(listing Listing, err error) (ids string) {
		check(t, err)
		for _, p := range listing.Purchases {
			ids += strings.TrimPrefix(p.ID, "chk_") + " "
		}
		return ids
	}
	first, err := r.Checkouts(t.Context(), Filter{Limit: 2})
	equal(t, ids(first, err), "paid refunded ")
	for filter, want := range map[Filter]string{
		{To: first.MoreBefore}: "anonymous expired ", {Status: "Expired"}: "expired ", {Status: "cancelled"}: "",
		{Platform: "anonymous"}: "anonymous ", {Platform: "AGENT.example", From: refunded.CreatedAt}: "paid refunded ",
	} {
		equal(t, ids(r.Checkouts(t.Context(), filter)), want)
	}
	equal(t, ids(r.Orders(t.Context(), Filter{Status: "refunded"})), "refunded ")
	for _, filter := range []Filter{{Status: "ready"}, {Limit: -1}, {Limit: mostLimit + 1}} {
		if _, err := r.Orders(t.Context(), filter); err == nil {
			t.Errorf("%+v is taken", filter)
		}
	}
}

func TestATimelineIsFoundByEachNameAndHoldsNothingPrivate(t *testing.T) {
	r, c := newRig(t), sold("chk_1", zuleide)
	const secret = "s3cret"
	c.Link, c.Platform.WebhookURL, c.HandOver.OrderURL, c.Order.URL, c.ShopState = secret, secret, secret, secret, []byte(secret)
	c.Order.Events = []commerce.OrderEvent{
		{Note: "Zuleide"}, {Status: commerce.OrderShipped, Shipment: commerce.Shipment{TrackingURL: secret}},
		{Invoice: commerce.Invoice{AccessKey: "1", DANFEURL: secret}}, {Return: &commerce.Return{Reason: "Zuleide", ShippingCode: secret}},
	}
	a := c.Attempts[0]
	a.Code, a.ShopOrderURL, a.Card.Challenge.URL, a.Card.Digest = secret, secret, secret, secret
	a.Refunds = []*store.Refund{{ID: "back", Note: "Zuleide"}}
	r.add(c, store.Commit{})
	for _, name := range []string{"chk_1", "ord_chk_1", "ref_chk_1", "id_chk_1", " #no_chk_1\r"} {
		timeline, err := r.Timeline(t.Context(), TimelineWish{name})
		check(t, err)
		text, err := json.Marshal(timeline)
		if err != nil || timeline.ID != c.ID || len(timeline.Events) != 7 || strings.Contains(string(text), secret) || strings.Contains(string(text), "Zuleide") {
			t.Errorf("%v: %q has the timeline %s", err, name, text)
		}
		if _, err := r.of("outra").Timeline(t.Context(), TimelineWish{name}); err == nil {
			t.Errorf("another shop finds %q", name)
		}
	}
}
