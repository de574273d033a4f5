package e2e

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
)

// A moment is one at which another party has acted, and the node that asked does not know yet.
type moment string

const (
	orderPlaced     moment = "an order is placed"
	orderMarkedPaid moment = "an order is marked paid"
	webhookTaken    moment = "a webhook is taken"
)

// A blow is a fault, and when it falls.
type blow struct {
	at                         moment
	killsNode, crashesDatabase bool
}

func TestTwoNodesKeepTheBooksThroughKillsAndDatabaseCrashes(t *testing.T) {
	const purchasesPerBlow, newcomersAtOnce, lastToArrive = 50, 25, 5
	blows := []blow{
		{at: orderPlaced, killsNode: true},
		{at: orderPlaced, crashesDatabase: true},
		{at: orderMarkedPaid, killsNode: true},
		{at: webhookTaken, crashesDatabase: true},
		{at: orderPlaced, killsNode: true},
		{at: orderMarkedPaid, crashesDatabase: true},
		{at: orderMarkedPaid, killsNode: true},
		{at: orderPlaced, killsNode: true, crashesDatabase: true},
		{at: orderPlaced, killsNode: true},
		// This node stays dead.
		{at: orderMarkedPaid, killsNode: true},
	}
	if testing.Short() {
		blows = blows[len(blows)-3:]
	}
	c := startCluster(t, 2, "order 2s", "order 1m")
	r, random := newRush(c.site, c.nodes...), rand.New(rand.NewPCG(*crashSeed, 0))
	defer r.buyers.Wait()

	for i, b := range blows {
		// Those whom an earlier blow left waiting for a lease hold up no newcomer.
		room := make(chan struct{}, newcomersAtOnce)
		for range purchasesPerBlow - lastToArrive {
			room <- struct{}{}
			r.begin(randomPurchase(random), func() { <-room })
		}
		trap := c.setTrap(r.platform, b.at)
		// These will come to any moment, whatever the others do.
		for range lastToArrive {
			r.begin(&purchase{plan: justPay}, func() {})
		}
		node := trap.await(r)
		if b.killsNode {
			node.kill()
		}
		unrecorded, refused := c.unrecorded(r.platform, b.at), r.unavailable.Load()
		if t.Logf("%+v: %d purchases under way, %d such effects unrecorded", b, r.underWay.Load(), unrecorded); unrecorded == 0 {
			t.Error("the fault missed its moment")
		}
		if b.crashesDatabase {
			check(t, c.database.Crash())
		}
		trap.release()
		if b.crashesDatabase {
			r.patiently("agents to meet the outage", func() bool { return r.unavailable.Load() >= refused+newcomersAtOnce })
			check(t, c.database.Start())
		}
		if b.killsNode && i < len(blows)-1 {
			node.start()
		}
		if t.Failed() {
			return
		}
	}

	r.audit(c.nodes[slices.IndexFunc(c.nodes, func(node *site) bool { return node.process != nil })])
	sound := r.soundDatabase()
	for _, leftOver := range []string{
		`river_job WHERE state NOT IN ('available', 'completed')`,
		`river_job WHERE state = 'available' AND scheduled_at < now() - interval '5 seconds'`,
		`checkouts WHERE lease_until > 0`,
		`checkouts WHERE job_at > 0 AND (id, job_at::text) NOT IN (
			SELECT args->>'checkout', args->>'ticket' FROM river_job WHERE kind = 'reconcile' AND state <> 'completed')`,
		`attempts WHERE phase NOT IN ('settled', 'void') OR charge_woken + order_woken > 0`,
		`deliveries WHERE status <> 'delivered'`,
	} {
		sound["SELECT COUNT(*) FROM "+leftOver] = "0"
	}
	expectInTheEnd(t, func() []string { return compareRows(t, c.rows, sound) })
	if r.cutOff.Load() == 0 || r.twins.Load() == 0 {
		t.Error("no kill fell inside a request, or no write was answered by both nodes")
	}
	t.Logf("%d purchases left %d orders, %d charges and %d webhooks; both nodes answered %d writes, %d requests were cut off and %d got 503",
		len(r.purchases), len(c.Shop.Orders()), len(c.Bank.Charges()), len(r.received()), r.twins.Load(), r.cutOff.Load(), r.unavailable.Load())
}

// unrecorded counts what the shop or the platform has done, and the database does not have.
func (c *cluster) unrecorded(p *platform, at moment) int {
	var done []string
	for _, order := range c.Shop.Orders() {
		if at == orderPlaced || (at == orderMarkedPaid && order.Status == legacyshop.StatusPaid) {
			done = append(done, order.Reference)
		}
	}
	if at == webhookTaken {
		for _, hook := range p.received() {
			done = append(done, hook.header.Get("Webhook-Id"))
		}
	}
	return c.count(map[moment]string{
		orderPlaced:     `attempts WHERE reference = ANY($1) AND shop_order_id = ''`,
		orderMarkedPaid: `attempts WHERE reference = ANY($1) AND phase = 'paid'`,
		webhookTaken:    `deliveries WHERE id = ANY($1) AND status <> 'delivered'`,
	}[at], done)
}

// trap keeps one reply from a node, so that a fault falls between an effect and its record.
type trap struct {
	// caught gets the node that is waiting for the shop, or nil for a webhook.
	caught   chan *site
	released chan struct{}
}

func (c *cluster) setTrap(p *platform, at moment) trap {
	tr := trap{make(chan *site, 1), make(chan struct{})}
	var sprung atomic.Bool
	spring := func(node *site) {
		if !sprung.Swap(true) {
			tr.caught <- node
			select {
			case <-tr.released:
			case <-c.t.Context().Done():
			}
		}
	}
	if at == webhookTaken {
		p.refuse(func(http.ResponseWriter, *http.Request) { spring(nil) }) // and then it answers 200
		return tr
	}
	path := map[moment]string{orderPlaced: "/pedidos", orderMarkedPaid: "/pagar"}[at]
	c.afterShopCall.Store(new(func(node *site, call *http.Request) {
		if call.Method == http.MethodPost && strings.HasSuffix(call.URL.Path, path) {
			spring(node)
		}
	}))
	return tr
}

// await heeds the buyers' failures, after which nobody may come to the moment.
func (tr trap) await(r *rush) *site {
	for began := time.Now(); !r.t.Failed() && time.Since(began) < 3*time.Minute; {
		select {
		case node := <-tr.caught:
			return node
		case <-time.After(time.Second):
		}
	}
	r.t.Fatal("no node came to the moment of the fault")
	return nil
}

func (tr trap) release() { close(tr.released) }
