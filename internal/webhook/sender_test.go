package webhook

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

func (r *rig) verify(hook webhook) {
	r.t.Helper()
	key, _ := signing.ParsePublicKey(r.sender.Key.PublicJWK)
	hook.URL.Scheme, hook.URL.Host = "http", hook.Host
	check(r.t, key.VerifyRequest("sig1", hook.Request))
	check(r.t, signing.CheckDigest(hook.Header, hook.body))
}

func TestEveryTryIsTheSameSignedMessage(t *testing.T) {
	r := newRig(t)
	r.sell(r.server.URL + "/orders?shop=1")
	r.answer(status(http.StatusInternalServerError))
	equal(t, r.try(), store.DeliveryPending)
	r.elapsed.Add(int64(time.Hour))
	equal(t, r.try(), store.Delivered)

	hooks := r.webhooks()
	equal(t, len(hooks), 2)
	equal(t, string(hooks[1].body), string(hooks[0].body))
	const agent = `profile="https://loja.example/.well-known/bcp"`
	for _, hook := range hooks {
		r.verify(hook)
		equal(t, hook.Method, http.MethodPost)
		for name, want := range map[string]string{
			"Webhook-Id": "hook_0", "Idempotency-Key": "hook_0", "Webhook-Timestamp": fmt.Sprint(epoch.Unix()),
			"BCP-Agent": agent, "UCP-Agent": agent, "Content-Type": "application/json",
		} {
			equal(t, hook.Header.Get(name), want)
		}
		covered, parameters, _ := strings.Cut(hook.Header.Get("Signature-Input"), ")")
		equal(t, covered, `sig1=("@method" "@authority" "@path" "@query" "bcp-agent" "ucp-agent" `+
			`"idempotency-key" "webhook-id" "webhook-timestamp" "content-digest" "content-type"`)
		equal(t, strings.Contains(parameters, "alg="), false)
	}
}

// queueWorker lets the real queue drive the sender, and reports each job done.
type queueWorker struct {
	store.Worker
	sender *Sender
	done   chan error
}

func (queueWorker) Alert(context.Context, store.AlertJob) error { return nil }

func (w queueWorker) Deliver(ctx context.Context, job store.DeliverJob) error {
	err := w.sender.Deliver(ctx, job)
	w.done <- err
	return err
}

func TestChangesArriveInOrderEachAsTheOrderThenStood(t *testing.T) {
	r := newRig(t)
	r.sell(r.server.URL + "/orders")
	// The rig's clock is in the past, so to the queue every retry is due at once.
	r.answer(status(500), status(404), status(200), status(503))
	worker := queueWorker{sender: r.sender, done: make(chan error, 64)}
	check(t, r.db.StartJobs(worker))
	defer func() { check(t, r.db.StopJobs(t.Context())) }()
	for range 6 {
		select {
		case err := <-worker.done:
			check(t, err)
		case <-time.After(time.Minute): // only so that a failure is not a hang
			t.Fatal("the queue has stopped")
		}
	}

	var got []string
	for _, hook := range r.webhooks() {
		var order struct {
			UCP struct {
				Version      string                         `json:"version"`
				Capabilities map[string][]map[string]string `json:"capabilities"`
			} `json:"ucp"`
			Fulfillment struct {
				Events []any `json:"events"`
			} `json:"fulfillment"`
		}
		check(t, json.Unmarshal(hook.body, &order))
		got = append(got, fmt.Sprint(hook.Header.Get("Webhook-Id"), ":", len(order.Fulfillment.Events)))
		equal(t, order.UCP.Version, protocol.FixtureVersion)
		equal(t, order.UCP.Capabilities, map[string][]map[string]string{
			protocol.Order: {{"version": protocol.FixtureVersion}}, protocol.FiscalIdentity: {{"version": "2026-07-03"}},
		})
	}
	equal(t, got, []string{"hook_0:0", "hook_0:0", "hook_0:0", "hook_1:1", "hook_1:1", "hook_2:2"})
	t.Run("official schemas", func(t *testing.T) {
		oracle.Require(t)
		for _, hook := range r.webhooks() {
			check(t, oracle.Order(hook.body))
		}
	})
}

func TestAJobThatRunsTwiceSendsOnce(t *testing.T) {
	r := newRig(t)
	r.sell(r.server.URL + "/orders")
	r.answer(status(http.StatusBadGateway))
	for _, tries := range []int{0, 0, 1, 1, 0, 2} {
		check(t, r.sender.Deliver(t.Context(), store.DeliverJob{DeliveryID: "hook_0", Tries: tries}))
	}
	equal(t, len(r.webhooks()), 2)
}

func TestOnlyA2xxAcknowledges(t *testing.T) {
	r := newRig(t)
	r.sell(r.server.URL + "/orders")
	for _, code := range []int{301, 302, 303, 307, 308, 400, 401, 410, 500} {
		r.answer(status(code, "Location", r.server.URL+"/elsewhere"))
		equal(t, r.try(), store.DeliveryPending)
	}
	r.answer(status(299))
	equal(t, r.try(), store.Delivered)
	equal(t, strings.Join(r.targets(), ""), strings.Repeat("/orders", 10))
}

func TestTheOperatorHearsOfAnAbandonedDelivery(t *testing.T) {
	r := newRig(t)
	r.sell(r.server.URL + "/orders?token=s3cret")
	for r.delivery().Status == store.DeliveryPending && r.delivery().Tries < 20 {
		r.answer(status(http.StatusGone))
		r.try()
		r.elapsed.Add(int64(day))
	}
	equal(t, r.delivery().Status, store.DeliveryAbandoned)
	cases, err := r.sender.Store.OpenAttention(t.Context())
	check(t, err)
	equal(t, len(cases), 1)
	equal(t, cases[0].Kind, "webhook_abandoned")
	if log := r.log.String(); !strings.Contains(log, "needs attention") || strings.Contains(log, "s3cret") {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestAReceiverThatNeverAnswersIsRetried(t *testing.T) {
	r := newRig(t)
	r.sell(r.server.URL + "/orders")
	r.sender.Timeout = 50 * time.Millisecond
	r.answer(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	equal(t, r.try(), store.DeliveryPending)
	equal(t, r.delivery().Tries, 1)
}

func TestAReceiverThatSwitchesProtocolsHoldsNoWorker(t *testing.T) {
	r := newRig(t)
	r.sell(r.server.URL + "/orders")
	hungUp := make(chan error, 1)
	r.answer(func(w http.ResponseWriter, _ *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if err == nil {
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(20 * time.Second)) // only so that a failure is not a hang
			fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
			_, err = io.Copy(io.Discard, conn)
		}
		hungUp <- err
	})
	equal(t, r.try(), store.DeliveryPending)
	check(t, <-hungUp)
}
