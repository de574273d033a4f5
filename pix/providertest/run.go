package providertest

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
	{"account", checkAccount},
	{"create", checkCreate},
	{"create_payers", checkCreatePayers},
	{"create_closed", checkCreateClosed},
	{"create_concurrent", checkCreateConcurrent},
	{"create_interrupted", checkCreateInterrupted},
	{"centavos", checkCentavos},
	{"read", checkRead},
	{"read_unknown", checkReadUnknown},
	{"read_interrupted", checkReadInterrupted},
	{"remove", checkRemove},
	{"remove_paid", checkRemovePaid},
	{"remove_interrupted", checkRemoveInterrupted},
	{"refund", checkRefund},
	{"refund_partial", checkRefundPartial},
	{"refund_too_much", checkRefundTooMuch},
	{"refund_failed", checkRefundFailed},
	{"refund_interrupted", checkRefundInterrupted},
	{"imposed_return", checkImposedReturn},
	{"outages", checkOutages},
	{"deadlines", checkDeadlines},
	{"discretion", checkDiscretion},
	{"notification", checkNotification},
	{"receipts", checkReceipts},
	{"webhook", checkWebhook},
	{"webhook_taken", checkWebhookTaken},
}

// Run makes each check as a subtest, one after another. A check of an ability
// that the provider lacks, or one that needs a hook that the subject does not
// give, is skipped with the reason.
func Run(t *testing.T, subject Subject) {
	t.Helper()
	if subject.New == nil || subject.Pay == nil || subject.Payable == nil || subject.Refunds == nil {
		t.Fatal("providertest: the subject needs New, Pay, Payable and Refunds")
	}
	hosttest.RunChecks(t, names(), subject.Except, func(t *testing.T, i int) { checks[i].run(newTrial(t, subject)) })
}

func names() (all []string) {
	for _, c := range checks {
		all = append(all, c.name)
	}
	return all
}
