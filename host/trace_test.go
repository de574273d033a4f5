package host_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/caddybcp/caddy-bcp/host"
)

func TestATraceGoesToTheShopAlone(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Header.Get("Traceparent")+r.Header.Get("Tracestate"))
	})
	shop, other := httptest.NewServer(echo), httptest.NewServer(echo)
	defer shop.Close()
	defer other.Close()
	h, ctx := host.System(), host.WithTrace(t.Context(), host.Trace{Parent: "parent", State: "state"})
	ofShop := h.NewShopClient(&url.URL{Scheme: "http", Host: shop.Listener.Addr().String()})
	for _, test := range []struct {
		name      string
		client    *host.Client
		url, want string
	}{
		{"the shop", ofShop, shop.URL, "parentstate"},
		{"the shop's token service", ofShop, other.URL, ""},
		{"a PSP", h.NewClient(nil), shop.URL, ""},
	} {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, test.url, nil)
		if reply, err := test.client.Do(request); err != nil || string(reply.Body) != test.want {
			t.Errorf("%s got %q, %v", test.name, reply.Body, err)
		}
	}
}
