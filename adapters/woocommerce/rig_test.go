package woocommerce_test

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/woocommerce"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

type object = map[string]any

// rig is an adapter on a seeded shop, with the network and the clock in the test's hands.
type rig struct {
	*wootest.Store
	t      *testing.T
	shop   *woocommerce.Shop
	config woocommerce.Config
	host   host.Host
	log    bytes.Buffer
	// ahead is added to the clock. The shop takes signatures up to 15 minutes off.
	ahead time.Duration

	mu sync.Mutex
	// calls reads like "POST orders/batch".
	calls  []string
	faults map[string]fault
}

type fault func(request *http.Request, network http.RoundTripper) (*http.Response, error)

func newRig(t *testing.T, store *wootest.Store) *rig {
	r := &rig{Store: store.For(t), t: t, host: host.System(), faults: map[string]fault{}}
	r.config = woocommerce.Config{URL: store.URL, Key: store.Key, Secret: store.Secret}
	r.host.PublicURL = store.Home
	r.host.Logger = slog.New(slog.NewTextHandler(&r.log, nil))
	r.host.Now = func() time.Time { return time.Now().Add(r.ahead) }
	r.host.Intercept = func(network http.RoundTripper) http.RoundTripper {
		network = recording(network)
		return host.RoundTripperFunc(func(request *http.Request) (*http.Response, error) {
			if strike := r.note(request); strike != nil {
				return strike(request, network)
			}
			return network.RoundTrip(request)
		})
	}
	return r.restart()
}

func fakeRig(t *testing.T, options wootest.Options) *rig {
	options.Version = wootest.Version10
	return newRig(t, wootest.NewFake(t, options).Merchant(t).Seed())
}

func (r *rig) restart() *rig {
	r.t.Helper()
	r.shop = must(woocommerce.New(r.config, r.host))(r.t)
	return r
}

func (r *rig) note(request *http.Request) fault {
	route := routeOf(request)
	name := request.Method + " " + strings.TrimPrefix(strings.TrimPrefix(route, "/wc/v3/"), "/wc/store/v1/")
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls = append(r.calls, name)
	strike := r.faults[name]
	delete(r.faults, name)
	return strike
}

func routeOf(request *http.Request) string {
	if _, route, pretty := strings.Cut(request.URL.Path, "/wp-json"); pretty {
		return route
	}
	return request.URL.Query().Get("rest_route")
}

// once strikes the next such call.
func (r *rig) once(call string, strike fault) { r.faults[call] = strike }

// before lets something happen in the shop just before the next such call.
func (r *rig) before(call string, happen func()) {
	r.once(call, func(request *http.Request, network http.RoundTripper) (*http.Response, error) {
		happen()
		return network.RoundTrip(request)
	})
}

func loseReply(request *http.Request, network http.RoundTripper) (*http.Response, error) {
	response, err := network.RoundTrip(request)
	if err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
	return nil, io.ErrUnexpectedEOF
}

func answer(status int, body string, header ...string) fault {
	return func(*http.Request, http.RoundTripper) (*http.Response, error) {
		response := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
		for i := 0; i < len(header); i += 2 {
			response.Header.Set(header[i], header[i+1])
		}
		return response, nil
	}
}

// rewrite changes the text of the shop's answer.
func rewrite(change func(string) string) fault {
	return func(request *http.Request, network http.RoundTripper) (*http.Response, error) {
		response, err := network.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		changed := *response
		changed.Body = io.NopCloser(strings.NewReader(change(string(body))))
		return &changed, err
	}
}

// callsOf lists the calls that something makes.
func (r *rig) callsOf(do func()) string {
	r.calls = nil
	do()
	return strings.Join(r.calls, ", ")
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// expect compares values as they print, with a space between them.
func (r *rig) expect(want string, got ...any) {
	r.t.Helper()
	if text := strings.TrimSuffix(fmt.Sprintln(got...), "\n"); text != want {
		r.t.Errorf("got  %s\nwant %s", text, want)
	}
}

func (r *rig) expectFailure(err error, kind commerce.FailureKind, words string) {
	r.t.Helper()
	if err == nil || commerce.FailureOf(err).Kind != kind || !strings.Contains(err.Error(), words) {
		r.t.Fatalf("got %v; want %s with %q", err, kind, words)
	}
}

// basket has the buyer, the address, PAC, and pairs of id and quantity.
func (r *rig) basket(items ...any) commerce.Basket {
	b := commerce.Basket{
		Buyer: commerce.Buyer{FirstName: "Ana", LastName: "D'Ávila", Email: r.Email(), Phone: "+5511912345678", TaxID: "12345678909", TaxIDKind: commerce.CPF},
		Address: &commerce.Address{
			FirstName: "Bia", LastName: "Souza", Street: "Rua das Flores", Number: "100", Complement: "apto 12", District: "Bela Vista",
			City: "São Paulo", State: "SP", PostalCode: "01310100", Country: "BR",
		},
		ShippingOption: r.PAC,
	}
	for i := 0; i < len(items); i += 2 {
		b.Items = append(b.Items, commerce.Item{ID: items[i].(string), Quantity: items[i+1].(int)})
	}
	return b
}

func (r *rig) quote(basket commerce.Basket) commerce.Quote {
	r.t.Helper()
	quote := must(r.shop.Quote(r.t.Context(), basket, &adapters.MemoryState{}))(r.t)
	if err := quote.Check(basket); err != nil {
		r.t.Fatalf("%v\n%+v", err, quote)
	}
	return quote
}

func (r *rig) purchase(basket commerce.Basket) adapters.Purchase {
	r.t.Helper()
	reference := make([]byte, 16)
	_, _ = rand.Read(reference)
	return adapters.Purchase{
		Reference: hex.EncodeToString(reference), CheckoutID: "chk_1", Agent: "https://agente.example/profile",
		Basket: basket, Quote: r.quote(basket), State: &adapters.MemoryState{},
	}
}

func (r *rig) placed(basket commerce.Basket) adapters.Purchase {
	r.t.Helper()
	purchase := r.purchase(basket)
	order := must(r.shop.Place(r.t.Context(), purchase))(r.t)
	r.expect("held "+purchase.Quote.Total.String(), order.Status, order.Total)
	purchase.OrderID, purchase.Payment = order.ID, &commerce.Payment{Method: "pix", ID: "E12345678202601011200abcdefghijk"}
	return purchase
}

func (r *rig) paid(basket commerce.Basket) adapters.Purchase {
	r.t.Helper()
	purchase := r.placed(basket)
	r.expect("<nil>", r.shop.MarkPaid(r.t.Context(), purchase))
	return purchase
}

func (r *rig) read(purchase adapters.Purchase) commerce.ShopOrder {
	r.t.Helper()
	return must(r.shop.Order(r.t.Context(), purchase))(r.t)
}

// edit changes a product or an order in the back office.
func (r *rig) edit(route string, members object) {
	r.t.Helper()
	r.Call("POST", route+"?_fields=id", members, nil)
}

func problemsOf(problems []commerce.Problem) (all []string) {
	for _, p := range problems {
		all = append(all, strings.TrimSpace(fmt.Sprint(p.Code, " ", p.Field, " ", p.Key)))
	}
	return all
}

func optionsOf(quote commerce.Quote) (all []string) {
	for _, option := range quote.ShippingOptions {
		all = append(all, fmt.Sprint(option.Title, " ", int(option.Price)))
	}
	return all
}
