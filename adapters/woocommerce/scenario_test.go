package woocommerce_test

import (
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

// scenarios run in turn on one seeded shop: each fake, and the live one. Run on a
// real shop, they are also what is recorded for the fake to be held to.
var scenarios = []struct {
	name string
	run  func(*rig)
}{
	{"a quote adds up in one request", quoteAddsUp},
	{"freight that was not chosen is not charged", freightIsNeverAssumed},
	{"the state comes from the CEP", stateComesFromCEP},
	{"a line that fails leaves the rest priced", failedLines},
	{"a short line is cut to what there is", shortLines},
	{"what is hidden is neither shown nor priced", hiddenProducts},
	{"each coupon that is refused is explained", refusedCoupons},
	{"a bad address or e-mail leaves the items priced", refusedCustomer},
	{"a long basket takes a second request", longBasket},
	{"totals are the storefront's with any tax", taxes},
	{"fees and packages", feesAndPackages},
	{"another currency is misconfigured", otherCurrency},
	{"search finds words in any order and place", search},
	{"lookup goes by id, SKU and slug", lookup},
	{"an open attribute makes a variant of each value", openAttribute},
	{"a sale takes stock once and sends the usual mail", sale},
	{"a company buys a download", download},
	{"a free order is placed only when it is held", freeOrder},
	{"a checkout that is closed to guests", guestsShutOut},
	{"cancelling restocks, and nothing revives the order", cancellation},
	{"nothing is ordered on other terms", changedTerms},
	{"a coupon for one use is used once", couponPerBuyer},
	{"a lost reply leaves one order", lostReplies},
	{"a half-placed order is finished after the settling time", halfPlaced},
	{"an oversold order does not survive", oversold},
	{"refunds are recorded once", refunds},
	{"status, tracking and notes are read", following},
	{"attribution, signals and consent reach the order", extras},
	{"only a proved e-mail address links an account", linkedCustomer},
	{"the NF-e is read from the plugins' fields", invoices},
	{"a test order is marked, and cancelled though paid", testOrder},
	{"the shop's Pix plugin charges once", shopsOwnPix},
	{"the shop's Pix plugin fails", shopsOwnPixFails},
	{"webhooks are registered once and revived", webhookUpkeep},
	{"a hand-over carries what the host and the release allow", handOver},
}

func TestScenarios(t *testing.T) {
	wootest.Each(t, func(t *testing.T, merchant *wootest.Merchant) {
		stop := record(t, merchant, scenariosTape)
		store := merchant.Seed()
		for _, scenario := range scenarios {
			t.Run(scenario.name, func(t *testing.T) { scenario.run(newRig(t, store)) })
		}
		stop()
	})
}
