package records

import (
	"encoding/base64"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

var (
	zuleide = commerce.Buyer{FirstName: "Zuleide", LastName: "Quaresma", Email: "zq@example.com", Phone: "+5511987654321", TaxID: "11144477735", TaxIDKind: commerce.CPF}
	herHome = commerce.Destination{Address: commerce.Address{FirstName: "Zuleide", Phone: zuleide.Phone, Line1: "Rua Xingu, 10", Street: "Rua Xingu", PostalCode: "04538133"}}
	rui     = commerce.Buyer{FirstName: "Rui", Email: "rui.zq@example.com", Phone: "+5521987654321"}
	byEmail = Person{Emails: []string{zuleide.Email}}
)

func (r rig) forget(p Person, erase bool) Forgetting {
	r.t.Helper()
	report, err := r.Forget(r.t.Context(), ForgetWish{p, erase})
	check(r.t, err)
	return report
}

func TestNothingOfAnErasedBuyerIsLeftInTheDatabase(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	const state = `{"kept":{"email":"zq@example.com","order":77}}`
	c := sold("chk_sold", zuleide)
	c.Terms.Delivery.Destinations = []commerce.Destination{herHome}
	c.Terms.Card.ID, c.Terms.Extras = "Visa da Zuleide", commerce.Extras{
		Customer: commerce.Customer{ID: "cliente-4242", Email: zuleide.Email}, Attribution: map[string]string{"gclid": "click-4242"}, Fields: map[string]string{"gift": `"Tia Odete"`},
	}
	c.Quote.ShippingOptions = []commerce.ShippingOption{{ID: "pac", Description: "Para 04538-133"}}
	c.Problems, c.Notices = []commerce.Problem{{Message: "CEP 04538-133"}}, []commerce.Problem{{Message: "Zuleide"}}
	c.ShopState, c.Mandate.Offer, c.HandOver.Carts = []byte(state), []byte(state), [][]byte{[]byte(state)}
	c.Journal = []store.Entry{{Event: store.CallFailed, Detail: "no such street: Rua Xingu"}}
	c.Order.URL, c.Order.Events = "https://loja.example/?key=wc_4242", []commerce.OrderEvent{{Note: "Com o vizinho Odete"}, {Return: &commerce.Return{Reason: "Odete quebrou"}}}
	a := c.Attempts[0]
	a.ShopState, a.ShopOrderURL, a.InstrumentID = []byte(state), c.Order.URL, "Pix da Zuleide"
	a.Refunds = []*store.Refund{{ID: "back", PaymentID: a.PaymentID, Amount: 1, Status: store.RefundDone, Note: "Odete pediu"}}
	r.add(c, store.Commit{
		Claim:     answered("complete_checkout", "1", `{"id": "chk_sold", "anything": "Quaresma"}`),
		Attention: []store.Attention{{CheckoutID: c.ID, Kind: "order_total_edited", Detail: "The shop says: Sra. Quaresma"}},
	})
	_, err := r.Store.ResolveWithNote(ctx, store.CaseRecord{CheckoutID: c.ID, Kind: "order_total_edited"}, "Liguei para (11) 98765-4321")
	check(t, err)

	cart := open("cart_nameless", commerce.Buyer{})
	cart.Cart.CheckoutID, cart.Terms.Extras.Signals = c.ID, map[string]string{commerce.SignalBuyerIP: "203.0.113.7"}
	r.add(cart, store.Commit{})
	r.add(open("cart_named", zuleide), store.Commit{Claim: answered("create_cart", "2", `{"id": "cart_named", "buyer": {"first_name": "Zuleide"}}`)})
	// This one was hers, and is now another's.
	replaced := attempted("chk_replaced", zuleide, store.Void)
	replaced.Terms.Buyer = rui
	r.add(replaced, store.Commit{Claim: answered("update_checkout", "3", `{"id": "chk_replaced", "buyer": {"email": "ZQ@example.com", "last_name": "Quaresma"}}`)})
	// Rows that grow, among others, leave their earlier forms in free space.
	for i := range 30 {
		id := fmt.Sprint("chk_", i)
		r.add(open(id, []commerce.Buyer{zuleide, rui}[i%2]), store.Commit{})
		check(t, r.change(ctx, id, func(c *store.Checkout) (bool, error) {
			c.Terms.Coupons = []string{strings.Repeat("x", 300*i)}
			return true, nil
		}))
	}

	traces := []string{
		"Zuleide", "Quaresma", `"zq@example`, "ZQ@example", "5511987654321", "98765-4321", "11144477735", "Xingu", "04538", "Odete", "203.0.113.7",
		"cliente-4242", "click-4242", "wc_4242", checkout.BuyerKey(zuleide.Email), base64.StdEncoding.EncodeToString([]byte(state)),
	}
	planned, before := r.forget(byEmail, false), r.everything()
	done, after := r.forget(byEmail, true), r.everything()
	for _, trace := range traces {
		if !strings.Contains(before, trace) || strings.Contains(after, trace) {
			t.Errorf("%s is there %d times after the dry run, and %d times after the erasure", trace, strings.Count(before, trace), strings.Count(after, trace))
		}
	}
	equal(t, []any{planned.Erased, planned.Replies, planned.Kept}, []any{done.Erased, done.Replies, done.Kept})
	equal(t, []int{len(done.Erased), len(done.Held), done.Replies, len(done.Kept)}, []int{18, 0, 3, 1})
	erased := r.get("chk_sold").Attempts[0]
	equal(t, []any{string(erased.ShopState), erased.Payments[0].ID, erased.ShopOrderID}, []any{`{"kept":{"email":"","order":77}}`, "Echk_sold", "id_chk_sold"})
	equal(t, []bool{r.get("chk_0").Canceled, r.get("chk_1").Canceled, r.get("chk_sold").Canceled}, []bool{true, false, false})
	equal(t, r.get("chk_replaced").Terms.Buyer, rui)

	// Only what cannot buy again may run again.
	for key, operation := range map[string]string{"1": "complete_checkout", "2": "create_cart", "3": "update_checkout"} {
		if reply, err := r.Store.Replay(ctx, answered(operation, key, "")); reply != nil || errors.Is(err, store.ErrReplyErased) == (key == "1") {
			t.Errorf("repeating %s gets %v and %v", operation, reply, err)
		}
	}
	again := r.forget(byEmail, true)
	equal(t, len(again.Erased)+again.Replies, 0)
}

func TestABuyerIsFoundAsPeopleTypeAndNobodyElseIs(t *testing.T) {
	r := newRig(t)
	r.add(open("chk_hers", zuleide), store.Commit{})
	r.add(open("chk_company", commerce.Buyer{TaxID: "12ABC34501DE35", TaxIDKind: commerce.CNPJ}), store.Commit{})
	r.add(open("chk_similar", rui), store.Commit{Claim: answered("create_checkout", "1", `{"id": "chk_similar", "seller_identity": {"cnpj": "12ABC34501DE35"}}`)})
	r.add(open("chk_dotted", commerce.Buyer{Email: "z.q@example.com"}), store.Commit{})
	r.of("outra").add(open("chk_hers", zuleide), store.Commit{})
	for _, p := range []Person{
		{Emails: []string{"\uFEFF ZQ@Example.COM\r\n"}}, {Emails: []string{"Zuleide <zq@example.com>"}}, {Emails: []string{"mailto:zq@example.com"}},
		{TaxIDs: []string{"111.444.777-35\r"}}, {TaxIDs: []string{"11144477735"}},
		{Phones: []string{"(11) 98765-4321"}}, {Phones: []string{"\u202a+55 11 98765\u20114321\u202c"}}, {Phones: []string{"011987654321"}},
	} {
		if found := idsOf(r.forget(p, false).Erased); len(found) != 1 || found[0] != "chk_hers" {
			t.Errorf("%+v finds %v", p, found)
		}
	}
	both := r.forget(Person{Emails: byEmail.Emails, TaxIDs: []string{"12.abc.345/01de-35"}}, true)
	equal(t, []any{idsOf(both.Erased), both.Replies}, []any{[]string{"chk_company", "chk_hers"}, 0})
	equal(t, r.of("outra").get("chk_hers").Terms.Buyer, zuleide)

	for _, p := range []Person{{}, {Emails: []string{""}}, {Emails: []string{"zuleide"}}, {TaxIDs: []string{"111.444.777-36"}}, {TaxIDs: []string{""}}, {Phones: []string{"98765-4321"}}} {
		_, err := r.Forget(t.Context(), ForgetWish{p, true})
		if _, mistaken := errors.AsType[Mistake](err); !mistaken || strings.Contains(err.Error(), "777-36") || strings.Contains(err.Error(), "zuleide") {
			t.Errorf("%+v gets %v", p, err)
		}
	}
}

func TestWhatIsUnderWayIsHeldWithItsReplies(t *testing.T) {
	r := newRig(t)
	claim := answered("complete_checkout", "1", `{"id": "chk_1", "buyer": {"email": "zq@example.com"}}`)
	r.add(attempted("chk_1", zuleide, store.Starting), store.Commit{Claim: claim})
	r.add(attempted("chk_2", zuleide, store.Paid), store.Commit{})
	refunding := sold("chk_3", zuleide)
	refunding.Attempts[0].Refunds = []*store.Refund{{ID: "back", Amount: 500, Status: store.RefundPending}}
	r.add(refunding, store.Commit{})
	r.add(sold("chk_4", zuleide), store.Commit{Attention: []store.Attention{{CheckoutID: "chk_4", Kind: "payment_disputed"}}})
	handedOver := open("chk_5", zuleide)
	handedOver.HandOver.Reference = "ref"
	r.add(handedOver, store.Commit{})

	report := r.forget(byEmail, true)
	equal(t, []int{len(report.Erased), len(report.Held), report.Replies}, []int{0, 5, 0})
	for i, why := range []string{"being placed", "told of the payment", "refund of R$ 5,00", "case_", "shop's own checkout"} {
		if held := report.Held[i]; !strings.Contains(held.Why, why) || r.get(held.ID).Terms.Buyer != zuleide {
			t.Errorf("held is %+v; want it whole, for %q", held, why)
		}
	}
	equal(t, report.Held[0].Until, epoch.Add(time.Minute))
}

func TestARecipientIsTakenOutOfAnotherBuyersOrderAndLearnsNothingOfIt(t *testing.T) {
	r := newRig(t)
	gift, ownHome := sold("chk_gift", rui), commerce.Destination{ID: "own", Address: commerce.Address{Line1: "Rua do Rui, 1"}}
	gift.Terms.Delivery.Destinations = []commerce.Destination{ownHome, herHome}
	gift.Terms.Extras.Fields = map[string]string{"for": `{"cpf": "111.444.777-35"}`, "wrap": "true"}
	r.add(gift, store.Commit{Evidence: []store.Evidence{{Reference: "ref_chk_gift", Terms: `{"buyer": {"first_name": "Rui"}}`}}})
	choosing := open("chk_open", rui)
	choosing.Terms.Delivery.Destinations = []commerce.Destination{herHome}
	r.add(choosing, store.Commit{})
	her := Person{Phones: []string{zuleide.Phone}, TaxIDs: []string{zuleide.TaxID}}

	export, err := r.Export(t.Context(), her)
	check(t, err)
	text, err := json.Marshal(export)
	if err != nil || !strings.Contains(string(text), "Xingu") || strings.Contains(strings.ToLower(string(text)), "rui") || strings.Contains(string(text), "chk_") {
		t.Errorf("%v: the export is %s", err, text)
	}
	report := r.forget(her, true)
	equal(t, [][]string{idsOf(report.Erased), idsOf(report.Held)}, [][]string{{"chk_gift"}, {"chk_open"}})
	terms := r.get("chk_gift").Terms
	equal(t, []any{terms.Buyer, terms.Delivery.Destinations, terms.Extras.Fields}, []any{rui, []commerce.Destination{ownHome, {}}, map[string]string{"wrap": "true"}})
}

func TestEvidenceIsKeptAndStillTheBuyersToSee(t *testing.T) {
	r, until := newRig(t), epoch.AddDate(1, 0, 0)
	r.add(sold("chk_1", zuleide), store.Commit{Evidence: []store.Evidence{{Reference: "ref_chk_1", KeepUntil: until, Terms: `{"buyer": {"email": "zq@example.com"}}`}}})
	r.add(sold("chk_2", zuleide), store.Commit{Evidence: []store.Evidence{{
		Reference: "ref_chk_2", KeepUntil: until, Request: store.SeenRequest{Body: []byte(`{"payer_email": "zq@example.com"}`)},
	}}})
	r.add(sold("chk_3", rui), store.Commit{Evidence: []store.Evidence{{Reference: "ref_chk_3", Terms: `{"seller": {"email": "zq@example.com"}}`}}})
	for range 2 {
		kept := r.forget(byEmail, true).Kept
		equal(t, []time.Time{kept[0].Until, kept[1].Until}, []time.Time{until, until})
	}
	export, err := r.Export(t.Context(), byEmail)
	check(t, err)
	equal(t, []int{len(export.Purchases), len(export.Evidence)}, []int{0, 2})
}
