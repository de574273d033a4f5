package checkout

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

func TestMain(m *testing.M) {
	testdb.Main(m, func(url string) error {
		db, err := store.Connect(context.Background(), url, time.Now, slog.New(slog.DiscardHandler))
		if err != nil {
			return err
		}
		return db.Close()
	})
}

// rig is an engine on a real database, with a fake shop, PSP and clock. Jobs run
// when the test lets time pass.
type rig struct {
	*world
	t      *testing.T
	engine *Engine
	shop   *fakeShop
	psp    *fakePSP
	caller Caller
	// key is the idempotency key of the requests to come, if any.
	key       string
	checkouts []string
}

func openDB(t *testing.T, now func() time.Time) *store.DB {
	t.Helper()
	db, err := store.Connect(t.Context(), testdb.New(t), now, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

func newWorld() *world {
	return &world{
		now:    time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC),
		faults: map[string][]fault{}, calls: map[string]int{}, before: map[string]func(){},
	}
}

func newRig(t *testing.T, lacks ...adapters.Operation) *rig {
	t.Helper()
	w := newWorld()
	return rigOn(t, w, openDB(t, func() time.Time { return w.now }).Shop("loja"), lacks...)
}

func rigOn(t *testing.T, w *world, shopStore *store.Shop, lacks ...adapters.Operation) *rig {
	t.Helper()
	settings, err := config.Shop{URL: "https://loja.example", Seller: config.Seller{Name: "Loja", CNPJ: "19131243000197"}}.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{
		world: w, t: t,
		shop: &fakeShop{
			world: w, traits: adapters.Traits{SettlingTime: settlingTime, Lacks: lacks},
			prices: map[string]commerce.Money{"ebook": 1999, "vase": 10000}, stock: map[string]int{"ebook": 1_000_000, "vase": 1},
		},
		psp: &fakePSP{world: w, account: "main", refunds: map[string]commerce.Money{}},
		caller: Caller{
			Identity: "https://agent.example/profile", Platform: store.Platform{WebhookURL: "https://agent.example/orders"},
			CanShip: true, CanSendTaxID: true, CanPayPix: true,
		},
	}
	ids := 0
	r.engine = &Engine{
		Config: settings, Shop: adapters.AbilitiesOf(r.shop), Pix: r.psp, Store: shopStore,
		Now:    func() time.Time { return w.now },
		NewID:  func() string { ids++; return fmt.Sprintf("%032x", ids) },
		Logger: slog.New(slog.DiscardHandler),
	}
	return r
}

var errCrashed = errors.New("the process died")

// survive turns a crash into an error. The lease stays taken, as it would.
func survive(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause == (crash{}) {
			err = errCrashed
		} else if cause != nil {
			panic(cause)
		}
	}()
	return work()
}

func (r *rig) send(operation string, do func(Request) (store.Reply, error)) (view commerce.Checkout, err error) {
	request := Request{Caller: r.caller, Render: func(c commerce.Checkout) (store.Reply, error) {
		body, err := json.Marshal(c)
		return store.Reply{Status: 200, Body: body}, err
	}}
	if r.key != "" {
		request.Claim = &store.Claim{Owner: r.caller.Identity, Operation: operation, Keys: []string{r.key}, Fingerprint: "same"}
	}
	err = survive(func() error {
		reply, err := do(request)
		if err != nil {
			return err
		}
		return json.Unmarshal(reply.Body, &view)
	})
	return view, err
}

func (r *rig) must(view commerce.Checkout, err error) commerce.Checkout {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
	return view
}

func (r *rig) create(change commerce.Change) (commerce.Checkout, error) {
	view, err := r.send("create", func(q Request) (store.Reply, error) { return r.engine.Create(r.t.Context(), q, change) })
	if err == nil {
		r.checkouts = append(r.checkouts, view.ID)
	}
	return view, err
}

func (r *rig) update(id string, change commerce.Change) (commerce.Checkout, error) {
	return r.send("update", func(q Request) (store.Reply, error) { return r.engine.Update(r.t.Context(), q, id, change) })
}

func (r *rig) complete(id string) (commerce.Checkout, error) {
	return r.send("complete", func(q Request) (store.Reply, error) { return r.engine.Complete(r.t.Context(), q, id, choosePix) })
}

func (r *rig) cancel(id string) (commerce.Checkout, error) {
	return r.send("cancel", func(q Request) (store.Reply, error) { return r.engine.Cancel(r.t.Context(), q, id) })
}

func (r *rig) get(id string) commerce.Checkout {
	r.t.Helper()
	return r.must(r.engine.Get(r.t.Context(), r.caller, id))
}

func (r *rig) stored(id string) *store.Checkout {
	r.t.Helper()
	c, err := r.engine.Store.Checkout(r.t.Context(), id)
	if err != nil {
		r.t.Fatal(err)
	}
	return c
}

var (
	ana       = commerce.Buyer{FirstName: "Ana", Email: "ana@example.com"}
	choosePix = commerce.Change{Pix: &commerce.PixChoice{}}
	paulista  = commerce.Address{Line1: "Av. Paulista, 1000", City: "São Paulo", State: "SP", PostalCode: "01310100"}
)

func lines(item string, quantity int) *[]commerce.Line {
	return &[]commerce.Line{{ItemID: item, Quantity: quantity}}
}

func shipTo(address commerce.Address, option string) *commerce.Delivery {
	return &commerce.Delivery{Destinations: []commerce.Destination{{Address: address}}, ShippingOption: option}
}

// ready makes a checkout for one e-book at R$ 19,99.
func (r *rig) ready() string {
	r.t.Helper()
	view := r.must(r.create(commerce.Change{Lines: lines("ebook", 1), Buyer: &ana}))
	r.expect(view, commerce.Ready)
	return view.ID
}

// charged makes a checkout that waits for its payment.
func (r *rig) charged() (string, *fakeCharge) {
	r.t.Helper()
	id := r.ready()
	view := r.must(r.complete(id))
	r.expect(view, commerce.Completing)
	return id, r.psp.find(view.Charge.ID)
}

// pass lets time pass, and runs each job when its time comes.
func (r *rig) pass(duration time.Duration) {
	r.t.Helper()
	end := r.now.Add(duration)
	notBefore := map[string]time.Time{}
	for {
		var next store.ReconcileJob
		at := end.Add(1)
		for _, id := range r.checkouts {
			jobAt := r.stored(id).JobAt
			if due := latest(jobAt, notBefore[id]); !jobAt.IsZero() && due.Before(at) {
				next, at = store.ReconcileJob{CheckoutID: id, Ticket: jobAt.UnixMilli()}, due
			}
		}
		if at.After(end) {
			r.setClock(end)
			return
		}
		r.setClock(latest(at, r.now))
		err := survive(func() error { return r.engine.Reconcile(r.t.Context(), next) })
		if errors.Is(err, ErrBusy) || errors.Is(err, errCrashed) {
			notBefore[next.CheckoutID] = r.now.Add(10 * time.Second)
		} else if err != nil {
			r.t.Fatal(err)
		}
	}
}

func (r *rig) wake(id, reference string, subject store.Subject) error {
	return survive(func() error {
		return r.engine.Wake(r.t.Context(), store.WakeJob{CheckoutID: id, Reference: reference, Subject: subject})
	})
}

// expect checks the status, and the codes of all that is not mere information.
func (r *rig) expect(view commerce.Checkout, status commerce.Status, codes ...string) {
	r.t.Helper()
	var got []string
	for _, problem := range view.Problems {
		if problem.Severity != commerce.Info {
			got = append(got, problem.Code)
		}
	}
	if view.Status != status || !slices.Equal(got, codes) {
		r.t.Fatalf("the checkout is %s with %v; want %s with %v", view.Status, got, status, codes)
	}
}

func (r *rig) expectOrders(want ...commerce.OrderStatus) {
	r.t.Helper()
	var got []commerce.OrderStatus
	for _, order := range r.shop.orders {
		got = append(got, order.Status)
		if order.payments > 1 || order.restocks > 1 {
			r.t.Fatalf("order %s was paid %d times and restocked %d times", order.ID, order.payments, order.restocks)
		}
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("the shop's orders are %v; want %v", got, want)
	}
}

func (r *rig) attention() (kinds []string) {
	r.t.Helper()
	cases, err := r.engine.Store.OpenAttention(r.t.Context())
	if err != nil {
		r.t.Fatal(err)
	}
	for _, open := range cases {
		kinds = append(kinds, open.Kind)
	}
	return kinds
}

func (r *rig) expectAttention(want ...string) {
	r.t.Helper()
	if got := r.attention(); !slices.Equal(got, want) {
		r.t.Fatalf("attention is asked for %v; want %v", got, want)
	}
}

func (r *rig) expectNoJob(id string) {
	r.t.Helper()
	if at := r.stored(id).JobAt; !at.IsZero() {
		r.t.Fatalf("a job is still due at %s", at)
	}
}

// closeCases is the operator's doing.
func (r *rig) closeCases(kind string) {
	r.t.Helper()
	if err := r.engine.Store.ResolveAll(r.t.Context(), kind); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) expectRefunded(want commerce.Money) {
	r.t.Helper()
	if got := r.psp.refunded(); got != want {
		r.t.Fatalf("%s was refunded; want %s", got, want)
	}
}

func (r *rig) expectFailure(party Party, _ commerce.Checkout, err error) {
	r.t.Helper()
	if failure, ok := errors.AsType[*CallError](err); !ok || failure.Party != party {
		r.t.Fatalf("the error is %v; want a failed call to the %s", err, party)
	}
}

func (r *rig) expectShopFailure(view commerce.Checkout, err error) {
	r.t.Helper()
	r.expectFailure(TheShop, view, err)
}

func (r *rig) expectPSPFailure(view commerce.Checkout, err error) {
	r.t.Helper()
	r.expectFailure(ThePSP, view, err)
}

const (
	held     = commerce.OrderHeld
	paid     = commerce.OrderPaid
	canceled = commerce.OrderCanceled

	refundNotice = "payment_refunded"
)
