package woocommerce_test

import (
	"slices"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/woocommerce"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

func (r *rig) usePlugin(method string) {
	r.NeedPixPlugin()
	r.config.PixPlugin = woocommerce.PixPlugin{Method: method, CodeField: wootest.PixCodeField, ExpiryField: wootest.PixExpiryField}
	r.restart()
}

func (r *rig) inShop(basket commerce.Basket) adapters.Purchase {
	purchase := r.purchase(basket)
	purchase.Method = adapters.Method{Kind: "pix", InShop: true}
	return purchase
}

func shopsOwnPix(r *rig) {
	r.usePlugin(wootest.PixMethod)
	email := "pix." + r.Email()
	account := r.Create("customers", object{"email": email, "password": r.Tag + r.Tag})
	for _, method := range []string{wootest.PixMethod, wootest.HoldingPixMethod} {
		r.usePlugin(method)
		last := r.Product("Vaso", object{"regular_price": "100", "stock_quantity": 1})
		basket := r.basket(last, 1)
		basket.Buyer.Email, basket.Extras.Customer.Email, basket.Address.Complement = email, email, ""
		basket.Coupons, basket.ShippingOption = []string{r.NewCoupon(method, object{"usage_limit_per_user": 1})}, r.SEDEX
		purchase := r.inShop(basket)
		order := must(r.shop.Place(r.t.Context(), purchase))(r.t)
		purchase.OrderID = order.ID
		for range 2 {
			pix := must(r.shop.IssuePix(r.t.Context(), purchase))(r.t)
			r.expect(wootest.PixCode("120.00", "123.456.789-09")+" 2099-01-01T12:00:00Z", pix.Code, pix.ExpiresAt.UTC().Format(time.RFC3339))
		}
		o := r.Order(order.ID)
		r.expect("held R$ 120,00 on-hold "+method+" "+account+" [1] 0", order.Status, order.Total, o.Status, o.Method, o.Customer, r.fields(order.ID, "test_pix_", "calls"), r.Stock(last))
		if _, plugin := o.Billing["cpf"]; plugin {
			r.expect("Rua das Flores  100", o.Shipping["address_1"], o.Shipping["address_2"], o.Shipping["number"])
		}
		r.expect("<nil> 1", r.shop.Cancel(r.t.Context(), purchase), r.Stock(last))
		_, err := r.shop.IssuePix(r.t.Context(), purchase)
		r.expectFailure(err, commerce.Refused, "is cancelled")
	}
}

func shopsOwnPixFails(r *rig) {
	r.usePlugin(wootest.PixMethod)
	orders, item := len(r.Orders()), r.Product("Bule", object{"regular_price": "100"})
	purchase := r.inShop(r.basket(item, 1))
	if r.once("POST checkout", loseReply); r.DefersDrafts() {
		// The first such call only makes the draft.
		r.before("POST checkout", func() { r.once("POST checkout", loseReply) })
	}
	r.interrupted(purchase)
	r.expect("nothing happened", r.find(purchase))
	r.ahead = r.shop.Traits().SettlingTime
	r.expect("held on-hold 1", r.find(purchase), r.Orders()[0].Status, len(r.Orders())-orders)

	purchase = r.inShop(r.basket(item, 1))
	purchase.Basket.Buyer.FirstName = wootest.DeclinedName
	purchase.OrderID = must(r.shop.Place(r.t.Context(), purchase))(r.t).ID
	_, err := r.shop.IssuePix(r.t.Context(), purchase)
	r.expectFailure(err, commerce.Refused, "left no Pix")
	r.expect("pending <nil>", r.Order(purchase.OrderID).Status, r.shop.Cancel(r.t.Context(), purchase))

	basket := r.basket(r.Ebook, 1)
	basket.Address, basket.ShippingOption = nil, ""
	r.expect("[missing]", r.refusal(r.inShop(basket)))

	r.usePlugin("outro")
	_, err = r.shop.Place(r.t.Context(), r.inShop(r.basket(item, 1)))
	r.expectFailure(err, commerce.Misconfigured, "pix_method")
	r.expect("2", len(r.Orders())-orders)
}

func TestAPixThatIsNotThereYetIsWaitedFor(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	r.expect("true", slices.Contains(r.shop.Traits().Lacks, adapters.OpIssuePix))
	r.usePlugin(wootest.PixMethod)
	purchase := r.inShop(r.basket(r.Coffee, 1))
	purchase.OrderID = must(r.shop.Place(t.Context(), purchase))(t).ID
	r.edit("orders/"+purchase.OrderID, object{"meta_data": []object{{"key": wootest.PixCodeField, "value": ""}}})
	for _, kind := range []commerce.FailureKind{commerce.NothingHappened, commerce.Refused} {
		_, err := r.shop.IssuePix(t.Context(), purchase)
		r.expectFailure(err, kind, `the field "_test_pix_code"`)
		r.ahead += r.shop.Traits().SettlingTime
	}
	for expiry, want := range map[any]int64{1800000000: 1800000000, "30 minutes": 0, "2027-01-15 08:00:00": 0} {
		r.edit("orders/"+purchase.OrderID, object{"meta_data": []object{{"key": wootest.PixCodeField, "value": wootest.PixCode("54.90", "")}, {"key": wootest.PixExpiryField, "value": expiry}}})
		if got := must(r.shop.IssuePix(t.Context(), purchase))(t).ExpiresAt; max(got.Unix(), 0) != want {
			t.Errorf("%v is read as %v", expiry, got)
		}
	}
}

func TestAWrongCodeFieldIsNamedAtOnce(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	r.usePlugin(wootest.PixMethod)
	purchase := r.inShop(r.basket(r.Coffee, 1))
	purchase.OrderID = must(r.shop.Place(t.Context(), purchase))(t).ID
	refused := func(field, words string) {
		t.Helper()
		r.config.CodeField = field
		_, err := r.restart().shop.IssuePix(t.Context(), purchase)
		r.expectFailure(err, commerce.Refused, words)
	}
	for _, field := range []string{"test_pix_code", wootest.PixExpiryField} {
		refused(field, `pix_code_field: order `+purchase.OrderID+` has its Pix in the field "_test_pix_code", and not in "`+field+`"`)
	}
	r.edit("orders/"+purchase.OrderID, object{"meta_data": []object{{"key": wootest.PixCodeField, "value": "iVBORw0KGgo="}}})
	refused(wootest.PixCodeField, `pix_code_field: the field "_test_pix_code" of order `+purchase.OrderID+` holds no "copia e cola"`)
}

func TestALostReplyIsWaitedOutOnlyIfThePluginLeavesTheOrderPending(t *testing.T) {
	for method, want := range map[string]string{wootest.HoldingPixMethod: "[held held held]", wootest.PixMethod: "[nothing happened nothing happened held]"} {
		r, now := fakeRig(t, wootest.Options{}), time.Now()
		r.host.Now = func() time.Time { return now.Add(r.ahead) }
		r.usePlugin(method)
		purchase := r.inShop(r.basket(r.Coffee, 1))
		r.once("POST checkout", loseReply)
		r.interrupted(purchase)
		var found []string
		for _, r.ahead = range []time.Duration{0, 2*time.Minute - time.Second, 2 * time.Minute} {
			found = append(found, r.find(purchase))
		}
		r.expect(want, found)
	}
}

func TestAnOldReleasesFalseWantOfStockIsTriedAgain(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	r.usePlugin(wootest.PixMethod)
	recorded := sharedRecording(t, "8.9.3/checkout-repeat-false-stock-403").Response
	r.once("POST checkout", answer(recorded.Status, string(recorded.Body)))
	id := must(r.shop.Place(t.Context(), r.inShop(r.basket(r.Coffee, 1))))(t).ID
	r.expect("on-hold [1] 499", r.Order(id).Status, r.fields(id, "test_pix_", "calls"), r.Stock(r.Coffee))
}
