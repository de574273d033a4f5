package woocommerce_test

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/guard"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

const hold = "POST orders/batch"

func sale(r *rig) {
	stock := r.Stock(r.Medium)
	mailed, known := r.Mail()
	purchase := r.placed(r.basket(r.Medium, 1))
	o := r.Order(purchase.OrderID)
	r.expect("on-hold bcp_pix 79.90 1 Ana D'Ávila Bia 01310-100 (11) 91234-5678", o.Status, o.Method, o.Total, stock-r.Stock(r.Medium),
		o.Billing["first_name"], o.Billing["last_name"], o.Shipping["first_name"], o.Shipping["postcode"], o.Billing["phone"])
	if _, plugin := o.Billing["cpf"]; plugin {
		r.expect("12345678909 Rua das Flores|100|apto 12|Bela Vista 100", o.Billing["cpf"],
			strings.Join([]string{o.Shipping["address_1"], o.Shipping["number"], o.Shipping["address_2"], o.Shipping["neighborhood"]}, "|"), o.Billing["number"])
	}
	for range 2 {
		r.expect("<nil>", r.shop.MarkPaid(r.t.Context(), purchase))
	}
	o = r.Order(purchase.OrderID)
	r.expect("processing "+purchase.Payment.ID+" 1 paid", o.Status, o.Transaction, stock-r.Stock(r.Medium), r.read(purchase).Status)
	r.expectFailure(r.shop.Cancel(r.t.Context(), purchase), commerce.Refused, "is processing")
	if all, _ := r.Mail(); known {
		all = all[len(mailed):]
		r.expect("3 1", len(all), len(slices.DeleteFunc(all, func(m wootest.Mail) bool { return m.To == r.Email() })))
	}
}

func download(r *rig) {
	basket := r.basket(r.Ebook, 1)
	basket.Address, basket.ShippingOption = nil, ""
	basket.Buyer.TaxID, basket.Buyer.TaxIDKind = "19131243000197", commerce.CNPJ
	purchase := r.paid(basket)
	o := r.Order(purchase.OrderID)
	r.expect("completed delivered", o.Status, r.read(purchase).Status)
	if cnpj, plugin := o.Billing["cnpj"]; plugin {
		r.expect("19131243000197 ", cnpj, o.Billing["cpf"])
	}
}

func cancellation(r *rig) {
	stock := r.Stock(r.Coffee)
	purchase := r.placed(r.basket(r.Coffee, 2))
	r.edit("orders/"+purchase.OrderID, object{"status": "failed"})
	r.expect("held 2", r.read(purchase).Status, stock-r.Stock(r.Coffee))
	for range 2 {
		r.expect("<nil> 0", r.shop.Cancel(r.t.Context(), purchase), stock-r.Stock(r.Coffee))
	}
	r.expectFailure(r.shop.MarkPaid(r.t.Context(), purchase), commerce.Refused, "is cancelled")
	r.expect("canceled 0", r.read(purchase).Status, stock-r.Stock(r.Coffee))
}

func (r *rig) refusal(purchase adapters.Purchase) []string {
	r.t.Helper()
	_, err := r.shop.Place(r.t.Context(), purchase)
	r.expectFailure(err, commerce.Refused, "")
	return problemsOf(commerce.FailureOf(err).Problems)
}

func changedTerms(r *rig) {
	orders, last := len(r.Orders()), r.Product("Vaso", object{"regular_price": "100", "stock_quantity": 1})
	purchase := r.purchase(r.basket(last, 1))
	price := func(reais string) { r.edit("products/"+last, object{"regular_price": reais}) }
	price("90")
	r.expect("[total_changed total]", r.refusal(purchase))
	price("100")
	r.before("GET checkout", func() { price("110") })
	r.expect("[total_changed total]", r.refusal(purchase))

	// The unit is for sale again only if that draft has let go of it.
	purchase = r.purchase(r.basket(last, 1))
	r.expect("R$ 125,00", purchase.Quote.Total)
	purchase.Basket.ShippingOption = "flat_rate:999999"
	r.expect("[invalid shipping_option]", r.refusal(purchase))
	r.edit("products/"+last, object{"stock_quantity": 0})
	r.expect(fmt.Sprint("[out_of_stock item ", last, "] ", orders), r.refusal(purchase), len(r.Orders()))
}

func couponPerBuyer(r *rig) {
	basket := r.basket(r.Ebook, 1)
	basket.Coupons = []string{r.NewCoupon("PRIMEIRA", object{"usage_limit_per_user": 1})}
	first, second := r.placed(basket), r.purchase(basket)
	r.expect("[discount_code_invalid coupon "+basket.Coupons[0]+"]", r.refusal(second))
	basket.Buyer.Email = "outr" + r.Email()
	r.placed(basket)
	r.expect("<nil>", r.shop.Cancel(r.t.Context(), first))
	r.expect("held", must(r.shop.Place(r.t.Context(), second))(r.t).Status)
}

func (r *rig) find(purchase adapters.Purchase) string {
	order, found, err := r.shop.Find(r.t.Context(), purchase)
	if err != nil {
		return commerce.FailureOf(err).Kind.String()
	}
	if !found {
		return "absent"
	}
	return string(order.Status)
}

// interrupted places a purchase whose outcome has to be unknown.
func (r *rig) interrupted(purchase adapters.Purchase) {
	r.t.Helper()
	_, err := r.shop.Place(r.t.Context(), purchase)
	r.expectFailure(err, commerce.UnknownOutcome, "")
	r.restart()
}

func lostReplies(r *rig) {
	orders, stock := len(r.Orders()), r.Stock(r.Coffee)
	changes := func() string { return fmt.Sprint(len(r.Orders())-orders, stock-r.Stock(r.Coffee)) }
	purchase := r.purchase(r.basket(r.Coffee, 1))
	r.once(hold, answer(http.StatusBadGateway, "<html>Bad Gateway</html>"))
	r.interrupted(purchase)
	r.expect("absent 0 0", r.find(purchase), changes())

	purchase = r.purchase(r.basket(r.Coffee, 1))
	r.once(hold, loseReply)
	r.interrupted(purchase)
	r.expect("held held 1 1", r.find(purchase), r.find(purchase), changes())
	purchase.Reference = strings.Repeat("0", 32)
	r.expect("absent", r.find(purchase))
}

// dieHalfway is a shop that makes the first of the two updates and no more.
func dieHalfway(request *http.Request, network http.RoundTripper) (*http.Response, error) {
	var batch map[string][]object
	_ = json.UnmarshalRead(request.Body, &batch)
	body, _ := json.Marshal(object{"update": batch["update"][:1]})
	request = request.Clone(request.Context())
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return loseReply(request, network)
}

func halfPlaced(r *rig) {
	stock, purchase := r.Stock(r.Coffee), r.purchase(r.basket(r.Coffee, 1))
	r.once(hold, dieHalfway)
	r.interrupted(purchase)
	r.expect("nothing happened pending 0", r.find(purchase), r.Orders()[0].Status, stock-r.Stock(r.Coffee))
	r.ahead = r.shop.Traits().SettlingTime
	r.expect("held on-hold 1", r.find(purchase), r.Orders()[0].Status, stock-r.Stock(r.Coffee))
}

func oversold(r *rig) {
	last := r.Product("Vaso", object{"regular_price": "100", "stock_quantity": 1})
	// race lets the storefront sell the unit as the order is about to be held.
	race := func(then fault) adapters.Purchase {
		r.edit("products/"+last, object{"stock_quantity": 1})
		r.once(hold, func(request *http.Request, network http.RoundTripper) (*http.Response, error) {
			r.edit("products/"+last, object{"stock_quantity": 0})
			return then(request, network)
		})
		return r.purchase(r.basket(last, 1))
	}
	deliver := rewrite(strings.Clone)
	r.expect("canceled 0", must(r.shop.Place(r.t.Context(), race(deliver)))(r.t).Status, r.Stock(last))

	purchase := race(loseReply)
	r.interrupted(purchase)
	r.expect("-1 canceled 0", r.Stock(last), r.find(purchase), r.Stock(last))

	purchase = race(func(request *http.Request, network http.RoundTripper) (*http.Response, error) {
		defer func() { r.once(fmt.Sprint("POST orders/", r.Orders()[0].ID), answer(http.StatusGatewayTimeout, "")) }()
		return deliver(request, network)
	})
	r.interrupted(purchase)
	r.expect("nothing happened", r.find(purchase))
	r.ahead += r.shop.Traits().SettlingTime
	r.expect("canceled 0", r.find(purchase), r.Stock(last))

	r.edit("products/"+last, object{"backorders": "yes"})
	r.placed(r.basket(last, 2))
}

// rush orders one unit of each item, all at once, and expects one to get the product's last.
func (r *rig) rush(product string, items ...string) {
	r.t.Helper()
	var buyers sync.WaitGroup
	outcomes := make([]string, len(items))
	purchases := []adapters.Purchase{}
	for _, item := range items {
		purchases = append(purchases, r.purchase(r.basket(item, 1)))
	}
	for i, purchase := range purchases {
		buyers.Go(func() {
			order, err := r.shop.Place(r.t.Context(), purchase)
			if outcomes[i] = string(order.Status); err != nil {
				outcomes[i] = err.Error()
			}
		})
	}
	buyers.Wait()
	slices.Sort(outcomes)
	r.expect("[held"+strings.Repeat(" refused: out_of_stock", len(items)-1)+"] 1 0", outcomes, len(r.Orders()), r.Stock(product))
}

func TestTheLastUnitIsSoldOnce(t *testing.T) {
	wootest.Each(t, func(t *testing.T, merchant *wootest.Merchant) {
		r := newRig(t, merchant.Seed())
		last := r.Product("Vaso", object{"regular_price": "100", "stock_quantity": 1})
		r.rush(last, last, last, last, last)
	})
}

func TestVariationsThatShareTheLastUnitSellItOnce(t *testing.T) {
	wootest.Each(t, func(t *testing.T, merchant *wootest.Merchant) {
		r, wrappings := newRig(t, merchant.Seed()), []string{"Nenhum", "Papel", "Caixa", "Cesta"}
		last := r.Product("Vaso", object{"type": "variable", "stock_quantity": 1, "attributes": []object{wootest.Attribute("Embrulho", wrappings...)}})
		var variations []string
		for _, wrapping := range wrappings {
			var made struct {
				ID int `json:"id"`
			}
			r.Call("POST", "products/"+last+"/variations", object{"regular_price": "100", "attributes": []object{{"name": "Embrulho", "option": wrapping}}}, &made)
			variations = append(variations, fmt.Sprint(made.ID))
		}
		r.rush(last, variations...)
	})
}

func TestAnOrderIsNotTrustedBeforeItsStockIsTaken(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	purchase := r.purchase(r.basket(r.Coffee, 1))
	r.once(hold, loseReply)
	r.interrupted(purchase)
	for _, want := range []string{"nothing happened", "held"} {
		r.once(fmt.Sprint("GET orders/", r.Orders()[0].ID), rewrite(strings.NewReplacer("_reduced_stock", "other").Replace))
		r.expect(want, r.find(purchase))
		r.ahead += 2 * time.Minute
	}
}

func TestADraftFromAPageCacheIsNotTouched(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	earlier := r.paid(r.basket(r.Coffee, 1))
	r.once("GET checkout", answer(http.StatusOK, `{"order_id":`+earlier.OrderID+`}`))
	_, err := r.shop.Place(t.Context(), r.purchase(r.basket(r.Coffee, 1)))
	r.expectFailure(err, commerce.Misconfigured, "page cache")
	r.expect("paid", r.read(earlier).Status)
}

func TestAnErrorInsideA200IsNoOrder(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	purchase := r.purchase(r.basket(r.Coffee, 1))
	r.once(hold, answer(http.StatusOK, string(sharedRecording(t, "10.0.2/rest-order-batch-item-error").Response.Body)))
	r.interrupted(purchase)
	r.expect("absent", r.find(purchase))
}

func TestStockThatAnOldReleaseHasReservedIsRefused(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	for _, name := range []string{"8.9.3/checkout-draft-out-of-stock", "8.9.3/checkout-repeat-false-stock-403"} {
		recorded := sharedRecording(t, name).Response
		r.once("GET checkout", answer(recorded.Status, string(recorded.Body)))
		r.expect("[out_of_stock]", r.refusal(r.purchase(r.basket(r.Coffee, 1))))
	}
}

// A second call of checkout on a cart would make another draft, undo the method of
// payment, or be refused for stock that is there.
func TestPlacingUsesACartOnce(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	purchase := r.purchase(r.basket(r.Coffee, 1))
	calls := r.callsOf(func() { purchase.OrderID = must(r.shop.Place(t.Context(), purchase))(t).ID })
	r.expect("GET /, GET products, POST batch, GET checkout, GET orders/"+purchase.OrderID+", POST orders/batch, GET products", calls)
}

func TestWithoutBrazilianMarketTheLinesHoldNumberAndDistrict(t *testing.T) {
	r := fakeRig(t, wootest.Options{NoBrazilianMarket: true})
	to := r.Order(r.placed(r.basket(r.Coffee, 1)).OrderID).Shipping
	r.expect("Rua das Flores, 100 apto 12 - Bela Vista", to["address_1"], to["address_2"])
}

func TestAFirewallsAnswerToAnOrderProvesNothing(t *testing.T) {
	const page = "<!DOCTYPE html><html>Blocked by Wordfence</html>"
	r := fakeRig(t, wootest.Options{})
	for i, c := range []struct {
		instead     fault
		words, wait string
	}{
		{answer(403, page), "firewall Wordfence", "0s"},
		{answer(401, page), "firewall Wordfence", "0s"},
		{answer(404, page), "not at this address", "0s"},
		{answer(406, "Not Acceptable"), "HTTP 406", "0s"},
		{answer(499, ""), "HTTP 499", "0s"},
		{answer(403, `{"code":"blocked","message":"By policy."}`), "HTTP 403", "0s"},
		{answer(429, page, "Retry-After", "30"), "limits the rate", "30s"},
	} {
		purchase := r.purchase(r.basket(r.Coffee, 1))
		r.once(hold, fault(hosttest.AfterEffect(hosttest.Fault(c.instead))))
		_, err := r.shop.Place(t.Context(), purchase)
		r.expectFailure(err, commerce.UnknownOutcome, c.words)
		r.expect(fmt.Sprint(c.wait, " held ", i+1, 499-i), commerce.FailureOf(err).RetryAfter, r.find(purchase), len(r.Orders()), r.Stock(r.Coffee))
	}
}

func TestWaitingForOneOrderHoldsUpNoOther(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	waiting := r.purchase(r.basket(r.Coffee, 1))
	r.once(hold, dieHalfway)
	r.interrupted(waiting)
	guarded := guard.Protect(adapters.AbilitiesOf(r.shop), config.Calls{Concurrency: 4, Failures: 2, Pause: config.Duration(time.Hour)}, r.host.Logger)
	for range 3 {
		_, _, err := guarded.Finder.Find(t.Context(), waiting)
		r.expectFailure(err, commerce.NothingHappened, "still be working")
		r.expect("5s", commerce.FailureOf(err).RetryAfter)
	}
	r.expect("held", must(guarded.Placer.Place(t.Context(), r.purchase(r.basket(r.Coffee, 1))))(t).Status)
}
