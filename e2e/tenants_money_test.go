package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestATenantWithOrdersKeepsItsShop(t *testing.T) {
	t.Parallel()
	m, other := newTenantShop(t, "aurora"), newTenantShop(t, "other")
	h := newHoster(t, m, other).start()
	h.admit(m, firstHost)
	at := func(url string) object { return object{"id": m.id, "settings": object{"shop": object{"url": url}}} }
	h.wish("change", object{"tenant": at(other.URLs.Shop), "dry_run": true}).expectHTTP(http.StatusOK)
	h.change(m.id, with(at("{env.SHOP_URL}"), object{"secrets": object{"SHOP_URL": m.URLs.Shop}})).expect("applied", "true")

	p := m.newPlatform()
	open := p.complete(p.ready())
	expectRefusals := func() {
		t.Helper()
		for _, patch := range []object{
			at(other.URLs.Shop),
			{"secrets": object{"SHOP_URL": other.URLs.Shop}},
			{"settings": object{"origin": object{"host": "outra.example"}}},
			{"settings": object{"origin": object{"Address": authorityOf(other.URLs.Shop)}}},
		} {
			if refusal := h.change(m.id, patch).expectHTTP(http.StatusConflict).text("tenants/0/refusal"); !strings.Contains(refusal, "--same-shop") {
				t.Errorf("%v is refused with %q", patch, refusal)
			}
		}
	}
	expectRefusals()
	h.change(m.id, at(m.URLs.Shop+"/")).expect("applied", "true")
	h.change(m.id, at("{env.SHOP_URL}")).expect("applied", "true")
	h.write("moved.json", object{"settings": object{"origin": object{"host": "aurora.example"}}})
	h.operate("tenants change aurora --from moved.json --same-shop", 0, "1 changed")
	expectOneSale(p, open)
	// The order is still followed, and a refund would go into the books under its number.
	expectRefusals()
}

// hostWithDefaultAccount starts a provider whose one tenant inherits its Pix key.
func hostWithDefaultAccount(t *testing.T) (_ *hoster, _ *platform, key string) {
	m := newTenantShop(t, "aurora")
	h, pix := newHoster(t, m), m.setting("pix")
	key = pix["key"].(string)
	delete(pix, "key")
	h.edit("defaults {", fmt.Sprintf("defaults {\npix bacen {\nkey %s\nbase_url %s\ntoken_url %s\nclient_id x\ncertificate x.pem\n}", key, pix["base_url"], pix["token_url"]))
	h.start().admit(m, firstHost)
	return h, m.newPlatform(), key
}

func TestAReloadLeavesTenantsThePSPAccountThatTheyAreUsing(t *testing.T) {
	t.Parallel()
	h, p, key := hostWithDefaultAccount(t)
	open := p.complete(p.ready())

	h.edit("days 14", "days 15")
	check(t, h.reload())
	h.edit(key, "outra@example.com")
	if err := h.reload(); err == nil || !strings.Contains(err.Error(), "under way, among them aurora") {
		t.Fatalf("another account gives %v", err)
	}
	expectOneSale(p, open)
	check(t, h.reload())
}

func TestAfterAStartWithAnotherPSPAccountAChargeWaitsForItsOwn(t *testing.T) {
	t.Parallel()
	h, p, key := hostWithDefaultAccount(t)
	open := p.complete(p.ready())

	h.kill()
	h.edit(key, "outra@example.com")
	h.start()
	p.site.pay(open)
	h.awaitCaseOf("charge_unreadable")
	h.operate("attention", 1, "no longer configured")
	if orders := p.site.orders(); orders != "held 1999" {
		t.Fatalf("meanwhile the shop has %q", orders)
	}

	h.edit("outra@example.com", key)
	check(t, h.reload())
	expectOneDelivery(p, open.text("id"))
	if cases := h.operateJSON("attention").text("cases/*/kind"); strings.Contains(cases, "charge_unreadable") {
		t.Errorf("the case is still open: %s", cases)
	}
}
