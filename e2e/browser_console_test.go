package e2e

import (
	"database/sql"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// salesAsDrawn reads each bar that has a height against the axis, in reais, as an eye would.
const salesAsDrawn = `(() => {
	const top = e => e.getBoundingClientRect().top, lines = [...document.querySelectorAll(".plot line")];
	const end = Number(lines.at(-1).nextElementSibling.textContent.replace("R$ ", ""));
	const reais = pixels => Math.round(pixels * end / (top(lines[0]) - top(lines.at(-1))));
	return [...document.querySelectorAll(".plot rect")].map(e => [e.classList[0], e.getBoundingClientRect()]).filter(([, box]) => box.height)
		.map(([name, box]) => name + " " + reais(top(lines[0]) - box.bottom) + "-" + reais(top(lines[0]) - box.top)).join(", ");
})()`

// funnelAsDrawn has each step's count, and the percentage of its track that is filled.
const funnelAsDrawn = `[...document.querySelectorAll(".steps li")].map(e => e.querySelector("b").innerText + " " +
	Math.round(100 * e.querySelector(".sold").getBoundingClientRect().width / e.querySelector(".track").getBoundingClientRect().width)).join(", ")`

func (b *browser) expectResult(script, want string) *browser {
	b.t.Helper()
	if got := b.read(script); got != want {
		b.t.Errorf("got %q; want %q, from %s", got, want, script)
	}
	return b
}

// backdate makes an order some days older, while Caddy is stopped.
func (s *site) backdate(order string, days int) {
	s.kill()
	db, err := sql.Open("sqlite", filepath.Join(s.dir, "bcp.db"))
	check(s.t, err)
	_, err = db.Exec(`UPDATE attempts SET started_at = started_at - $2 * 86400000 WHERE shop_order_id = $1`, order, days)
	check(s.t, err)
	check(s.t, db.Close())
}

func TestBrowserTheConsoleDrawsRealPurchasesToScale(t *testing.T) {
	t.Parallel()
	const markup = `<img src=x onerror=alert(1)>`
	unbroken := strings.Repeat("W", 60)
	s := newSite(t, append(withConsole(consoleLogins+"templates /painel\nbcp_console /painel"), `"Loja Exemplo"`, `"</title><i>{{{add 1 2}}}`+unbroken+`"`)...)
	s.editFile(filepath.Join(s.dir, "shop.yaml"), "title: $(each.nome)", "title: "+markup+unbroken)
	b := newBrowser(t)
	s.start()
	var complaint atomic.Value
	check(t, chromedp.Listen(b.ctx, func(event any) {
		if logged, is := event.(*log.EventEntryAdded); is && logged.Entry.Level == "error" {
			complaint.Store(logged.Entry.Text)
		}
	}))
	_, err := chromedp.Call(b.ctx, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: network.Headers{"Authorization": loginOf("ana")}})
	check(t, err)
	b.open(s.URLs.Gateway+"/painel").see("Nada precisa da sua atenção", "Nenhuma venda", "Nenhum checkout", "Nenhum pedido").look("console-empty")

	p, bare := s.newPlatform(), s.newBarePlatform()
	secrets := []string{"Ana", "Silva", "ana@example.com"}
	for quantity, buyer := range []*platform{p, s.newPlatformOf(protocol.UCP, protocol.UCPCurrent)} {
		charged := buyer.complete(buyer.create(object{"line_items": []object{line("ebook", 2*quantity+2)}, "buyer": ana}).text("id"))
		s.pay(charged)
		link := buyer.awaitWebhook(1).text("permalink_url")
		secrets = append(secrets, strings.TrimPrefix(charged.text("id"), "chk_"), charged.pixCode(), link[strings.LastIndex(link, "/")+1:])
	}
	id, link := bare.escalated(ebook)
	b.open(link).press("Pagar R$ 19,99 com Pix").see("Pague com Pix")
	s.payCode(b.pixCode())
	bare.awaitStatus(id, "completed")
	b.open("about:blank")
	bare.escalated(ebook)
	p.complete(p.ready())
	p.ready()
	p.ready()
	p.create(object{"line_items": []object{line("ebook", 1)}}).expect("status", "incomplete")
	s.operate("refund 1002 --amount 30,00", 0, ": done")
	s.control("orders/1001", object{"status": "canceled"})
	eventually(t, "a case", func() bool { return strings.Contains(s.log(), "paid_order_undone") })
	s.backdate("1001", 10)
	s.backdate("1002", 2)
	s.start()

	b.do(chromedp.EmulateViewport(360, 740))
	b.open(s.URLs.Gateway+"/painel").see("R$ 99,95", "R$ 69,95", "Pedido desfeito sem devolução", "Cancelado", "</title><i>{{{add 1 2}}}", "4 × "+markup).
		expectResult(salesAsDrawn, "sold 0-80, refunded 50-80, sold 0-20").
		expectResult(funnelAsDrawn, "8 100, 6 75, 4 50, 3 38, 2 25, 1 50").
		expectResult(`[...document.querySelectorAll("#protocolos tr")].slice(0, 2).map(e => e.innerText.split(/\s+/))`, "Checkouts,BCP,UCP,Abertos,7,1")
	b.press("30 dias").see("R$ 139,93").expectResult(salesAsDrawn, "sold 0-40, sold 0-80, refunded 50-80, sold 0-20")
	b.read(`document.querySelector("#vendas summary").click()`)
	b.expectResult(`[...document.querySelectorAll("#vendas tbody tr")].map(e => e.cells[2].innerText).filter(sold => sold != "R$ 0,00").join(" ")`, "R$ 39,98 R$ 79,96 R$ 19,99").
		expectResult(`[innerWidth, ...[document.documentElement, ...document.querySelectorAll(".scroll")].map(e => e.scrollWidth - e.clientWidth)]`, "360,0,0,0").
		expectResult(`document.querySelectorAll("script, img, i, [style], a:not([href^='?dias='])").length + performance.getEntriesByType("resource").length`, "0").
		expectResult(`document.querySelectorAll("svg:not([aria-hidden], [role=img][aria-label])").length`, "0").look("console")
	s.console("ana", "?dias=30").expect(200).expectNone(secrets...)
	if text := complaint.Load(); text != nil {
		t.Errorf("the browser logged: %s", text)
	}
}
