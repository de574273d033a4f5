package evidence_test

import (
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/evidence"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

func TestLinesAreGivenOnlyWhereTheGatewayKnowsThem(t *testing.T) {
	der, err := signing.GenerateKey()
	if err != nil {
		t.Fatal(err)
	}
	key, err := signing.ParseKey(der)
	if err != nil {
		t.Fatal(err)
	}
	c := &store.Checkout{ID: "chk", Quote: commerce.Quote{Items: []commerce.QuotedItem{{ID: "a", Title: "Caf\xe9", Quantity: 1}}}}
	for absent, tried := range map[string]struct {
		attempt store.Attempt
		lines   int
	}{
		"the shop's own pages":    {store.Attempt{Phase: store.Settled, Amount: 100, HandedOver: true}, 0},
		"did not end in an order": {store.Attempt{Phase: store.Void, Amount: 100, Payments: []store.Payment{{ID: "E1", Amount: 100}}}, 0},
		"test order":              {store.Attempt{Phase: store.Settled, Amount: 100, Test: true}, 1},
	} {
		file, err := evidence.Gather(evidence.Seller{}, c, &tried.attempt, nil, time.Now())
		if err != nil || len(file.Order.Lines) != tried.lines || !strings.Contains(strings.Join(file.Absent, " "), absent) {
			t.Errorf("%s: %+v (%v)", absent, file, err)
		}
		sealed, err := file.Sealed(key)
		if err != nil {
			t.Fatal(err)
		}
		if report, err := evidence.Verify(sealed); err != nil || !report.Valid {
			t.Errorf("%s: %+v (%v)", absent, report, err)
		}
	}
}
