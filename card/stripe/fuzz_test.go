package stripe

import (
	"crypto/rand"
	"encoding/json/v2"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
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

// Whatever an error says, it is never final, never hides that a charge may have been made, and
// brings only codes into the log.
func FuzzErrorReply(f *testing.F) {
	f.Add(uint16(402), []byte(`{"error": {"type": "card_error", "code": "card_declined", "decline_code": "lost_card", "param": "a[b]", "message": "No such pm_1."}}`), "req_1", "2")
	f.Add(uint16(500), []byte(`{"error": {"code": "a\nb", "code": 1}}`), "a b", "-1")
	f.Add(uint16(403), []byte(`<html><title>Blocked</title>`), "", "Mon, 01 Jan 9999 00:00:00 GMT")
	onlyCodes := regexp.MustCompile(`^charging: Stripe answered \d{3}( \([\w\[\]]{1,80}(, [\w\[\]]{1,80}){0,3}\))?(; [a-z_, ]+)?$`)
	f.Fuzz(func(t *testing.T, status uint16, body []byte, requestID, retryAfter string) {
		if status < 201 || status > 599 {
			return
		}
		reply := host.Reply{Status: int(status), Header: http.Header{"Request-Id": {requestID}, "Retry-After": {retryAfter}}, Body: body}
		for _, hasEffect := range []bool{false, true} {
			failure := commerce.FailureOf(call{purpose: "charging", hasEffect: hasEffect}.rejected(reply, time.Now()))
			inDoubt := failure.Kind == commerce.UnknownOutcome
			if failure.Kind == commerce.Refused || inDoubt && !hasEffect || hasEffect && status >= 500 && !inDoubt ||
				failure.RetryAfter < 0 || !onlyCodes.MatchString(failure.Err.Error()) {
				t.Fatalf("%d %s, with an effect %t, gives %+v", status, body, hasEffect, *failure)
			}
		}
	})
}
