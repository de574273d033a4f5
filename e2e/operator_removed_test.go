package e2e

import "testing"

func TestARemovedTenantsRecordsAreReadAndErasedApartFromItsNeighbours(t *testing.T) {
	t.Parallel()
	a, b := newTenantShop(t, "aurora"), newTenantShop(t, "boreal")
	h := startNeighbours(t, a, b)
	sale, neighbours := a.newPlatform().sell().text("checkout_id"), b.newPlatform().ready()
	eventually(t, "the tenant's removal", func() bool {
		return h.command("bcp", "tenants", "remove", "aurora", "--stop-watching", "--address", authorityOf(h.URLs.Admin)).Run() == nil
	})

	h.operate("orders", 2, "choose a shop")
	h.operate("orders 1001 --shop aurora", 0, sale, "settled")
	h.operate("checkouts "+sale+" --shop "+secondHost, 2, "shop boreal has no order or checkout")
	h.operate("attention", 0)
	h.operate("webhooks --shop aurora", 0)
	h.operate("webhooks replay --all --shop aurora", 1, "can send nothing")
	h.operateJSON("forget --email ana@example.com --erase --shop aurora").expect("erased/*/id", sale)
	h.operateJSON("forget --email ana@example.com --export --shop aurora").expect("purchases/#", "0")
	h.operateJSON("forget --email ana@example.com --export --shop boreal").expect("purchases/*/id", neighbours, "evidence/#", "0")
}
