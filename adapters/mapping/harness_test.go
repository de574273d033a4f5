package mapping_test

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

const (
	reference = "0123456789abcdef0123456789abcdef"
	agent     = "https://agente.example/profile"
	secret    = "s3gredo"
)

var (
	ana = commerce.Buyer{
		FirstName: "Ana", LastName: "Lima", Email: "ana@example.com", Phone: "+5511912345678",
		TaxID: "12345678909", TaxIDKind: commerce.CPF,
	}
	paulista = commerce.Address{
		FirstName: "Ana", LastName: "Lima", Line1: "Av. Paulista, 1000", Line2: "Bela Vista",
		Street: "Av. Paulista", Number: "1000", District: "Bela Vista",
		City: "São Paulo", State: "SP", PostalCode: "01310100", Country: "BR",
	}
)

func purchaseOf(basket commerce.Basket) adapters.Purchase {
	return adapters.Purchase{
		Reference: reference, CheckoutID: "chk_1", Agent: agent, StartedAt: time.Unix(1_800_000_000, 0),
		Basket: basket, State: &adapters.MemoryState{},
	}
}

func somePurchase() adapters.Purchase {
	purchase := purchaseOf(commerce.Basket{Items: []commerce.Item{{ID: "a", Quantity: 2}}, Buyer: ana, Address: &paulista})
	purchase.OrderID = "7"
	return purchase
}

// hostWith is a host whose only file is shop.yaml, and whose only variable is SECRET.
func hostWith(file string) host.Host {
	h := host.System()
	h.Logger = slog.New(slog.DiscardHandler)
	h.LookupEnv = func(name string) (string, bool) { return map[string]string{"SECRET": secret}[name], name == "SECRET" }
	h.ReadFile = func(name string) ([]byte, error) {
		if name != "shop.yaml" {
			return nil, errors.New("no such file")
		}
		return []byte(file), nil
	}
	return h
}

// boilerplate completes a test's sections to a mapping. It comes after them, so
// that their lines count from 1.
var boilerplate = []string{
	"mapping: 1",
	"settings: {key: {secret: true}}",
	"shipping: false",
	"quote: {steps: [{name: q, get: /quote}], result: {items: [], total: 0}}",
	"shop_order: {id: $(order.id), reference: $(order.ref), total: $(reais(order.total)), status: $(order.status), statuses: {held: new}}",
	"place: {steps: [{name: create, post: /orders}], result: $(steps.create.body)}",
}

const anOrder = `{"id": 7, "ref": "` + reference + `", "total": 39.9, "status": "new"}`

func complete(sections string) string {
	file := strings.TrimPrefix(sections, "\n") + "\n"
	for _, section := range boilerplate {
		if key, _, _ := strings.Cut(section, " "); !strings.Contains("\n"+file, "\n"+key) {
			file += section + "\n"
		}
	}
	return file
}

func load(url string, h host.Host) (*mapping.Shop, error) {
	return mapping.New(mapping.Config{File: "shop.yaml", URL: url, Settings: map[string]string{"key": "{env.SECRET}"}}, h)
}

// fakeShop records requests, and answers them by their path.
type fakeShop struct {
	*httptest.Server
	mu       sync.Mutex
	requests []received
}

type received struct {
	*http.Request
	body string
}

type routes map[string]http.HandlerFunc

func serve(t *testing.T, answers routes) *fakeShop {
	fake := &fakeShop{}
	fake.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fake.mu.Lock()
		fake.requests = append(fake.requests, received{r, string(body)})
		fake.mu.Unlock()
		if handler := answers[r.URL.Path]; handler != nil {
			handler(w, r)
		} else {
			fmt.Fprint(w, anOrder)
		}
	}))
	t.Cleanup(fake.Close)
	return fake
}

func open(t *testing.T, sections string, answers routes) (*mapping.Shop, *fakeShop) {
	t.Helper()
	fake := serve(t, answers)
	return must(load(fake.URL, hostWith(complete(sections))))(t), fake
}

// to lists the requests to a path, or all for "".
func (f *fakeShop) to(path string) (matching []received) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, request := range f.requests {
		if path == "" || request.URL.Path == path {
			matching = append(matching, request)
		}
	}
	return matching
}

// answer takes headers as pairs of name and value.
func answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Add(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// inTurn gives each answer once, and then stays with the last.
func inTurn(answers ...http.HandlerFunc) http.HandlerFunc {
	var mu sync.Mutex
	return func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		next := answers[0]
		answers = answers[min(1, len(answers)-1):]
		mu.Unlock()
		next(w, r)
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		succeed(t, err)
		return v
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func mentions(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error should mention %q: %v", part, err)
		}
	}
}

// failsAs also holds every failure to the rule that its text can be logged.
func failsAs(t *testing.T, err error, kind commerce.FailureKind, saying ...string) commerce.Failure {
	t.Helper()
	failure, ok := errors.AsType[*commerce.Failure](err)
	if !ok || failure.Kind != kind {
		t.Fatalf("want a failure of kind %q, got: %v", kind, err)
	}
	for _, private := range []string{secret, ana.Email, ana.LastName, ana.TaxID, paulista.PostalCode} {
		if strings.Contains(err.Error(), private) {
			t.Errorf("the error gives away %q: %v", private, err)
		}
	}
	mentions(t, err, saying...)
	return *failure
}

// summaries leaves out the problems' messages.
func summaries(problems []commerce.Problem) (brief []string) {
	for _, p := range problems {
		brief = append(brief, strings.TrimSpace(fmt.Sprintf("%s %s %s %s", p.Code, p.Field, p.Key, p.Severity)))
	}
	return brief
}
