package console

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

type funnelChart struct {
	store.Funnel
	// Steps are shares of all checkouts. Of the Detours, the second is a share of the first.
	Steps, Detours []step
	// Protocols head the columns of Rows, the busiest first.
	Protocols []string
	Rows      []protocolRow
}

// step is a bar, whose Width draws its Share.
type step struct {
	Title        string
	Count        int
	Share, Width string
}

type protocolRow struct {
	Title string
	Cells []string
}

func funnelChartOf(funnels map[string]store.Funnel) (chart funnelChart) {
	protocols := slices.SortedFunc(maps.Keys(funnels), func(a, b string) int {
		return cmp.Or(funnels[b].Opened-funnels[a].Opened, strings.Compare(a, b))
	})
	for _, title := range []string{"Abertos", "Prontos", "Pagamento iniciado", "Pagos", "Conversão", "Encaminhados", "Recuperados"} {
		chart.Rows = append(chart.Rows, protocolRow{Title: title})
	}
	for _, protocol := range protocols {
		f := funnels[protocol]
		chart.Funnel, chart.Protocols = chart.Plus(f), append(chart.Protocols, protocolName(protocol))
		for i, cell := range []string{count(f.Opened), count(f.Ready), count(f.Started), count(f.Paid), share(f.Paid, f.Opened), count(f.Escalated), count(f.Recovered)} {
			chart.Rows[i].Cells = append(chart.Rows[i].Cells, cell)
		}
	}
	all := chart.Opened
	stepOf := func(title string, n, among int) step {
		return step{title, n, share(n, among), percent(float64(n) / float64(max(among, 1)))}
	}
	chart.Steps = []step{
		stepOf("Checkouts abertos", all, all), stepOf("Prontos para pagar", chart.Ready, all),
		stepOf("Pagamento iniciado", chart.Started, all), stepOf("Pagos", chart.Paid, all),
	}
	chart.Detours = []step{stepOf("Encaminhados", chart.Escalated, all), stepOf("Destes, recuperados", chart.Recovered, chart.Escalated)}
	return chart
}

func protocolName(protocol string) string { return cmp.Or(strings.ToUpper(protocol), "Outro") }
