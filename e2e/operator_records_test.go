package e2e

import (
	"database/sql"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// editDatabase stands in for days that no test can wait for.
func (s *site) editDatabase(statement string) {
	s.t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(s.dir, "bcp.db")+"?_pragma=busy_timeout(60000)&_pragma=secure_delete(1)")
	check(s.t, err)
	defer db.Close()
	_, err = db.Exec(statement)
	check(s.t, err)
}

func (s *site) awaitCaseOf(kind string) (id string) {
	s.t.Helper()
	eventually(s.t, "a case of "+kind, func() bool {
		list := s.operateJSON("attention")
		i := slices.Index(strings.Fields(list.text("cases/*/kind")), kind)
		if i >= 0 {
			id = strings.Fields(list.text("cases/*/id"))[i]
		}
		return i >= 0
	})
	return id
}

func TestAPurchaseIsListedAndTold(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	s.operate("orders", 0, "None was found")
	open := p.create(object{"line_items": []object{line("ebook", 1)}}).text("id")
	charged := p.complete(p.create(coffeeByPAC).text("id"))
	id := charged.text("id")
	shown := s.operate("checkouts "+id, 0, "completing", "open") + string(s.operateJSON("checkouts "+id).body)
	s.pay(charged)
	order := p.awaitWebhook(1)
	s.control("orders/1001", object{"status": "shipped", "tracking": "AA123456785BR"})
	p.awaitWebhook(2)
	s.operate("refund 1001 --amount 5", 0)

	s.operateJSON("checkouts").expect("purchases/*/id", id+" "+open, "purchases/*/status", "completed incomplete")
	s.operate("checkouts --limit 1", 0, id, "To go on, add: --to ")
	s.operate("checkouts --status incomplete --from 01/01/2026", 0, open)
	s.operate("orders --status shipped", 0, "1001", "R$ 94,80", "R$ 5,00 returned")
	s.operate("checkouts --status paid", 2, "is not one of")
	s.operate("checkouts --from ontem", 2, "--from")
	s.operate("orders 1001 --limit 3", 2, "the filters are for the list")
	s.operate("orders 1002", 2, `no order or checkout "1002"`)

	timeline := s.operate("orders #1001", 0, order.text("id"))
	_, rest, _ := strings.Cut(timeline, "\n\n")
	for _, step := range []string{"created", "create_checkout", "starting", "open", "received", "paid", "settled", order.header.Get("Webhook-Id"), "AA123456785BR", "R$ 5,00"} {
		var found bool
		if _, rest, found = strings.Cut(rest, step); !found {
			t.Fatalf("%s is missing, or out of its order, in\n%s", step, timeline)
		}
	}
	shown += timeline + string(s.operateJSON("orders "+order.text("id")).expect("attempts/0/payments/0/amount", "9480", "attempts/0/refunds/0/amount", "500").body)
	for _, private := range []string{charged.pixCode(), path.Base(charged.text("continue_url")), "ana@example.com", "Silva", "Flores"} {
		if strings.Contains(shown, private) {
			t.Errorf("%q is shown in\n%s", private, shown)
		}
	}
}

func TestACaseComesBackUntilItsCauseIsMended(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	mapping, works, fails := s.dir+"/shop.yaml", "$(order_id)/pagar\n", "$(order_id)/pagar\n      when: $(integer(reference + \"x\") > 0)\n"
	s.editFile(mapping, works, fails)
	s.start()
	p := s.newPlatform()
	s.operate("attention", 0, "No case is open")
	s.pay(p.complete(p.ready()))
	id := s.awaitCaseOf("attempt_stalled")
	s.operate("attention list --shop 127.0.0.1", 1, id, "Order 1001", "caddy bcp attention retry "+id)
	s.operate("attention retry "+id, 1, "Still open")
	s.operate("attention decide "+id+" --none", 1, "no doubt")
	s.operate("attention resolve "+id, 2, "--note")
	s.operate("attention resolve case_0 --note visto", 2, "no open case")
	s.operate("attention resolv", 2, `unknown command "resolv"`)
	s.operate("attention resolve "+id+" --note visto\x1b[2J", 0, "opens the case again")
	s.awaitCaseOf("attempt_stalled")
	s.operate("attention", 1, id, "visto\uFFFD[2J")

	// Only the retry can end it now.
	s.kill()
	s.editDatabase(`DELETE FROM river_job`)
	s.editFile(mapping, fails, works)
	s.start()
	s.operate("attention retry "+id, 0, "completed, with order 1001")
	s.awaitOrders("paid 1999")
	s.operate("orders 1001", 0, "retried", "visto")
	if resolved := s.operateJSON("attention --resolved"); !strings.Contains(resolved.text("cases/*/id"), id) {
		t.Errorf("the resolved cases are %s", resolved.body)
	}
}

func TestAnOperatorDecidesAnOrderThatCannotBeFound(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.editFile(s.dir+"/shop.yaml", "  steps: [{name: search, get: /api/pedidos, query: {referencia: $(reference)}}]\n  result: $(steps.search.body.pedidos)\n", "", "\nfind: #", "\n#")
	s.start()
	p := s.newPlatform()
	p.complete(p.ready())
	checkout := p.ready()
	s.fault("place", "drop_reply", 1)
	p.complete(checkout).expect("status", "requires_escalation")
	id := s.awaitCaseOf("attempt_stalled")
	s.operate("attention", 1, s.Shop.Orders()[1].Reference, "attention decide "+id)
	s.operate("attention resolve "+id+" --note visto", 1, "only your verdict")
	s.operate("attention decide "+id+" --order=", 2, "either --order")
	s.operate("attention decide "+id+" --order 1001", 1, "order 1001 is that of reference")
	s.operate("attention decide "+id+" --order 1003", 1, "nothing was decided")
	s.operate("attention decide "+id+" --order #1002", 0, "no open case")
	s.pay(p.complete(checkout))
	s.awaitOrders("held 1999, canceled 1999, paid 1999")
}

func TestWebhooksAreReplayedInOrderWithTheirIDs(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	s.operate("webhooks", 0, "0 failing")
	s.bcp("webhooks --help", 0, "caddy bcp webhook, ")
	s.bcp("webhook --help", 0, "caddy bcp webhooks")
	p.refuse(slices.Repeat([]http.HandlerFunc{answerWith(503, "Retry-After", "3600")}, 10)...)
	sale := p.sell()
	first := sale.header.Get("Webhook-Id")
	s.control("orders/1001", object{"status": "shipped", "tracking": "AA1BR"})
	eventually(t, "a webhook behind one that fails", func() bool {
		list := s.operateJSON("webhooks")
		return list.text("failing") == "1" && list.text("waiting") == "1"
	})
	s.operate("webhooks replay --all", 1, "HTTP 503", "2 failed")
	s.editDatabase(`UPDATE deliveries SET tries = 50, failing_since = 1 WHERE tries > 0`)
	s.operate("webhooks replay "+first, 1, "abandoned")
	second := p.awaitWebhook(4).header.Get("Webhook-Id")
	eventually(t, "the second to fail", func() bool { return s.operateJSON("webhooks list").text("webhooks/*/status") == "abandoned failing" })
	s.operate("webhooks", 1, first, second, p.profileURL)
	s.operate("attention", 1, "webhooks replay "+first)
	s.operate("webhooks replay", 2, "either a webhook's id or --all")
	s.operate("webhooks replay nenhum", 2, "has no webhook")

	p.refuse()
	s.operate("webhooks replay --all", 0, "2 delivered")
	sent := p.received()[4:]
	if len(sent) != 2 || sent[0].header.Get("Webhook-Id") != first || string(sent[0].body) != string(sale.body) || sent[1].header.Get("Webhook-Id") != second {
		t.Errorf("the platform got %+v", sent)
	}
	s.operate("webhooks replay "+first, 1, "nothing was sent")
	s.operate("webhooks", 0)
	s.operate("attention", 0)
}

func TestAStartDeletesWhatWasAbandonedLongAgo(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	old, sale := p.ready(), p.sell().text("checkout_id")
	s.kill()
	s.editDatabase(`UPDATE checkouts SET expires_at = expires_at - 31 * 86400000, purge_at = MAX(purge_at - 31 * 86400000, 0)`)
	s.start()
	eventually(t, "the deletion", func() bool { return strings.Contains(s.log(), "deleted abandoned carts and checkouts") })
	p.get(sessions + "/" + old).expectNotFound()
	s.operateJSON("checkouts").expect("purchases/*/id", sale)
}
