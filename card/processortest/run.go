package processortest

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
	{"description", checkDescription},
	{"approved", checkApproved},
	{"declined", checkDeclined},
	{"bad_token", checkBadToken},
	{"unknown_charge", checkUnknownCharge},
	{"unsaved", checkUnsaved},
	{"charge_interrupted", checkChargeInterrupted},
	{"challenge_passed", checkChallengePassed},
	{"challenge_failed", checkChallengeFailed},
	{"challenge_abandoned", checkChallengeAbandoned},
	{"remove_interrupted", checkRemoveInterrupted},
	{"refund", checkRefund},
	{"refund_repeated", checkRefundRepeated},
	{"refund_too_much", checkRefundTooMuch},
	{"refund_interrupted", checkRefundInterrupted},
	{"dispute", checkDispute},
	{"outages", checkOutages},
	{"webhook", checkWebhook},
	{"receipts", checkReceipts},
}

// Run makes each check as a subtest, one after another. A check that needs
// something that the subject does not give is skipped with the reason.
func Run(t *testing.T, subject Subject) {
	t.Helper()
	if subject.New == nil || subject.Card == nil || subject.Books == nil {
		t.Fatal("processortest: the subject needs New, Card and Books")
	}
	hosttest.RunChecks(t, names(), subject.Except, func(t *testing.T, i int) { checks[i].run(newTrial(t, subject)) })
}

func names() (all []string) {
	for _, c := range checks {
		all = append(all, c.name)
	}
	return all
}
