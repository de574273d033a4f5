package e2e

import (
	"encoding/csv"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

// withoutPolling keeps the gateway from mending a difference before it is seen.
var withoutPolling = []string{"charge 1s", "charge 1h", "order 2s", "order 1h"}

func TestReconcileNamesEachDifferenceAndMendsNone(t *testing.T) {
	s := startSite(t, withoutPolling...)
	s.operate("reconcile", 0, "The books agree: 0 agree")
	last := func() legacyshop.Order { return s.Shop.Orders()[len(s.Shop.Orders())-1] }
	mark := func(status string) { s.control("orders/"+last().ID, object{"status": status}) }
	takeBack := func(amount commerce.Money) {
		check(t, s.Bank.ImposeReturn(pixtest.ReturnRequest{TxID: last().Reference, Amount: amount, Silent: true}))
	}
	abandon := func(p *platform) (code string) {
		charged := p.complete(p.ready())
		p.cancel(charged.text("id")).expect("status", "canceled")
		return charged.pixCode()
	}
	stories := []struct {
		want string
		play func(*platform)
	}{
		{"agrees ", func(p *platform) { p.sell() }},
		{"agrees ", func(p *platform) { abandon(p) }},
		{"under_way ", func(p *platform) { p.complete(p.ready()) }},
		{"differs payment_unknown", func(p *platform) {
			check(t, s.Bank.Pay(pixtest.PayRequest{Code: abandon(p), Force: true, Silent: true}))
		}},
		{"differs order_unpaid", func(p *platform) { p.sell(); mark("held") }},
		{"differs order_canceled", func(p *platform) { p.sell(); mark("canceled") }},
		{"differs refunds_differ", func(p *platform) { p.sell(); mark("refunded") }},
		{"differs refunds_differ refunds_differ", func(p *platform) { p.sell(); takeBack(500) }},
		{"differs refunds_differ order_without_money", func(p *platform) { p.sell(); takeBack(0) }},
		{"differs order_left", func(p *platform) { abandon(p); mark("paid") }},
		{"differs stray_money", func(p *platform) {
			s.Bank.FailRefunds(true)
			check(t, s.Bank.Pay(pixtest.PayRequest{Code: abandon(p), Force: true}))
			eventually(t, "the refund to fail", func() bool { return strings.Contains(s.log(), "refund_failed") })
		}},
	}
	for _, story := range stories {
		story.play(s.newPlatform())
	}

	orders := s.orders()
	s.operate("reconcile --all --csv books.csv", 1, "2 agree, 8 differ, 1 under way", "where a bank has imposed a return",
		"order 1006  R$ 19,99", "the order is cancelled in the shop, and R$ 19,99 is kept")
	content, err := os.ReadFile(filepath.Join(s.dir, "books.csv"))
	check(t, err)
	sheet := csv.NewReader(strings.NewReader(string(content)))
	sheet.Comma = ';'
	rows, err := sheet.ReadAll()
	if check(t, err); len(rows) != len(stories)+1 || strings.Contains(string(content), "Silva") || strings.Contains(string(content), "ana@") {
		t.Fatalf("the sheet is:\n%s", content)
	}
	for i, story := range stories {
		if row := rows[i+1]; row[1]+" "+row[2] != story.want || row[10] != "19,99" {
			t.Errorf("want %s; got %q", story.want, row)
		}
	}
	s.operateJSON("reconcile").expect("entries/*/shop_order", "1003 1004 1005 1006 1007 1008 1009 1010 1011",
		"summary/gateway/received", "13993", "summary/gateway/returned", "0", "summary/psp/received", "15992", "summary/psp/returned", "2499",
		"summary/shop/received", "11994", "summary/shop/returned", "3998")
	if s.orders() != orders || strings.Contains(s.log(), "payment_disputed") || len(s.Bank.Refunds(s.Shop.Orders()[3].Reference)) > 0 {
		t.Error("reconciling has changed a book")
	}
	s.operate("reconcile --from 2025-01-01 --to 31/01/2025", 0, "From 2025-01-01 00:00:00 up to 2025-02-01 00:00:00", "0 agree")
	s.operate("reconcile --from ontem", 2, "--from", "2026-03-31")
	s.operate("reconcile --csv nowhere/books.csv", 2, "--csv")
}

func TestAReportThatBreaksOffPassesForNoWholeOne(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"entry": {"result": "agrees", "shop_order": "1001"}}`+"\n"+`{"error": "the disk is full"}`)
	}))
	defer admin.Close()
	s.bcp("reconcile --all --csv books.csv --address "+admin.Listener.Addr().String(), 3, "order 1001", "incomplete: the disk is full")
	content, err := os.ReadFile(filepath.Join(s.dir, "books.csv"))
	if check(t, err); !strings.Contains(string(content), ";1001;") || !strings.Contains(string(content), "\n;incomplete;") {
		t.Errorf("the sheet is:\n%s", content)
	}
}

func TestReconcileTellsAnOutageFromAChangedOrMissingOrder(t *testing.T) {
	s := startSite(t, withoutPolling...)
	s.newPlatform().sell()
	s.fault("order", "error", 1000)
	s.Bank.Fail("read", "error", 1000)
	s.Bank.Fail("list", "error", 1000)
	s.operate("reconcile", 1, "the shop's order could not be read", "the PSP's charge could not be read", "could not be listed")
	s.fault("order", "", 0)
	s.Bank.Fail("", "error", 0)
	s.operate("reconcile", 0)

	// The demo's back office can neither edit nor delete an order, so the mapping makes it seem so.
	restartWith := func(pairs ...string) {
		s.editFile(filepath.Join(s.dir, "shop.yaml"), pairs...)
		s.kill()
		s.start()
	}
	restartWith("total: $(reais(order.total))", "total: $(reais('R$ 25,00'))")
	s.operate("reconcile", 1, "totals_differ: the shop's order is of R$ 25,00, and the buyer paid R$ 19,99")
	restartWith("name: read, get: /api/pedidos/", "name: read, get: /api/pedidos/9", "{referencia: $(reference)}", "{referencia: x$(reference)}")
	s.operate("reconcile", 1, "unreadable", "PEDIDO_NAO_EXISTE")
	restartWith(`"CLIENTE_INCOMPLETO"`, `"CLIENTE_INCOMPLETO", "PEDIDO_NAO_EXISTE"`)
	s.operate("reconcile", 1, "order_missing")
}

func TestReconcileFindsMoneyByThePSPsList(t *testing.T) {
	s := startSite(t, append(setting("id first"), withoutPolling...)...)
	p := s.newPlatform()
	charged := p.complete(p.ready())
	// The bank's times may be whole seconds.
	between := time.Now().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(between))
	s.pay(charged)
	p.awaitWebhook(1)
	s.operate("reconcile --all --from "+between.Format(time.RFC3339), 0, "order 1001", "1 agree")

	text := s.caddyfile()
	first := text[strings.Index(text, "\nhttp://:"):]
	second := strings.NewReplacer("id first", "id second", "\nhttp://:", "\nhttp://outra.localhost:").Replace(first)
	s.edit(first, first+second)
	check(t, s.reload())
	s.operate("reconcile", 2, "--shop: first, second")
	s.operate("reconcile --shop second", 0, "0 agree, 0 differ")
	s.edit(first, "")
	check(t, s.reload())
	s.operate("reconcile", 1, "payment_unknown", "no attempt with its reference")
}

func TestReconcileComparesMoneyThatTheShopTook(t *testing.T) {
	s := startSite(t)
	p := s.newCardPlatform()
	p.completeWith(p.ready(), byCard(demoCard, legacyshop.TokenApproved)).expect("status", "completed")
	s.operate("refund 1001", 1, "refund it in the shop")
	s.operateJSON("reconcile --all").expect("entries/*/result", "agrees", "entries/0/psp", "",
		"summary/taken_by_shop/received", "1999", "summary/shop/received", "1999", "summary/psp/received", "0")
	s.control("orders/1001", object{"status": "canceled"})
	s.operate("reconcile", 1, "order_canceled", "with no PSP")
	s.control("orders/1001", object{"status": "refunded"})
	eventually(t, "the books to agree", func() bool { return s.operateJSON("reconcile").text("summary/agree") == "1" })
}
