package adaptertest_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/adaptertest"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

const password = "s3cr3t/of+the-shop"

// world is a shop in memory, with at most one bug in it or in its adapter.
type world struct {
	bug string

	mu      sync.Mutex
	stock   int
	orders  []*order
	carts   [][]commerce.Item
	lastSet commerce.Basket
	// handOvers has the reference of each cart.
	handOvers []string
}

type order struct {
	commerce.ShopOrder
	draft    string
	handOver string
	refunds  []string
	memos    []string
}

// model is an adapter with every ability. The work of each request travels in its
// context, and is done only if the request reaches the network.
type model struct {
	*world
	host   host.Host
	client *host.Client
	// placed is memory that a restart loses.
	placed map[string]*order
}

type workKey struct{}

func (w *world) RoundTrip(request *http.Request) (*http.Response, error) {
	httptrace.ContextClientTrace(request.Context()).GotConn(httptrace.GotConnInfo{})
	w.mu.Lock()
	defer w.mu.Unlock()
	request.Context().Value(workKey{}).(func())()
	return httptest.NewRecorder().Result(), nil
}

func (w *world) subject() adaptertest.Subject {
	h := host.System()
	h.Intercept = func(http.RoundTripper) http.RoundTripper { return w }
	w.stock = 100
	return adaptertest.Subject{
		New: func(h host.Host) (adapters.Shop, error) {
			client := h.NewShopClient(&url.URL{Scheme: "http", Host: "shop.invalid"})
			if w.bug == "ignores the origin" {
				client = h.NewClient(nil)
			}
			return &model{world: w, host: h, client: client, placed: map[string]*order{}}, nil
		},
		Host: &h, Item: "cafe", Variant: "camiseta-m", Digital: "ebook", SoldOut: "moedor", Hidden: []string{"oculto"}, Drafts: []string{"rascunho"},
		Coupon: "DEZ", Undeliverable: &commerce.Address{State: "AC"}, Secrets: []string{password},
		Orders:  func() (int, error) { return len(w.orders), nil },
		Stock:   func() (int, error) { return w.stock, nil },
		Refunds: func(id string) (int, error) { return len(w.order(id).refunds), nil },
		Notes:   func(id string) ([]string, error) { return w.order(id).memos, nil },
		Cart: func(handOver adapters.HandOver) ([]commerce.Item, error) {
			i, err := strconv.Atoi(handOver.Cookies[0].Value)
			return w.carts[i], err
		},
		Buy: func(handOver adapters.HandOver) (string, error) {
			i, err := strconv.Atoi(handOver.Cookies[0].Value)
			id := strconv.Itoa(len(w.orders))
			w.orders = append(w.orders, &order{ShopOrder: commerce.ShopOrder{ID: id, Status: commerce.OrderHeld}, draft: "none", handOver: w.handOvers[i]})
			return id, err
		},
		SetStatus: func(id string, status commerce.OrderStatus) error {
			w.order(id).Status = status
			return nil
		},
		Notification: func(id string) (adapters.Notification, error) {
			return adapters.Notification{Header: http.Header{"Proof": {password}}, Body: []byte(id)}, nil
		},
		MayPay: true, Timeout: time.Second,
	}
}

func (w *world) order(id string) *order {
	i, _ := strconv.Atoi(id)
	return w.orders[i]
}

func (m *model) Traits() adapters.Traits {
	traits := adapters.Traits{SettlingTime: time.Nanosecond}
	switch m.bug {
	case "requires a coupon":
		traits.Requires = []commerce.Field{commerce.FieldCoupon}
	case "cancels twice, and cannot read":
		traits.Lacks = []adapters.Operation{adapters.OpFind, adapters.OpOrder}
	case "none, and holds no orders", "holds no orders, and cannot place again":
		traits.Lacks = []adapters.Operation{adapters.OpMarkPaid, adapters.OpCancel}
	}
	return traits
}

func (m *model) send(ctx context.Context, body any, work func()) error {
	if m.bug == "ignores its context" {
		ctx = context.WithoutCancel(ctx)
	}
	request, _ := http.NewRequestWithContext(context.WithValue(ctx, workKey{}, work), http.MethodPost, "http://shop.invalid/?key="+url.QueryEscape(password), strings.NewReader(fmt.Sprint(body)))
	reply, err := m.client.Do(request)
	if m.bug == "resends" && err != nil {
		reply, err = m.client.Do(request)
	}
	switch {
	case err != nil && m.bug == "names the URL":
		return fmt.Errorf("%s: %w", request.URL, err)
	case errors.Is(err, host.ErrNotSent) && m.bug != "is never sure",
		errors.Is(err, context.Canceled) && m.bug == "takes a deadline for nothing",
		err != nil && m.bug == "takes a lost reply for nothing",
		reply.Status >= 500 && m.bug == "takes a 5xx for nothing":
		return commerce.Fail(commerce.NothingHappened, err)
	case err != nil:
		return err
	case reply.Status == http.StatusForbidden && m.bug == "takes a firewall for a wrong setting":
		return commerce.Fail(commerce.Misconfigured, errors.New(reply.Diagnosis()))
	case reply.Status == http.StatusTooManyRequests && reply.IsPage() && m.bug != "takes any 429 for nothing":
		return &commerce.Failure{Kind: commerce.UnknownOutcome, RetryAfter: host.RetryAfter(reply.Header, m.host.Now())}
	case reply.Status == http.StatusTooManyRequests && m.bug != "drops Retry-After":
		return &commerce.Failure{Kind: commerce.NothingHappened, RetryAfter: host.RetryAfter(reply.Header, m.host.Now())}
	case reply.Status == http.StatusTooManyRequests:
		return commerce.Fail(commerce.NothingHappened, nil)
	case reply.Status == http.StatusForbidden && m.bug == "takes a firewall for a refusal":
		return commerce.Refuse()
	case reply.Status == http.StatusBadRequest && m.bug == "quotes the reply":
		return errors.New(string(reply.Body))
	case reply.Status == http.StatusBadRequest && m.bug == "tells the agent the reply":
		return commerce.Refuse(commerce.Problem{Code: "invalid", Message: string(reply.Body)})
	case reply.Status != http.StatusOK, reply.IsPage() && m.bug != "believes any 200":
		return errors.New(reply.Diagnosis())
	}
	return nil
}

func (m *model) Place(ctx context.Context, p adapters.Purchase) (placed commerce.ShopOrder, err error) {
	if p.Basket.Items[0].ID == "moedor" && m.bug != "oversells" {
		return placed, commerce.Refuse()
	}
	if m.bug == "holds no orders, and cannot place again" && p.State.Load() != nil {
		return placed, commerce.Fail(commerce.Misconfigured, errors.New("the draft is gone"))
	}
	if err := m.send(ctx, p.Basket, func() {}); err != nil {
		return placed, err
	}
	// The shop knows an order by its draft's id, so Find needs the state.
	draft := "draft of " + p.Reference
	if m.bug == "saves too late" {
		defer p.State.Save(ctx, []byte(draft)) //nolint:errcheck // that is the bug
	} else if err := p.State.Save(ctx, []byte(draft)); err != nil && m.bug != "goes on unsaved" {
		return placed, commerce.Fail(commerce.NothingHappened, err)
	}
	err = m.send(ctx, p.Basket, func() {
		placed = commerce.ShopOrder{ID: strconv.Itoa(len(m.orders)), Status: commerce.OrderHeld, Total: p.Quote.Total}
		if p.Payment != nil {
			placed.Status = commerce.OrderPaid
		}
		if m.bug == "forgets the shipping" {
			placed.Total -= p.Quote.Shipping
		}
		m.placed[p.Reference] = &order{ShopOrder: placed, draft: draft}
		m.orders = append(m.orders, m.placed[p.Reference])
		m.stock--
	})
	return placed, err
}

func (m *model) Find(ctx context.Context, p adapters.Purchase) (found commerce.ShopOrder, _ bool, err error) {
	err = m.send(ctx, p.Reference, func() {
		for _, o := range m.orders {
			if (o.draft == string(p.State.Load()) || m.bug == "finds any order") && (m.bug != "finds from memory" || m.placed[p.Reference] != nil) {
				found = o.ShopOrder
			}
		}
	})
	if m.bug == "finds nothing when it fails" {
		err = nil
	}
	return found, found.ID != "", err
}

func (m *model) FindHandedOver(ctx context.Context, p adapters.Purchase) (found commerce.ShopOrder, _ bool, err error) {
	err = m.send(ctx, p.Reference, func() {
		for _, o := range m.orders {
			ours := o.handOver == p.Reference || m.bug == "goes by the buyer"
			if ours && m.bug != "loses the hand-over" && (!found.Status.Paid() || m.bug == "takes the newest order") {
				found = o.ShopOrder
			}
		}
	})
	return found, found.ID != "", err
}

func (m *model) Order(ctx context.Context, p adapters.Purchase) (read commerce.ShopOrder, err error) {
	if m.bug == "reads only what it placed" && p.Method.Kind == "shop" {
		return read, nil
	}
	err = m.send(ctx, p.OrderID, func() { read = m.order(p.OrderID).ShopOrder })
	return read, err
}

func (m *model) MarkPaid(ctx context.Context, p adapters.Purchase) error {
	return m.send(ctx, p.Payment, func() {
		if m.bug != "marks nothing paid" {
			m.order(p.OrderID).Status = commerce.OrderPaid
		}
		if m.bug == "takes stock again when paid" {
			m.stock--
		}
	})
}

func (m *model) Cancel(ctx context.Context, p adapters.Purchase) error {
	restock := func() { m.stock++ }
	err := m.send(ctx, p.OrderID, func() {
		m.order(p.OrderID).Status = commerce.OrderCanceled
		if m.bug != "keeps the stock" && m.bug != "restocks after cancelling" {
			restock()
		}
	})
	if err == nil && m.bug == "restocks after cancelling" {
		return m.send(ctx, p.OrderID, restock)
	}
	return err
}

func (m *model) RecordRefund(ctx context.Context, p adapters.Purchase, refund commerce.Refund) error {
	return m.send(ctx, refund, func() {
		if o := m.order(p.OrderID); m.bug == "notes a refund twice" || !strings.Contains(fmt.Sprint(o.refunds), refund.ID) {
			o.refunds = append(o.refunds, refund.ID)
		}
	})
}

func (m *model) AddNote(ctx context.Context, p adapters.Purchase, note adapters.Note) error {
	return m.send(ctx, note, func() {
		o := m.order(p.OrderID)
		if m.bug == "adds a note twice" || !strings.Contains(fmt.Sprint(o.memos), note.ID) {
			o.memos = append(o.memos, note.Text)
		}
		if m.bug == "shows the buyer a note" {
			o.Notes = o.memos
		}
	})
}

func (m *model) ChangedOrders(n adapters.Notification) ([]string, error) {
	proof := n.Header.Get("Proof")
	if m.bug == "trusts a webhook with no proof" {
		proof = cmp.Or(proof, password)
	}
	if proof != password && (proof == "" || m.bug != "takes any proof") {
		return nil, errors.New("not authentic")
	}
	return []string{string(n.Body)}, nil
}
