package webhook

import (
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/outbound"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

func TestTheWebhookIsTheOneInTheProfileToday(t *testing.T) {
	r := newRig(t)
	r.sell(r.server.URL + "/old")
	r.answer(status(500))
	equal(t, r.try(), store.DeliveryPending)
	equal(t, r.targets(), []string{"/old"}) // the profile could not be read

	r.publish("")
	r.elapsed.Add(int64(day))
	equal(t, r.try(), store.DeliveryPending)
	equal(t, r.targets(), []string{"/old"})

	r.publish(r.server.URL + "/new")
	r.elapsed.Add(int64(day))
	equal(t, r.try(), store.Delivered)
	equal(t, r.targets(), []string{"/old", "/new"})
}

func TestOutsideDevelopmentLoopbackIsNotDialled(t *testing.T) {
	for _, scheme := range []string{"http://", "https://"} {
		r := newRig(t)
		r.sender.Platforms = r.platforms(false)
		r.sell(scheme + r.server.Listener.Addr().String() + "/orders")
		equal(t, r.try(), store.DeliveryPending)
		equal(t, r.connections.Load(), 0)
		if log := r.log.String(); !strings.Contains(log, outbound.ErrForbidden.Error()) {
			t.Errorf("the log is:\n%s", log)
		}
	}
}

func TestAURLThatCannotBeCalledIsNeitherCalledNorLogged(t *testing.T) {
	for _, pattern := range []string{
		"ftp://HOST/s3cret", "http://user:s3cret@HOST/orders", "/s3cret", "http://HOST/s3cret%zz", "http://HOST/orders?token=s3cret%",
	} {
		t.Run(pattern, func(t *testing.T) {
			r := newRig(t)
			r.sell(strings.Replace(pattern, "HOST", r.server.Listener.Addr().String(), 1))
			equal(t, r.try(), store.DeliveryPending)
			equal(t, r.targets(), nil)
			if log := r.log.String(); !strings.Contains(log, "not delivered") || strings.Contains(log, "s3cret") {
				t.Errorf("the log is:\n%s", log)
			}
		})
	}
}

func TestOddURLsGetASignatureThatVerifies(t *testing.T) {
	for suffix, want := range map[string]string{
		"": "/", "/orders#top": "/orders", "/pedidos/ação": "/pedidos/a%C3%A7%C3%A3o", "/a%2Fb": "/a%2Fb", "/orders?a=1;2": "/orders?a=1;2",
		"/orders?de=ação": "/orders?de=a%C3%A7%C3%A3o",
	} {
		t.Run(suffix, func(t *testing.T) {
			r := newRig(t)
			_, err := r.sender.post(t.Context(), r.server.URL+suffix, protocol.BCP, store.Delivery{ID: "hook"}, []byte("{}"))
			check(t, err)
			equal(t, r.targets(), []string{want})
			r.verify(r.webhooks()[0])
		})
	}
}
