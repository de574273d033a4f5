package woocommerce_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

// From 10.9 a draft comes of checkout's last step, which would complete a free order.
func freeOrder(r *rig) {
	orders, basket := len(r.Orders()), r.basket(r.Ebook, 1)
	basket.Coupons = []string{r.NewCoupon("TUDO", object{"amount": "100"})}
	purchase := r.purchase(basket)
	r.once(hold, answer(http.StatusBadGateway, ""))
	r.interrupted(purchase)
	r.expect("R$ 0,00 absent 0", purchase.Quote.Total, r.find(purchase), len(r.Orders())-orders)
	o := r.Order(r.placed(basket).OrderID)
	r.expect("on-hold "+r.Email()+" 1", o.Status, o.Billing["email"], len(r.Orders())-orders)
}

func guestsShutOut(r *rig) {
	r.Set("account/woocommerce_enable_guest_checkout", "no")
	orders, purchase := len(r.Orders()), r.purchase(r.basket(r.Ebook, 1))
	if !r.DefersDrafts() {
		r.expect("held", must(r.shop.Place(r.t.Context(), purchase))(r.t).Status)
		return
	}
	_, err := r.shop.Place(r.t.Context(), purchase)
	r.expectFailure(err, commerce.Refused, "")
	r.expect("true 0 true", commerce.FailureOf(err).Problems[0].Severity == commerce.NeedsBuyerInput, len(r.Orders())-orders,
		strings.Contains(r.log.String(), "woocommerce_rest_guest_checkout_disabled"))
}

func TestADraftThatCannotBeHadIsNoOrder(t *testing.T) {
	r := newRig(t, wootest.NewFake(t, wootest.Options{Version: wootest.Version109}).Merchant(t).Seed())
	for _, c := range []struct {
		instead fault
		kind    commerce.FailureKind
		words   string
	}{
		{loseReply, commerce.NothingHappened, "EOF"},
		{answer(400, `{"code":"rate_limit_exceeded","data":{}}`), commerce.NothingHappened, "rate limit"},
		{answer(403, "<html>Blocked by Wordfence</html>"), commerce.Misconfigured, "Wordfence"},
		{answer(409, `{"code":"woocommerce_rest_product_out_of_stock","data":{}}`), commerce.Refused, "out_of_stock"},
		{answer(200, `{"order_id":7}`), commerce.Misconfigured, "no payment method"},
	} {
		purchase := r.purchase(r.basket(r.Coffee, 1))
		r.once("POST checkout", c.instead)
		_, err := r.shop.Place(t.Context(), purchase)
		r.expectFailure(err, c.kind, c.words)
		r.expect("absent 0 500", r.find(purchase), len(r.Orders()), r.Stock(r.Coffee))
	}
}
