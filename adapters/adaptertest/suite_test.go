package adaptertest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters/adaptertest"
	"github.com/caddybcp/caddy-bcp/commerce"
)

func TestASoundAdapterPassesEveryCheck(t *testing.T) {
	shop := &world{}
	for _, name := range adaptertest.Names() {
		if complaints, skipped := adaptertest.Verdict(name, shop.subject()); complaints != nil || skipped {
			t.Errorf("%s: skipped: %t, complaints: %q", name, skipped, complaints)
		}
	}
	if i := slices.IndexFunc(shop.orders, func(o *order) bool { return o.Status == commerce.OrderHeld }); i >= 0 {
		t.Errorf("order %d of %d is left unpaid in the shop", i, len(shop.orders))
	}
}

func TestAnAdapterThatHoldsNoOrdersPasses(t *testing.T) {
	adaptertest.Run(t, (&world{bug: "none, and holds no orders"}).subject())
}

func TestNothingIsPaidWithoutLeave(t *testing.T) {
	for _, shop := range []*world{{}, {bug: "none, and holds no orders"}} {
		subject := shop.subject()
		subject.MayPay = false
		adaptertest.Run(t, subject)
		if slices.ContainsFunc(shop.orders, func(o *order) bool { return o.Status != commerce.OrderCanceled }) {
			t.Error("an order is left that is not cancelled")
		}
	}
}

func TestAnExceptionSkipsItsCheck(t *testing.T) {
	subject := (&world{bug: "notes a refund twice"}).subject()
	subject.Except = map[string]string{"record_refund": "it is known"}
	adaptertest.Run(t, subject)
}

func TestEachCheckCatchesItsBugs(t *testing.T) {
	untried := adaptertest.Names()
	for _, c := range []struct{ check, bug, complaint string }{
		{"traits", "requires a coupon", "Traits.Requires"},
		{"origin", "ignores the origin", "NewShopClient"},
		{"quote", "does not add up", "fails its Check"},
		{"quote", "holds stock for a quote", "the stock has changed by -3"},
		{"quote", "calls twice at once", "several requests at once"},
		{"quote", "logs the buyer", "the log holds buyer data"},
		{"quote_changed", "keeps an old coupon", "held something else before"},
		{"quote_concurrent", "shares one cart", "the quote has the items"},
		{"quote_unsellable", "sells drafts", `"rascunho", which cannot be bought`},
		{"quote_unsellable", "drops items in silence", "no problem has the field item"},
		{"quote_coupon", "ignores the coupon", "the total goes from"},
		{"quote_coupon", "keeps an old coupon", "with only an unknown coupon"},
		{"quote_coupon", "is silent on coupons", "no problem has the field coupon"},
		{"quote_shipping", "chooses the shipping", "did not choose"},
		{"quote_shipping", "ignores the chosen shipping", "once chosen"},
		{"quote_shipping", "delivers anywhere", "does not deliver"},
		{"quote_digital", "ships e-books", "needs shipping"},
		{"place", "forgets the shipping", "returns a total of"},
		{"place", "finds from memory", "Find does not find"},
		{"place", "finds any order", "to another purchase"},
		{"place_sold_out", "oversells", "must be refused"},
		{"place_interrupted", "resends", "the number of orders has changed by 2"},
		{"place_interrupted", "takes a lost reply for nothing", "request 2 of place, when its reply is lost: the order exists, and the failure promises"},
		{"place_interrupted", "takes a 5xx for nothing", "504: the order exists"},
		{"place_interrupted", "takes a firewall for a wrong setting", "403: the order exists"},
		{"place_interrupted", "takes any 429 for nothing", "429: the order exists"},
		{"place_interrupted", "takes a deadline for nothing", "deadline passes: the order exists"},
		{"place_interrupted", "saves too late", "the gateway dies: the order exists and Find does not find it"},
		{"place_interrupted", "holds no orders, and cannot place again", "the draft is gone"},
		{"place_unsaved", "goes on unsaved", "could not be saved"},
		{"mark_paid", "marks nothing paid", `as "held"`},
		{"mark_paid", "takes stock again when paid", "the stock has changed by -2"},
		{"mark_paid_interrupted", "takes a lost reply for nothing", "belies"},
		{"mark_paid_interrupted", "takes a firewall for a wrong setting", "belies"},
		{"cancel", "keeps the stock", "the stock has changed by -1"},
		{"cancel", "cancels twice, and cannot read", "the stock has changed by 1"},
		{"cancel_interrupted", "restocks after cancelling", "the stock has changed by -1"},
		{"record_refund", "notes a refund twice", "the number of refunds has changed by 2"},
		{"add_note", "adds a note twice", "the order has it 2 times"},
		{"add_note", "shows the buyer a note", "among those for the buyer"},
		{"outages", "is never sure", "unreachable: the failure's kind"},
		{"outages", "drops Retry-After", "RetryAfter is 0s"},
		{"outages", "takes a firewall for a refusal", "403: the failure's kind"},
		{"outages", "believes any 200", "mark_paid, when a bot check answers 200 with HTML: the call succeeds"},
		{"outages", "finds nothing when it fails", "find, when the shop answers 503: the call succeeds"},
		{"outages", "names the URL", "an error holds a secret"},
		{"deadlines", "ignores its context", "the request goes on"},
		{"discretion", "quotes the reply", "an error holds buyer data"},
		{"discretion", "tells the agent the reply", "a problem's message holds a secret"},
		{"search", "shows what is hidden", "must be hidden"},
		{"search", "shows another price", "at R$ 10,01"},
		{"search", "shows no title", "needs a title"},
		{"search", "pages for ever", "do not end"},
		{"search", "needs the words in order", "in reverse"},
		{"search", "needs the accents", "without accents"},
		{"search", "excludes the price bound", "exact price"},
		{"search", "heeds one category", "category or another"},
		{"lookup", "shows what is hidden", "must be hidden"},
		{"lookup", "offers what is sold out", "is sold out"},
		{"lookup", "shows one variant", "without its other variants"},
		{"lookup", "knows no variant ids", "no product has the variant"},
		{"lookup", "repeats a product", "2 products come back"},
		{"lookup", "trips on a slash", "bad path"},
		{"lookup", "has wildcards", "want none"},
		{"hand_over", "hands one cart to all", "the cart holds"},
		{"hand_over", "hands over to a path", "no absolute"},
		{"hand_over", "hands the key over", "holds a secret"},
		{"find_handed_over", "goes by the buyer", "only another hand-over has an order"},
		{"find_handed_over", "loses the hand-over", "found: false"},
		{"find_handed_over", "reads only what it placed", "reading the paid order"},
		{"find_handed_over_several", "takes the newest order", `want "1" as "paid"`},
		{"webhook", "trusts a webhook with no proof", "has no proof"},
		{"webhook", "takes any proof", "a wrong proof"},
	} {
		untried = slices.DeleteFunc(untried, func(name string) bool { return name == c.check })
		complaints, _ := adaptertest.Verdict(c.check, (&world{bug: c.bug}).subject())
		if said := strings.Join(complaints, "\n"); !strings.Contains(said, c.complaint) {
			t.Errorf("of an adapter that %s, %s does not say %q, but:\n%s", c.bug, c.check, c.complaint, said)
		}
	}
	if len(untried) > 0 {
		t.Errorf("no bug shows that these checks can fail: %q", untried)
	}
}
