package console

import (
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// page is all that the template is given, so what is not here cannot be shown: the buyer,
// links, Pix codes, and the ids of checkouts, since an anonymous one's is its key.
type page struct {
	Shop, Login string
	Suspended   bool
	// The period has Days, from First to Last.
	Days             int
	First, Last, Now string

	Total, Tests store.Takings
	Net, Average commerce.Money
	Sales        salesChart
	Funnel       funnelChart
	// SalesFrom and FunnelFrom are empty unless those count only a part of the period.
	SalesFrom, FunnelFrom string

	Orders   []order
	Troubles []trouble
}

func pageOf(shop Shop, now time.Time, scope store.OverviewScope, overview store.Overview) page {
	p := page{
		Shop: shopsText(shop.Name), Suspended: shop.Suspended,
		Days: scope.Days, First: dayOf(scope.From), Last: dayOf(now), Now: moment(now, now),
		Tests: overview.Tests, Sales: salesChartOf(scope.From, overview), Funnel: funnelChartOf(overview.Funnels),
		SalesFrom: moment(overview.DaysFrom, now), FunnelFrom: moment(overview.FunnelsFrom, now),
		Troubles: troublesOf(overview.Troubles, scope.MostCases, now),
	}
	for _, day := range overview.Days {
		p.Total = p.Total.Plus(day)
	}
	if orders := commerce.Money(p.Total.Orders); orders > 0 {
		p.Net, p.Average = p.Total.Sold-p.Total.Refunded, (p.Total.Sold+orders/2)/orders
	}
	for _, sale := range overview.Orders {
		p.Orders = append(p.Orders, orderOf(sale, now))
	}
	return p
}
