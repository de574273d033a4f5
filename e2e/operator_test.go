package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/stripetest"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

func (s *site) adminFlag() string { return " --address " + strings.TrimPrefix(s.URLs.Admin, "http://") }

// operate runs a command against the site's own Caddy.
func (s *site) operate(line string, status int, parts ...string) string {
	s.t.Helper()
	return s.bcp(line+s.adminFlag(), status, parts...)
}

// operateJSON returns what a command prints with --json, and its exit code as the status.
func (s *site) operateJSON(line string) reply {
	s.t.Helper()
	command := s.command(strings.Fields("bcp " + line + " --json" + s.adminFlag())...)
	var complaints bytes.Buffer
	command.Stderr = &complaints
	output, _ := command.Output()
	if len(output) == 0 {
		s.t.Fatalf("bcp %s prints no JSON:\n%s", line, &complaints)
	}
	return parse(s.t, command.ProcessState.ExitCode(), nil, output)
}

// sell returns the order of a paid e-book.
func (p *platform) sell() reply {
	p.t.Helper()
	earlier, charged := len(p.received()), p.complete(p.ready())
	p.site.pay(charged)
	return p.awaitWebhook(earlier+1).expect("checkout_id", charged.text("id"))
}

func (s *site) expectRefunded(index int, want int64) {
	s.t.Helper()
	eventually(s.t, "the shop's books", func() bool { return s.Shop.Orders()[index].Refunded == want })
	if charge := s.Bank.Charges()[index]; int64(charge.Refunded) != want {
		s.t.Errorf("the bank has %+v; want %d refunded", charge, want)
	}
}

func TestRefundsReachBankShopAndPlatformOnce(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	order := p.sell()

	output := s.bcp("refund 1001 --amount 5,50 --note Frete --config "+s.Caddyfile, 0, "R$ 5,50", ": done", "Left to refund: R$ 14,49 of R$ 19,99")
	key := regexp.MustCompile(`--key (\w+)`).FindStringSubmatch(output)[1]
	p.awaitOrder("adjustments/*/status", "completed").expect("adjustments/0/type", "refund", "adjustments/0/totals/0/amount", "-550")
	s.operate("refund #1001 --amount 5.50", 1, "nothing was refunded", "give a new --key")
	s.operate("refund "+order.text("id")+" --amount 5.50 --key "+key, 0, "no new refund", "R$ 14,49")
	s.operate("refund 1001 --amount 6 --key "+key, 1, "this key was used for a refund of R$ 5,50")
	s.operate("refund 1001 --amount 14,50", 1, "R$ 14,49 of the order's R$ 19,99 is left")
	s.operate("refund 1001 --amount 1.000", 2, "ambiguous")
	s.operate("refund 1001 --amount=", 2, "not an amount")
	s.operate("refund 1001 --key=", 2, "needs a key")
	s.operate("refund 1001 --wait -1", 2, "0 to 600 seconds")
	s.operate("refund 1002", 2, `no order or checkout "1002"`)
	s.operate("refund 1001 --shop outra", 2, "--shop: 127.0.0.1")
	s.expectRefunded(0, 550)

	s.operateJSON("refund "+order.text("checkout_id")+" --amount 5,50 --key another").expect("status", "done", "left", "899", "repeated", "false")
	s.operate("reconcile", 0, "1 agree")
	s.operate("refund "+s.Shop.Orders()[0].Reference, 0, "R$ 8,99", "Left to refund: R$ 0,00")
	s.operate("refund 1001", 1, "none of the order's R$ 19,99 is left")
	s.expectRefunded(0, 1999)
	s.awaitOrders("refunded 1999")
	p.awaitOrder("adjustments/*/totals/0/amount", "-550 -550 -899").expect("adjustments/*/status", "completed completed completed")
	s.operate("reconcile", 0, "1 agree")
	if strings.Contains(s.log(), "needs attention") {
		t.Error("there is a case for the operator")
	}
}

func TestARefundThatFailsOrWaitsSaysSo(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	p.sell()
	s.Bank.Fail("read", "error", 1000)
	s.operate("refund 1001", 1, "nothing was refunded: PSP: read charge")
	s.Bank.Fail("", "error", 0)

	s.Bank.FailRefunds(true)
	s.operate("refund 1001 --amount 10", 1, ": failed", "Return it at the PSP", "Left to refund: R$ 19,99")
	p.awaitOrder("adjustments/*/status", "failed")
	s.Bank.FailRefunds(false)
	s.Bank.HoldRefunds(true)
	s.operate("refund 1001 --amount 10 --wait 1", 0, ": pending", "Left to refund: R$ 9,99")
	p.awaitOrder("adjustments/*/status", "failed pending")
	s.operate("reconcile", 0, "a refund of R$ 10,00 is pending", "1 under way")
	s.expectRefunded(0, 0)
	s.Bank.EndRefunds("", true)
	p.awaitOrder("adjustments/*/status", "failed completed")
	s.expectRefunded(0, 1000)

	s.Bank.HoldRefunds(false)
	check(t, s.Bank.ImposeReturn(pixtest.ReturnRequest{TxID: s.Shop.Orders()[0].Reference, Amount: 900, Silent: true}))
	s.operate("refund 1001 --amount 9,99", 1, "R$ 0,99 of the order's")
	s.operate("reconcile", 1, "the shop shows R$ 10,00 as refunded, and R$ 19,00 has gone back")
}

func TestARefundsLostReplyIsRetriedByItsKey(t *testing.T) {
	s := startSite(t)
	s.newPlatform().sell()
	lossy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if response, err := http.Post(s.URLs.Admin+r.RequestURI, "application/json", bytes.NewReader(body)); err == nil {
			_ = response.Body.Close()
		}
		panic(http.ErrAbortHandler)
	}))
	defer lossy.Close()
	output := s.bcp("refund 1001 --amount 3 --address "+lossy.Listener.Addr().String(), 3, "the outcome is unknown", "again with --key")
	s.operate("refund 1001 --amount 3 "+regexp.MustCompile(`--key \w+`).FindString(output), 0, "no new refund")
	s.expectRefunded(0, 300)

	s.kill()
	s.operate("refund 1001", 2, "no running Caddy was reached")
}

func TestARefundNeverMeansAnotherOrder(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// Each order's number is the next one's id.
	s.editFile(s.dir+"/shop.yaml", "  id: $(order.numero)\n", "  id: $(order.numero)\n  label: $(text(integer(order.numero) + 1))\n")
	s.start()
	p := s.newPlatform()
	id := p.ready()
	p.complete(id)
	p.update(id, object{"line_items": []object{line("ebook", 2)}, "buyer": ana})
	s.pay(p.complete(id))
	p.awaitWebhook(1)
	orders := s.Shop.Orders()
	s.operate("refund 1001", 1, "not a paid order")
	s.operate("refund 1002", 2, "names 2 orders", orders[0].Reference, orders[1].Reference)
	s.operate("refund "+p.ready(), 1, "has no order")
	s.expectRefunded(1, 0)

	// The commands outlive a reload that fails.
	if s.edit("shop.yaml", "gone.yaml"); s.reload() == nil {
		t.Error("a configuration with no mapping file was loaded")
	}
	s.operate("refund 1003", 0, "R$ 39,98")
	s.expectRefunded(1, 3998)
}

func TestRegisteringAWebhookDisplacesNoneUnasked(t *testing.T) {
	stripe := stripetest.Start(t)
	s := startSite(t, setting(
		"card stripe {", "base_url "+stripe.URL, "account "+stripetest.Account, "secret_key "+stripetest.SecretKey,
		"publishable_key "+stripetest.PublishableKey,
		"handler com.example.stripe {", "version 2026-07-28", "schema https://example.com/stripe.json", "}", "}",
	)...)
	s.Bank.SetWebhook("")
	s.operate("webhook show", 1, "unregistered", s.URLs.Gateway+"/bcp/hooks/pix", s.URLs.Gateway+"/bcp/hooks/card")

	s.Bank.SetWebhook("https://ana:s3cret@erp.example/wc-api/s3cret?hmac=s3cret")
	const other = "https://erp.example/wc-api/…?…"
	output := s.operate("webhook register", 1, "taken", other, "--replace")
	shown := s.operateJSON("webhook show").expect("*/status", "unregistered registered", "0/others/0", other)
	output += string(shown.body) + s.operate("webhook register --replace", 0, "It has replaced:   "+other)
	if strings.Contains(output+s.log(), "s3cret") || strings.Contains(output, "whsec") {
		t.Errorf("a secret is shown:\n%s", output)
	}
	s.operate("webhook register", 0)
	s.operateJSON("webhook show").expect("*/status", "registered registered", "0/others", "", "1/others", "")

	s.replaceBlock("pix bacen", "pix mercadopago {\nbase_url "+stripe.URL+"\naccess_token TEST-1-010126-abc-42\n\t\t}")
	check(t, s.reload())
	s.operate("webhook register", 0, "manual", "in the PSP's dashboard")
}
