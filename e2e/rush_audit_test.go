package e2e

import (
	"bytes"
	"database/sql"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

// audit waits for the purchases to end, and holds all books against one another. The
// operator's command goes to a node that is alive.
func (r *rush) audit(alive *site) {
	if r.buyers.Wait(); r.t.Failed() {
		r.t.FailNow()
	}
	expectInTheEnd(r.t, r.compareBooks)
	for _, p := range r.purchases {
		r.get(sessions+"/"+p.last.text("id")).expect("status", p.last.text("status"), "order/id", p.last.text("order/id"))
		if p.paid > 0 {
			r.get("/orders/"+p.last.text("order/id")).expect("checkout_id", p.last.text("id"))
		}
	}
	var books reply
	eventually(r.t, "the last jobs", func() bool {
		books = alive.operateJSON("reconcile")
		return books.text("summary/under_way") == "0"
	})
	if agree, _ := strconv.Atoi(books.text("summary/agree")); books.status != 0 || agree < len(alive.Shop.Orders()) {
		r.t.Errorf("of %d orders, reconcile says %s", len(alive.Shop.Orders()), books.body)
	}
}

// expectInTheEnd gives jobs the time to clear a list of complaints.
func expectInTheEnd(t *testing.T, list func() []string) {
	t.Helper()
	complaints := list()
	for deadline := time.Now().Add(time.Minute); len(complaints) > 0 && time.Now().Before(deadline); complaints = list() {
		time.Sleep(200 * time.Millisecond)
	}
	for _, complaint := range complaints {
		t.Error(complaint)
	}
}

// compareBooks lists where the shop, the bank, the gateway's replies and its webhooks
// differ from one another or from what the buyers did.
func (r *rush) compareBooks() (differences []string) {
	differ := func(format string, args ...any) { differences = append(differences, fmt.Sprintf(format, args...)) }
	announced := map[string][]string{}
	for _, hook := range r.received() {
		if order, id := hook.text("id"), hook.header.Get("Webhook-Id"); !slices.Contains(announced[order], id) {
			announced[order] = append(announced[order], id)
		}
	}
	var stray, refunded commerce.Money
	sold := map[string]commerce.Money{}
	for _, p := range r.purchases {
		if stray += p.stray; p.paid == 0 {
			continue
		}
		order, label := p.last.text("order/id"), p.last.text("order/label")
		if totals := strings.Fields(p.last.text("totals/*/amount")); sold[label] != 0 || !slices.Contains(totals, strconv.Itoa(int(p.paid))) {
			differ("order %s of the shop has two checkouts, or is not for %s: %s", label, p.paid, p.last.body)
		}
		if sold[label] = p.paid; len(announced[order]) != 1 {
			differ("order %s was announced under the ids %v", order, announced[order])
		}
	}
	if len(announced) != len(sold) {
		differ("%d orders were announced, and %d checkouts completed", len(announced), len(sold))
	}

	due, stock := map[string]commerce.Money{}, int64(ebooksInStock)
	for _, order := range r.site.Shop.Orders() {
		if _, twice := due[order.Reference]; twice {
			differ("attempt %s has two orders", order.Reference)
		}
		want := legacyshop.StatusCanceled
		if due[order.Reference] = sold[order.ID]; sold[order.ID] > 0 {
			want, stock = legacyshop.StatusPaid, stock-order.Total/ebookPrice
		}
		if order.Status != want || (want == legacyshop.StatusPaid && commerce.Money(order.Total) != sold[order.ID]) {
			differ("order %s is %s at %d; by the gateway it is %s, with %s paid", order.ID, order.Status, order.Total, want, sold[order.ID])
		}
		delete(sold, order.ID)
	}
	if len(sold) > 0 {
		differ("the shop lacks the orders %v", sold)
	}
	if left := r.site.Shop.Stock("ebook"); left != stock {
		differ("%d are in stock; want %d", left, stock)
	}

	for _, charge := range r.site.Bank.Charges() {
		if charge.Paid-charge.Refunded != due[charge.TxID] || charge.Status == "ATIVA" {
			differ("the bank has %+v, for an order of %s", charge, due[charge.TxID])
		}
		refunded += charge.Refunded
		delete(due, charge.TxID)
	}
	for reference, amount := range due {
		if amount > 0 {
			differ("the bank has no charge for the paid order of attempt %s", reference)
		}
	}
	if refunded != stray {
		differ("%s was refunded; want %s", refunded, stray)
	}
	return differences
}

// soundDatabase has queries for either kind of database, with what each must give.
func (r *rush) soundDatabase() map[string]string {
	return map[string]string{
		`SELECT COUNT(*) FROM checkouts`: strconv.Itoa(len(r.purchases)),
		`SELECT COALESCE(STRING_AGG(kind || ': ' || detail, '; '), '') FROM attention WHERE resolved_at IS NULL`: "",
	}
}

func compareRows(t *testing.T, db *sql.DB, wanted map[string]string) (differences []string) {
	t.Helper()
	for query, want := range wanted {
		var got string
		if check(t, db.QueryRow(query).Scan(&got)); got != want {
			differences = append(differences, fmt.Sprintf("%s gives %q; want %q", query, got, want))
		}
	}
	return differences
}

func TestTheAuditFindsBooksThatDisagree(t *testing.T) {
	s := startSite(t)
	r := newRush(s, s)
	r.begin(&purchase{plan: justPay}, func() {})
	r.audit(s)
	// With the gateway gone, nothing mends what follows.
	s.kill()
	expect := func(words string) {
		t.Helper()
		if differences := strings.Join(r.compareBooks(), "\n"); !strings.Contains(differences, words) {
			t.Errorf("want %q among the differences:\n%s", words, differences)
		}
	}

	hook := r.received()[0]
	r.webhooks = nil
	expect("0 orders were announced")
	renamed := hook
	renamed.header = map[string][]string{"Webhook-Id": {"another"}}
	r.webhooks = []webhook{hook, renamed}
	expect("another]")

	check(t, s.Bank.Pay(pixtest.PayRequest{Code: r.purchases[0].code, Force: true, Silent: true}))
	expect("the bank has")

	order := s.Shop.Orders()[0]
	s.control("orders/"+order.ID, object{"status": legacyshop.StatusCanceled})
	expect("is canceled at 1999")

	s.placeAgain(order)
	expect("has two orders")
}

// placeAgain has the shop take a second order under the reference of an e-book's.
func (s *site) placeAgain(order legacyshop.Order) {
	s.t.Helper()
	body, err := json.Marshal(object{"referencia": order.Reference, "cliente": order.Buyer, "itens": []object{{"codigo": "ebook", "qtd": 1}}})
	check(s.t, err)
	request, err := http.NewRequest(http.MethodPost, s.URLs.Shop+"/api/pedidos", bytes.NewReader(body))
	check(s.t, err)
	request.Header.Set("X-Token", regexp.MustCompile(`\ttoken (\w+)`).FindStringSubmatch(s.caddyfile())[1])
	response, err := client.Do(request)
	check(s.t, err)
	check(s.t, response.Body.Close())
}
