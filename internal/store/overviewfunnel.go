package store

import (
	"context"
	"database/sql"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Funnel counts checkouts by how far they have come.
type Funnel struct {
	// Each of these includes the next.
	Opened, Ready, Started, Paid int
	// Escalated needed the buyer at some time, and Recovered are the paid ones among them.
	Escalated, Recovered int
}

// Plus is the sum of two.
func (f Funnel) Plus(g Funnel) Funnel {
	return Funnel{f.Opened + g.Opened, f.Ready + g.Ready, f.Started + g.Started, f.Paid + g.Paid, f.Escalated + g.Escalated, f.Recovered + g.Recovered}
}

// progressDoc is the part of checkoutDoc that a funnel needs. The rest costs more to decode.
type progressDoc struct {
	versioned
	Platform struct {
		Protocol string `json:"protocol"`
	} `json:"platform"`
	HandOver struct {
		Reference string `json:"reference"`
	} `json:"hand_over"`
	Journal []struct {
		Event  Event           `json:"event"`
		Status commerce.Status `json:"status"`
	} `json:"journal"`
}

// Carts are left out after the limit, or a flood of them would be read without bound.
const selectProgress = `
	SELECT c.id, c.created_at, c.order_id IS NOT NULL, c.document,
		(SELECT document FROM attempts WHERE shop_id = c.shop_id AND checkout_id = c.id ORDER BY number DESC LIMIT 1)
	FROM checkouts c WHERE c.shop_id = $1 AND c.created_at >= $2 AND c.created_at < $3
	ORDER BY c.created_at DESC LIMIT $4`

func (s *Shop) countFunnels(ctx context.Context, tx *sql.Tx, scope OverviewScope, o *Overview) error {
	o.Funnels = map[string]Funnel{}
	var (
		read   int
		oldest millis
	)
	return eachRow(ctx, tx, func(rows *sql.Rows) error {
		if read++; read > scope.MostCheckouts {
			o.FunnelsFrom = oldest.time()
			return nil
		}
		var (
			id                    string
			paid                  bool
			checkout, lastAttempt sql.RawBytes
		)
		if err := rows.Scan(&id, &oldest, &paid, &checkout, &lastAttempt); err != nil || IsCart(id) {
			return err
		}
		if len(lastAttempt) > 0 {
			if attempt, err := decode[takingsDoc](lastAttempt); err != nil || attempt.Test {
				return err
			}
		}
		doc, err := decode[progressDoc](checkout)
		o.Funnels[doc.Platform.Protocol] = o.Funnels[doc.Platform.Protocol].Plus(doc.funnel(len(lastAttempt) > 0, paid))
		return err
	}, selectProgress, s.id, toMillis(scope.From), toMillis(scope.until()), scope.MostCheckouts+1)
}

// funnel is that of one checkout. A step implies those before it, since the buyer may have
// taken them in the shop's own pages.
func (d progressDoc) funnel(attempted, paid bool) Funnel {
	started := attempted || paid
	ready, escalated := started, d.HandOver.Reference != ""
	for _, entry := range d.Journal {
		if entry.Event == AgentWrote || entry.Event == BuyerWrote {
			ready = ready || entry.Status == commerce.Ready
			escalated = escalated || entry.Status == commerce.Escalated
		}
	}
	return Funnel{1, flag(ready), flag(started), flag(paid), flag(escalated), flag(escalated && paid)}
}
