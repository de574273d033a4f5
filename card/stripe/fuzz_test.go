package stripe

import (
	"crypto/rand"
	"encoding/json/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/psp"
)

func FuzzIntent(f *testing.F) {
	f.Add([]byte(`{"id": "pi_1", "object": "payment_intent", "status": "succeeded", "amount": 3990, "currency": "brl",
		"latest_charge": {"id": "ch_1", "object": "charge", "status": "succeeded", "amount_captured": 3990}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var read intent
		if json.Unmarshal(body, &read) != nil || read.check() != nil {
			return
		}
		if read.ID == "" || strings.ContainsAny(read.ID, "/. \n") || read.Status == "succeeded" && read.LatestCharge.AmountCaptured <= 0 {
			t.Fatalf("%s is read as %+v", body, read)
		}
	})
}

func FuzzNotification(f *testing.F) {
	f.Add([]byte(`{"data": {"object": {"object": "payment_intent", "id": "pi_1"}}}`), "t=9223372036854775807,v1=")
	f.Add([]byte(`{"data": {"object": {"payment_intent": "../a"}}}`), "t=99999999999,v1=00,v1")
	f.Fuzz(func(t *testing.T, body []byte, signature string) {
		sent := psp.Notification{Header: http.Header{"Stripe-Signature": {signature}}, Body: body}
		if ids, _ := new(Client).ChangedCharges(sent); len(ids) > 0 && (ids[0] == "" || strings.ContainsAny(ids[0], "/. \n")) {
			t.Fatalf("it is about %q", ids)
		}
		if _, err := (&Client{config: Config{WebhookSecret: rand.Text()}, host: host.System()}).ChangedCharges(sent); err == nil {
			t.Fatalf("%q passes for a signature", signature)
		}
	})
}
