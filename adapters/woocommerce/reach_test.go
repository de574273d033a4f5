package woocommerce_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters/woocommerce"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

func (r *rig) sellAndHandOver() {
	r.t.Helper()
	r.expect("paid", r.read(r.paid(r.basket(r.Medium, 1))).Status)
	handOver := must(r.shop.OpenCart(r.t.Context(), r.basket(r.Coffee, 2)))(r.t)
	r.expect("true R$ 94,80", strings.HasPrefix(handOver.URL, r.Home+"/"), r.Browser().Follow(r.Home, handOver).Cart().Total)
}

func TestEveryKindOfInstallationIsReached(t *testing.T) {
	for name, options := range map[string]wootest.Options{
		"behind Caddy, which it believes": {Home: "https://loja.example", TrustsProxy: true},
		"behind Caddy, unaware of it":     {Home: "https://loja.example"},
		"in a folder":                     {Folder: "/loja"},
		"plain permalinks":                {PlainPermalinks: true},
		"all at once":                     {Home: "https://loja.example/loja", Folder: "/loja", PlainPermalinks: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := fakeRig(t, options)
			r.sellAndHandOver()
			purchase := r.placed(r.basket(r.Ebook, 1))
			r.expect("GET orders/"+purchase.OrderID, r.callsOf(func() { r.read(purchase) }))
		})
	}
	t.Run("live", func(t *testing.T) { newRig(t, wootest.Live(t).Seed()).sellAndHandOver() })
}

func TestOverHTTPSAStrippedAuthorizationIsMadeUpFor(t *testing.T) {
	for _, c := range []struct {
		strips, seesHTTPS bool
		want              string
	}{{false, true, "[true]"}, {true, true, "[true false]"}, {false, false, "[true false false]"}} {
		r := fakeRig(t, wootest.Options{TrustsProxy: c.seesHTTPS})
		var basic []bool
		r.config.URL = strings.Replace(r.URL, "http:", "https:", 1)
		r.host.Intercept = func(http.RoundTripper) http.RoundTripper {
			return host.RoundTripperFunc(func(request *http.Request) (*http.Response, error) {
				if request = request.Clone(request.Context()); routeOf(request) == "/wc/v3/products" {
					basic = append(basic, request.Header.Get("Authorization") != "")
				}
				if request.URL.Scheme = "http"; c.strips {
					request.Header.Del("Authorization")
				}
				request.Header.Set("X-Forwarded-Proto", "https")
				return http.DefaultTransport.RoundTrip(request)
			})
		}
		r.expect("[Café] "+c.want, r.restart().lookUp(r.Coffee), basic)
	}
}

func TestOverHTTPTheSecretIsNeverSent(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	intercept := r.host.Intercept
	r.host.Intercept = func(network http.RoundTripper) http.RoundTripper {
		return intercept(host.RoundTripperFunc(func(request *http.Request) (*http.Response, error) {
			r.expect("false  ", strings.Contains(request.URL.String(), r.Secret), request.Header.Get("Authorization"), request.Header.Get("Cookie"))
			return network.RoundTrip(request)
		}))
	}
	r.restart().sellAndHandOver()
}

func TestAStaleNonceCostsOneRequest(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	quote := func() { r.expect("R$ 54,90", r.quote(r.basket(r.Coffee, 1)).Total) }
	r.expect("POST batch, POST batch", r.callsOf(quote))
	r.Fake.ExpireNonce()
	r.expect("POST batch, POST batch", r.callsOf(quote))
	r.expect("POST batch", r.callsOf(quote))
}

func TestAChangeOfPermalinksIsFollowed(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	for _, r.Fake.PlainPermalinks = range []bool{false, true} {
		quote := func() { r.expect("R$ 54,90", r.quote(r.basket(r.Coffee, 1)).Total) }
		quote()
		r.ahead += 48 * time.Hour
		r.expect("POST batch", r.callsOf(quote))
	}
}

func TestWhatGoesWrongIsDiagnosed(t *testing.T) {
	const page = "<!DOCTYPE html><html>Blocked by Wordfence</html>"
	r := fakeRig(t, wootest.Options{})
	replace := func(old, with string) fault { return rewrite(strings.NewReplacer(old, with).Replace) }
	for _, c := range []struct {
		strike fault
		kind   commerce.FailureKind
		words  string
		wait   string
	}{
		{answer(403, page), commerce.Misconfigured, "firewall Wordfence", "0s"},
		{answer(503, page), commerce.NothingHappened, "maintenance", "0s"},
		{answer(301, "", "Location", "https://www.loja.example/x"), commerce.Misconfigured, "redirect to https://www.loja.example,", "0s"},
		{answer(429, "", "Retry-After", "30"), commerce.NothingHappened, "limits the rate", "30s"},
		{answer(400, `{"code":"rate_limit_exceeded"}`, "RateLimit-Retry-After", "10"), commerce.NothingHappened, "Store API's rate limit", "10s"},
		{answer(404, `{"code":"rest_no_route"}`), commerce.Misconfigured, "WooCommerce is active", "0s"},
		{answer(401, `{"code":"rest_not_logged_in"}`), commerce.Misconfigured, "closing the API", "0s"},
		{answer(207, `{"responses":[]}`), commerce.Misconfigured, "every step", "0s"},
		{rewrite(func(body string) string { return "Notice: x in y.php\n" + body }), commerce.Misconfigured, "display_errors", "0s"},
		{replace(`"status":201`, `"status":500`), commerce.NothingHappened, "batch", "0s"},
		{replace(`"total_price"`, `"other"`), commerce.Misconfigured, "not an amount", "0s"},
		{replace(`"currency_minor_unit":2`, `"currency_minor_unit":4`), commerce.Misconfigured, "fraction of a centavo", "0s"},
	} {
		r.quote(r.basket(r.Coffee, 1))
		r.once("POST batch", c.strike)
		_, err := r.shop.Quote(t.Context(), r.basket(r.Coffee, 1), nil)
		r.expectFailure(err, c.kind, c.words)
		r.expect(c.wait, commerce.FailureOf(err).RetryAfter)
	}
	r.once("POST batch", rewrite(func(body string) string { return "\ufeff" + body }))
	r.expect("R$ 54,90", r.quote(r.basket(r.Coffee, 1)).Total)

	r.config.Secret = "cs_wrong"
	_, err := r.restart().shop.Place(t.Context(), r.purchase(r.basket(r.Coffee, 1)))
	r.expectFailure(err, commerce.Misconfigured, "Read/Write permission")
	r.expect("0", len(r.Orders()))
}

func TestNewChecksItsSettingsAndCallsNobody(t *testing.T) {
	h := host.System()
	h.Intercept = func(http.RoundTripper) http.RoundTripper { return nil }
	h.LookupEnv = func(name string) (string, bool) { return map[string]string{"KEY": "\ufeffck_1\r\n"}[name], true }
	for want, config := range map[string]woocommerce.Config{
		"<nil>":                         {URL: "https://loja.example/loja/", Key: "{env.KEY}", Secret: "cs_1"},
		"url: the address must start":   {URL: "loja.example", Key: "ck_1", Secret: "cs_1"},
		"url: give the address":         {URL: "https://loja.example/wp-json", Key: "ck_1", Secret: "cs_1"},
		"key: this is the consumer sec": {URL: "https://loja.example", Key: "cs_1", Secret: "ck_1"},
		"secret: this is the consumer":  {URL: "https://loja.example", Key: "ck_1", Secret: "{env.KEY}"},
		"secret: the environment":       {URL: "https://loja.example", Key: "ck_1", Secret: "{env.NONE}"},
		`status: "completed" can mean`:  {URL: "https://loja.example", Key: "ck_1", Secret: "cs_1", Statuses: map[string]string{"completed": "held"}},
	} {
		if _, err := woocommerce.New(config, h); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}

func TestAKeyThatOnlyReadsOrdersNothing(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	recorded := sharedRecording(t, "10.0.2/auth-read-only-key-401").Response
	refuse := answer(recorded.Status, string(recorded.Body))
	r.once(hold, func(request *http.Request, network http.RoundTripper) (*http.Response, error) {
		r.once(hold, refuse) // as it is signed for the other scheme too
		return refuse(request, network)
	})
	_, err := r.shop.Place(t.Context(), r.purchase(r.basket(r.Coffee, 1)))
	r.expectFailure(err, commerce.Misconfigured, "Read/Write permission")
	r.expect("0 500", len(r.Orders()), r.Stock(r.Coffee))
}
