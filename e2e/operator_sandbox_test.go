package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

// enterSandbox restarts a running site with a sandbox for one platform.
func (s *site) enterSandbox(p *platform, keep string) {
	s.t.Helper()
	s.replaceBlock("pix ", "pix sandbox {\nplatforms "+p.profileURL+"\nkeep "+keep+"\n\t\t}")
	check(s.t, s.reload())
}

func TestOnlyTheOperatorPaysInTheSandbox(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.replaceBlock("card shop", "")
	s.start()
	p := s.newPlatform()
	s.operate("sandbox pay "+p.ready(), 1, "has no `pix sandbox`")
	s.enterSandbox(p, "3s")

	if _, _, profile := fetch(t, s.URLs.Gateway+"/.well-known/bcp"); !strings.Contains(string(profile), `"environment":"sandbox"`) {
		t.Errorf("the profile does not say sandbox: %s", profile)
	}
	if refused := s.newPlatform().create(ebook); refused.status != http.StatusForbidden {
		t.Errorf("an unlisted platform gets HTTP %d %s", refused.status, refused.body)
	}
	id := p.ready()
	s.operate("sandbox pay "+id, 1, "no charge")
	oldCode := p.complete(id).pixCode()
	p.update(id, object{"line_items": []object{line("ebook", 2)}, "buyer": ana})
	code := p.complete(id).expect("status", "complete_in_progress").pixCode()
	s.operate("sandbox pay "+oldCode, 1, "not open")
	order := s.Shop.Orders()[1]
	if !strings.HasPrefix(order.Buyer.Name, "TESTE NAO ENVIAR Ana") {
		t.Errorf("the order is for %q", order.Buyer.Name)
	}

	for _, path := range []string{"/bcp/hooks/pix", "/bcp/hooks/pix/pix", "/bcp/hooks/card", "/bcp/sandbox/pay"} {
		body := fmt.Sprintf(`{"checkout": %q, "pix": [{"txid": %q, "valor": "39.98"}]}`, id, order.Reference)
		response, err := http.Post(s.URLs.Gateway+path, "application/json", strings.NewReader(body))
		check(t, err)
		if check(t, response.Body.Close()); response.StatusCode != http.StatusNotFound {
			t.Errorf("%s answers HTTP %d", path, response.StatusCode)
		}
	}
	p.complete(id).expect("status", "complete_in_progress", "order", "")
	s.operate("reconcile", 0, "1 agree", "1 under way")

	s.operate("sandbox pay "+code, 0, "Paid R$ 39,98", "Test order 1002", "will be cancelled")
	p.awaitWebhook(1).expect("checkout_id", id)
	p.get(sessions+"/"+id).expect("status", "completed")
	s.operate("sandbox pay "+id, 1, "not open")
	s.awaitOrders("canceled 1999, canceled 3998")
	p.awaitOrder("adjustments/*/type", "cancellation")
	s.operateJSON("reconcile").expect("summary/agree", "2", "summary/gateway/received", "0")
	s.operate("webhook show", 1, "has no PSP")
	if strings.Contains(s.log(), "needs attention") || len(s.Bank.Charges()) > 0 {
		t.Error("there is a case for the operator, or a charge at the bank")
	}
}

func TestTheSandboxLeavesWooCommerceAsItWas(t *testing.T) {
	t.Parallel()
	wootest.Each(t, func(t *testing.T, merchant *wootest.Merchant) {
		s, store := newSite(t, "shop 5s", "shop 1m"), merchant.Seed()
		store.RemoveWebhooksLater(s.URLs.Gateway + "/")
		s.replaceShop(fmt.Sprintf("shop woocommerce %s {\nkey %s\nsecret %s\n}", store.URL, store.Key, store.Secret))
		s.start()
		w := wooSale{Store: store, platform: s.newPlatform()}
		stock := w.Stock(w.Medium)
		buy := func(keep string) (order string) {
			s.enterSandbox(w.platform, keep)
			id := w.charge(w.checkout(nil, line(w.Medium, 1))).text("id")
			order = s.operateJSON("sandbox pay "+id).expect("checkout", id).text("shop_order")
			w.awaitOrder("checkout_id", id)
			return order
		}

		brief := buy("1s")
		w.awaitOrder("adjustments/*/type", "cancellation")
		w.want("a test after its time, and units taken", "cancelled 0", w.Order(brief).Status, stock-w.Stock(w.Medium))
		kept := buy("1h")
		order := w.Order(kept)
		w.want("a test within its time", "processing yes TESTE NAO ENVIAR Ana", order.Status, w.Field(strconv.Itoa(order.ID), "bcp_test"), order.Shipping["first_name"])
		s.operate("reconcile", 0, "1 agree", "the test order is yet to be cancelled")
		s.operate("refund "+kept, 0)
		w.want("a test whose refund was rehearsed, and which can still be cancelled", "processing", w.Order(kept).Status)
		if strings.Contains(s.log(), "needs attention") {
			t.Error("there is a case for the operator")
		}
	})
}
