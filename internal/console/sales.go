package console

import (
	"strconv"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// salesChart has its lengths in percent of the plot, so that it fills any screen while its
// text keeps its size.
type salesChart struct {
	Lines []gridLine
	Bars  []bar
	// Best is the day that sold most.
	Best bar
}

type gridLine struct{ Y, Label string }

type bar struct {
	store.Takings
	Day, Weekday string
	// Labelled is true if the axis names the day.
	Labelled                    bool
	X, Middle, Width, Y, Height string
	// RefundedHeight is that of the bar's top part.
	RefundedHeight string
}

func percent(fraction float64) string { return strconv.FormatFloat(100*fraction, 'f', 2, 64) + "%" }

func salesChartOf(from time.Time, overview store.Overview) (chart salesChart) {
	days := overview.Days
	// Days that were not read must not look like days with no sale.
	for len(days) > 1 && !overview.DaysFrom.Before(from.AddDate(0, 0, 1)) {
		days, from = days[1:], from.AddDate(0, 0, 1)
	}
	best := 0
	for i, day := range days {
		if day.Sold > days[best].Sold {
			best = i
		}
	}
	step, steps := axisFor(days[best].Sold)
	top := float64(step * steps)
	for i := range steps + 1 {
		chart.Lines = append(chart.Lines, gridLine{percent(1 - float64(i*step)/top), roundAmount(i * step)})
	}
	slot, labelEvery := 1/float64(len(days)), 7
	if len(days) <= 7 {
		labelEvery = 1
	}
	for i, day := range days {
		date, height := from.AddDate(0, 0, i), float64(day.Sold)/top
		chart.Bars = append(chart.Bars, bar{
			Takings: day, Day: dayOf(date), Weekday: weekdays[date.Weekday()], Labelled: (len(days)-1-i)%labelEvery == 0,
			X: percent((float64(i) + 0.15) * slot), Middle: percent((float64(i) + 0.5) * slot), Width: percent(0.7 * slot),
			Y: percent(1 - height), Height: percent(height), RefundedHeight: percent(float64(min(day.Refunded, day.Sold)) / top),
		})
	}
	chart.Best = chart.Bars[best]
	return chart
}

// axisFor returns the least round step, in whole reais, that reaches an amount in up to five.
func axisFor(most commerce.Money) (step, steps commerce.Money) {
	for magnitude := commerce.Money(100); ; magnitude *= 10 {
		for _, factor := range []commerce.Money{1, 2, 5} {
			if step = factor * magnitude; 5*step >= most {
				return step, max((most+step-1)/step, 1)
			}
		}
	}
}
