package wootest

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"html"
	"net/http"
	"slices"
)

type webhook struct {
	Webhook
	Secret string `json:"secret"`
}

func (w *webhook) shown() object {
	return object{"id": w.ID, "name": w.Name, "status": w.Status, "topic": w.Topic, "delivery_url": w.URL}
}

func (f *Fake) routeWebhooks() {
	create := func(body jsontext.Value) object {
		w := &webhook{Webhook: Webhook{ID: f.newID()}}
		_ = json.Unmarshal(body, w)
		w.Status = "active" // whatever was asked for
		f.webhooks = append(f.webhooks, w)
		f.post(w, []byte("webhook_id="+itoa(w.ID)), http.Header{"Content-Type": {"application/x-www-form-urlencoded"}})
		return w.shown()
	}
	f.route("GET /wc/v3/webhooks", func(r *request) reply { return ok(each(pageOf(r, f.webhooks), (*webhook).shown)) })
	f.route("POST /wc/v3/webhooks", func(r *request) reply { return created(create(r.body)) })
	f.route("POST /wc/v3/webhooks/batch", func(r *request) reply {
		var batch struct {
			Create []jsontext.Value `json:"create"`
			Update []jsontext.Value `json:"update"`
			Delete []int            `json:"delete"`
		}
		r.decode(&batch)
		answer := object{}
		if len(batch.Create) > 0 {
			answer["create"] = each(batch.Create, create)
		}
		for _, body := range batch.Update {
			var named identified
			_ = json.Unmarshal(body, &named)
			_ = json.Unmarshal(body, first(f.webhooks, func(w *webhook) bool { return w.ID == named.ID }))
		}
		f.webhooks = where(f.webhooks, func(w *webhook) bool { return !slices.Contains(batch.Delete, w.ID) })
		return ok(answer)
	})
}

func (f *Fake) announce(topic string, payload object) {
	body, _ := json.Marshal(payload)
	for _, w := range where(f.webhooks, func(w *webhook) bool { return w.Topic == topic && w.Status == "active" }) {
		f.post(w, body, http.Header{
			"Content-Type": {"application/json"}, "X-Wc-Webhook-Topic": {topic}, "X-Wc-Webhook-Signature": {Sign(html.UnescapeString(w.Secret), body)},
		})
	}
}

// post reaches only what a test has started.
func (f *Fake) post(w *webhook, body []byte, header http.Header) {
	if delivery, err := http.NewRequest(http.MethodPost, w.URL, bytes.NewReader(body)); err == nil && delivery.URL.Hostname() == "127.0.0.1" {
		delivery.Header = header
		f.outbox = append(f.outbox, delivery)
	}
}
