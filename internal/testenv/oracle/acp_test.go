package oracle_test

import (
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

func TestEachFaultOfAnACPDocumentIsFound(t *testing.T) {
	oracle.Require(t)
	const (
		items = `{"type":"items_base_amount","display_text":"a","amount":100},{"type":"subtotal","display_text":"a","amount":100}`
		sums  = `"totals":[` + items + `,{"type":"discount","display_text":"a","amount":10},{"type":"total","display_text":"a","amount":90}]`
		line  = `"totals":[` + items + `,{"type":"total","display_text":"a","amount":100}]`
		cart  = `{"id":"c","currency":"brl","messages":[],` + sums + `,"line_items":[{"id":"l","item":{"id":"i"},"quantity":1,` + line + `}]`

		session = cart + `,"status":"ready_for_payment","capabilities":{},"links":[],"fulfillment_options":[]}`
		event   = `{"type":"order_create","data":{"type":"order","id":"o","checkout_session_id":"c","permalink_url":"https://loja.test/o","status":"confirmed"}}`
	)
	for _, c := range []struct {
		judge  func([]byte) error
		valid  string
		faults [][2]string
	}{
		{oracle.ACPCart, cart + "}", [][2]string{{`"id":"c"`, `"id":"c","status":"open"`}, {`:90`, `:110`}, {line, `"totals":[]`}}},
		{oracle.ACPSession, session, [][2]string{
			{"ready_for_payment", "ready_for_complete"}, {"ready_for_payment", "completed"}, {"ready_for_payment", "requires_escalation"},
			{"ready_for_payment", "authentication_required"}, {`:10}`, `:-10}`},
			{`"links"`, `"selected_fulfillment_options":[{"type":"shipping","option_id":"pac","item_ids":["l"]}],"links"`},
		}},
		{oracle.ACPWebhook, event, [][2]string{
			{"order_create", "order_created"}, {`"data"`, `"id":"e","data"`}, {`"type":"order",`, ""}, {`,"status":"confirmed"`, ""}, {"https://loja.test", ""},
		}},
		{oracle.ACPError, `{"type":"invalid_request","code":"a","message":"b"}`, [][2]string{{"invalid_request", "request_not_idempotent"}, {"message", "content"}}},
	} {
		if err := c.judge([]byte(c.valid)); err != nil {
			t.Errorf("%s: %v", c.valid, err)
		}
		for _, fault := range c.faults {
			if c.judge([]byte(strings.Replace(c.valid, fault[0], fault[1], 1))) == nil {
				t.Errorf("%s passes with %s for %s", c.valid, fault[1], fault[0])
			}
		}
	}
}
