package adaptertest

import (
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/hosttest"
)

type check struct {
	name string
	run  func(*trial)
}

// The names are those of the subtests and of Subject.Except: change none.
var checks = []check{
	{"traits", checkTraits},
	{"origin", checkOrigin},
	{"quote", checkQuote},
	{"quote_changed", checkQuoteChanged},
	{"quote_concurrent", checkQuoteConcurrent},
	{"quote_unsellable", checkQuoteUnsellable},
	{"quote_coupon", checkQuoteCoupon},
	{"quote_shipping", checkQuoteShipping},
	{"quote_digital", checkQuoteDigital},
	{"place", checkPlace},
	{"place_sold_out", checkPlaceSoldOut},
	{"place_interrupted", checkPlaceInterrupted},
	{"place_unsaved", checkPlaceUnsaved},
	{"mark_paid", checkMarkPaid},
	{"mark_paid_interrupted", checkMarkPaidInterrupted},
	{"cancel", checkCancel},
	{"cancel_interrupted", checkCancelInterrupted},
	{"record_refund", checkRecordRefund},
	{"add_note", checkAddNote},
	{"outages", checkOutages},
	{"deadlines", checkDeadlines},
	{"discretion", checkDiscretion},
	{"search", checkSearch},
	{"lookup", checkLookup},
	{"hand_over", checkHandOver},
	{"find_handed_over", checkFindHandedOver},
	{"find_handed_over_several", checkFindHandedOverSeveral},
	{"webhook", checkWebhook},
}

// Run makes each check as a subtest, one after another. A check of an ability
// that the adapter lacks, or one that needs a fact that the subject does not
// give, is skipped with the reason.
func Run(t *testing.T, subject Subject) {
	t.Helper()
	if subject.New == nil || subject.Item == "" {
		t.Fatal("adaptertest: the subject needs New and Item")
	}
	hosttest.RunChecks(t, names(), subject.Except, func(t *testing.T, i int) { checks[i].run(newTrial(t, subject)) })
}

func names() (all []string) {
	for _, c := range checks {
		all = append(all, c.name)
	}
	return all
}
