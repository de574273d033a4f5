package woocommerce_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

// listen is the gateway's webhook. What it hears is put aside for the test to judge.
func (r *rig) listen() <-chan adapters.Notification {
	heard := make(chan adapters.Notification, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		heard <- adapters.Notification{Header: request.Header, Body: body}
	}))
	r.t.Cleanup(server.Close)
	r.host.WebhookURL = server.URL + "/hook"
	r.RemoveWebhooksLater(r.host.WebhookURL)
	r.restart()
	return heard
}

func (r *rig) expectWakeUp(heard <-chan adapters.Notification, topic, id string) {
	r.t.Helper()
	for timeout := time.After(2 * time.Minute); ; {
		select {
		case notification := <-heard:
			if ids, err := r.shop.ChangedOrders(notification); notification.Header.Get("X-WC-Webhook-Topic") == topic {
				r.expect("["+id+"] <nil>", ids, err)
				return
			}
		case <-timeout:
			r.t.Fatalf("no webhook %s came", topic)
		}
	}
}

func statusesOf(hooks []wootest.Webhook) (statuses []string) {
	for _, hook := range hooks {
		statuses = append(statuses, hook.Status)
	}
	return statuses
}

func webhookUpkeep(r *rig) {
	heard := r.listen()
	url := r.host.WebhookURL
	r.edit("webhooks", object{"name": "ERP", "topic": "order.updated", "delivery_url": url})
	r.Call("POST", "webhooks/batch", object{"update": []object{{"id": r.Webhooks(url)[0].ID, "status": "disabled"}}}, nil)
	purchase := r.placed(r.basket(r.Coffee, 1))
	r.expect("1", len(r.Webhooks(url)))
	r.read(purchase)
	r.expect("GET orders/"+purchase.OrderID, r.callsOf(func() { r.read(purchase) }))
	r.restart().read(purchase)
	hooks := r.Webhooks(url)
	r.expect("[disabled active active active]", statusesOf(hooks))

	route := "orders/" + purchase.OrderID
	r.edit(route, object{"status": "processing"})
	r.expectWakeUp(heard, "order.updated", purchase.OrderID)
	r.edit(route+"/notes", object{"note": "Olá", "customer_note": true})
	r.expectWakeUp(heard, "action.woocommerce_new_customer_note", purchase.OrderID)

	r.Call("POST", "webhooks/batch", object{
		"create": []object{{"name": hooks[3].Name, "topic": hooks[3].Topic, "delivery_url": url}},
		"update": []object{{"id": hooks[1].ID, "status": "disabled"}, {"id": hooks[2].ID, "status": "paused"}, {"id": hooks[3].ID, "name": "caddy-bcp old", "secret": "old"}},
	}, nil)
	r.restart().read(purchase)
	r.expect("[disabled active paused active]", statusesOf(r.Webhooks(url)))
	r.edit(route+"/notes", object{"note": "De novo", "customer_note": true})
	r.expectWakeUp(heard, "action.woocommerce_new_customer_note", purchase.OrderID)
}

func TestWebhooksFailNothingAndAreTriedHourly(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	r.listen()
	purchase := r.placed(r.basket(r.Coffee, 1))
	r.once("GET webhooks", answer(http.StatusForbidden, `{"code":"woocommerce_rest_cannot_view"}`))
	for _, want := range []string{"held 0", "held 0", "held 3"} {
		r.expect(want, r.read(purchase).Status, len(r.Webhooks(r.host.WebhookURL)))
		r.ahead += 40 * time.Minute
	}
	r.expect("1", strings.Count(r.log.String(), "only polled"))
}

func TestWebhooksCanBeTurnedOff(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	purchase := r.placed(r.basket(r.Coffee, 1))
	r.expect("false", strings.Contains(r.callsOf(func() { r.read(purchase) }), "webhooks"))
	r.config.NoWebhooks = true
	r.listen()
	r.expect("false", strings.Contains(r.callsOf(func() { r.read(purchase) }), "webhooks"))
}

func TestOnlyAPingNeedsNoSignature(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	heard := r.listen()
	purchase := r.placed(r.basket(r.Coffee, 1))
	r.read(purchase)
	r.Call("DELETE", "orders/"+purchase.OrderID, nil, nil)
	r.expectWakeUp(heard, "order.deleted", purchase.OrderID)

	judge := func(body, signature string) string {
		ids, err := r.shop.ChangedOrders(adapters.Notification{Header: http.Header{"X-Wc-Webhook-Signature": {signature}}, Body: []byte(body)})
		return fmt.Sprint(ids, err == nil)
	}
	r.expect("[] true", judge(sharedRecording(t, "10.0.2/webhook-ping").Request.RawBody, ""))
	body := sharedRecording(t, "10.0.2/webhook-order-updated").Request.RawBody
	for _, signature := range []string{"", "?", wootest.Sign("", []byte(body)), wootest.Sign(r.Secret, []byte(body))} {
		r.expect("[] false", judge(body, signature))
	}
}
