package console

import (
	"cmp"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// trouble leaves out each case's own detail. That is the operator's: it is in English, and
// may quote what a shop or a bank answered.
type trouble struct {
	explanation
	Count     string
	Purchases []troubledPurchase
	// Unlisted is true if there are more than Purchases.
	Unlisted bool
}

// troubledPurchase has only Since if the case is about no order or charge.
type troubledPurchase struct {
	Since, Label, Reference string
	Amount                  commerce.Money
	Test                    bool
}

func troublesOf(open []store.Trouble, mostCounted int, now time.Time) (troubles []trouble) {
	for _, kind := range open {
		t := trouble{explanation: explain(kind.Kind), Count: counted(kind.Count, "caso", "casos"), Unlisted: kind.Count > len(kind.Listed)}
		if kind.Count > mostCounted {
			t.Count = "mais de " + counted(mostCounted, "caso", "casos")
		}
		for _, listed := range kind.Listed {
			purchase := troubledPurchase{Since: moment(listed.RaisedAt, now)}
			if a := listed.Attempt; a != nil {
				purchase.Label, purchase.Reference, purchase.Amount, purchase.Test = labelOf(a), a.Reference, a.Amount, a.Test
			}
			t.Purchases = append(t.Purchases, purchase)
		}
		troubles = append(troubles, t)
	}
	slices.SortStableFunc(troubles, func(a, b trouble) int { return cmp.Compare(rankOf(a.Kind), rankOf(b.Kind)) })
	return troubles
}
