package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
)

// TestPreLaunch is the ten things to see before a shop lets agents buy.
func TestPreLaunch(t *testing.T) {
	for name, newAgent := range map[string]func(*site) launchAgent{"ACP": launchInACP, "BCP": launchInBCP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			agent := newAgent(s)
			good, challenged := legacyshop.TokenApproved, legacyshop.TokenChallenged
			prepare := func(item string) string {
				id := agent.create(item, 1, newKey()).text("id")
				return agent.chooseDelivery(id).expect("status", agent.ready).text("id")
			}
			lastOrder := func() legacyshop.Order { return s.Shop.Orders()[len(s.Shop.Orders())-1] }

			t.Log("1. A new checkout is not ready until its delivery is chosen.")
			id := agent.create("cafe-500g", 2, newKey()).expectHTTP(http.StatusCreated).expect("status", agent.notReady).text("id")
			shown := agent.chooseDelivery(id).expect("status", agent.ready)

			t.Log("2. The totals are the shop's own arithmetic, at the feed's prices.")
			const byPAC = 1500
			price := s.priceInFeed("cafe-500g")
			total := 2*price + byPAC
			shown.expect(agent.unitPrice, fmt.Sprint(price))
			for kind, want := range map[string]int64{"subtotal": 2 * price, "fulfillment": byPAC, "total": total} {
				shown.expect(fmt.Sprintf("totals/%d/amount", slices.Index(strings.Fields(shown.text("totals/*/type")), kind)), fmt.Sprint(want))
			}

			t.Log("3. Completing charges the card and makes the order.")
			orderID := agent.complete(id, good, newKey()).expect("status", "completed").text("order/id")
			sold := lastOrder()
			if s.orders() != fmt.Sprint("paid ", total) || sold.PaymentID == "" {
				t.Fatalf("the shop has %+v", s.Shop.Orders())
			}

			t.Log("4. Cancelling frees the stock. A challenge holds the only vase meanwhile.")
			holder := prepare("vaso")
			agent.complete(holder, challenged, newKey())
			if rival := agent.create("vaso", 1, newKey()); !strings.Contains(rival.text("messages/*/code"), "out_of_stock") {
				t.Errorf("the vase is not held: %s", rival.body)
			}
			agent.cancel(holder).expect("status", "canceled")
			prepare("vaso")

			t.Log("5. The buyer is sent for when needed, and 3-D Secure sells only if it is passed.")
			forAdults := agent.chooseDelivery(agent.create("vinho", 1, newKey()).text("id")).expect("status", "requires_escalation")
			openPage(t, forAdults.text("continue_url")).expect(http.StatusOK, "Vinho Tinto")
			id = prepare("cafe-500g")
			for _, failure := range []string{"denied", "rejected", "abandoned", "canceled", "not_supported"} {
				agent.complete(id, challenged, newKey()).expect("status", agent.challenged)
				if after := agent.authenticate(id, failure).expect("status", agent.ready); lastOrder().Status != legacyshop.StatusCanceled {
					t.Fatalf("after %s the shop has %s, and the agent %s", failure, s.orders(), after.body)
				}
			}
			agent.complete(id, challenged, newKey()).expect("status", agent.challenged)
			if agent.authenticate(id, "authenticated").expect("status", "completed"); lastOrder().Status != legacyshop.StatusPaid {
				t.Fatalf("the shop has %s", s.orders())
			}

			t.Log("6. A request sent twice leaves one order, and its key is refused with another body.")
			before, creation, completion := len(s.Shop.Orders()), newKey(), newKey()
			id = agent.create("ebook", 1, creation).text("id")
			agent.create("ebook", 1, creation).expect("id", id)
			agent.create("ebook", 2, creation).expectHTTP(agent.keyReused).expect("code", "idempotency_conflict")
			once := agent.complete(id, good, completion).expect("status", "completed").text("order/id")
			agent.complete(id, good, completion).expect("order/id", once)
			agent.complete(id, challenged, completion).expectHTTP(agent.keyReused).expect("code", "idempotency_conflict")
			if len(s.Shop.Orders()) != before+1 {
				t.Errorf("%d orders have become %s", before, s.orders())
			}

			t.Log("7. No stock is a message, and a malformed request an HTTP error.")
			agent.create("esgotado", 1, newKey()).expectHTTP(http.StatusCreated).expect("status", agent.notReady, "messages/0/code", "out_of_stock")
			agent.create("ebook", -1, newKey()).expectHTTP(http.StatusBadRequest).expect("code", "invalid_request")

			t.Log("8. A webhook has the whole order, and verifies only as it was sent.")
			const sales = 3
			eventually(t, "a webhook for each sale", func() bool { return len(agent.received()) == sales })
			hook := agent.received()[slices.IndexFunc(agent.received(), func(w webhook) bool { return w.text(agent.order+"id") == orderID })]
			hook.expect(agent.order+"line_items/#", "1", agent.order+"totals/*/amount", shown.text("totals/*/amount"))
			altered := bytes.Replace(hook.body, fmt.Append(nil, total), []byte("1"), 1)
			if !agent.verifies(hook, hook.body) || agent.verifies(hook, altered) {
				t.Errorf("as sent it verifies: %t; altered: %t", agent.verifies(hook, hook.body), agent.verifies(hook, altered))
			}

			t.Log("9. A 429 delays an event, by more each time, and does not lose it.")
			agent.refuse(answerWith(http.StatusTooManyRequests), answerWith(http.StatusTooManyRequests))
			s.control("orders/"+sold.ID, object{"status": "shipped", "tracking": "AA1BR"})
			eventually(t, "the third try", func() bool { return len(agent.received()) == sales+3 })
			tries := agent.received()[sales:]
			if !tries[2].accepted || !bytes.Equal(tries[2].body, tries[0].body) || !bytes.Contains(tries[2].body, []byte("AA1BR")) {
				t.Errorf("%s\nis delivered as\n%s", tries[0].body, tries[2].body)
			}
			if first, second := tries[1].at.Sub(tries[0].at), tries[2].at.Sub(tries[1].at); first < 1900*time.Millisecond || second < 3900*time.Millisecond {
				t.Errorf("the waits are %s and %s", first, second)
			}

			t.Log("10. The shop's own record says that an agent placed the order.")
			if want := "Pedido feito pelo agente " + agent.identity; sold.Note != want {
				t.Errorf("the order's note is %q; want %q", sold.Note, want)
			}
		})
	}
}

func (s *site) priceInFeed(item string) (price int64) {
	s.t.Helper()
	s.bcp("feed --out feed --config "+s.Caddyfile, 0)
	products, err := os.ReadFile(filepath.Join(s.dir, "feed", "products.jsonl"))
	check(s.t, err)
	for line := range bytes.Lines(products) {
		if product := parse(s.t, 0, nil, line); product.text("variants/*/id") == item {
			_, err = fmt.Sscan(product.text("variants/0/price/amount"), &price)
			check(s.t, err)
			return price
		}
	}
	s.t.Fatalf("%s is not in\n%s", item, products)
	return 0
}
