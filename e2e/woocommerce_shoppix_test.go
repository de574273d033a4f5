package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

// sellByPlugin puts Caddy, with `pix shop`, before a shop that has the test's Pix plugin.
func sellByPlugin(t *testing.T, store *wootest.Store, codeField string) wooSale {
	store = store.For(t)
	s := newSite(t, "shop 5s", "shop 1m")
	store.RemoveWebhooksLater(s.URLs.Gateway + "/")
	s.replaceBlock("pix bacen", "pix shop")
	s.replaceShop(fmt.Sprintf("shop woocommerce %s {\nkey %s\nsecret %s\npix_method %s\npix_code_field %s\n}",
		store.URL, store.Key, store.Secret, wootest.PixMethod, codeField))
	s.start()
	return wooSale{Store: store, platform: s.newPlatform()}
}

func TestWooCommerceWithItsOwnPix(t *testing.T) {
	// A real shop's settings are those of one test at a time, so this one is not parallel.
	wootest.Each(t, func(t *testing.T, merchant *wootest.Merchant) {
		merchant.NeedPixPlugin()
		store := merchant.Seed()
		t.Run("the plugin's Pix is shown, and the order proves its payment", func(t *testing.T) {
			w := sellByPlugin(t, store, wootest.PixCodeField)
			stock := w.Stock(w.Coffee)
			charged := w.charge(w.checkout(nil, line(w.Coffee, 1)))
			w.want("the Pix", wootest.PixCode("54.90", "123.456.789-09"), charged.pixCode())
			held := w.Orders()[0]
			id := strconv.Itoa(held.ID)
			w.want("the order, the plugin's runs and the bank's charges", "on-hold 54.90 1 0", held.Status, held.Total, w.Field(id, "test_pix_calls"), len(w.site.Bank.Charges()))
			w.Call("POST", "orders/"+id, object{"status": "processing"}, nil)
			w.awaitWebhook(1).expect("checkout_id", charged.text("id"), "label", id)
			w.want("the checkout and units taken", "completed 1", w.get(sessions+"/"+charged.text("id")).text("status"), stock-w.Stock(w.Coffee))
		})
		t.Run("a mistyped field is named, and holds no stock", func(t *testing.T) {
			w := sellByPlugin(t, store, "test_pix_cod")
			stock := w.Stock(w.Coffee)
			w.persist(w.completion(w.checkout(nil, line(w.Coffee, 1)).text("id"))).expectProblems("payment_failed recoverable $.payment.instruments")
			eventually(t, "the order to be cancelled", func() bool { return w.Orders()[0].Status == "cancelled" && w.Stock(w.Coffee) == stock })
			if log := w.site.log(); !strings.Contains(log, "pix_code_field") || !strings.Contains(log, "test_pix_cod\\") {
				t.Error("the log does not name the setting and the field")
			}
		})
	})
}
