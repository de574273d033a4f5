package console

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/calendar"
)

var weekdays = [...]string{"dom", "seg", "ter", "qua", "qui", "sex", "sáb"}

func dayOf(t time.Time) string { return t.In(calendar.Brasilia).Format("02/01") }

// moment has the year only if that is not the present one. It is empty for the zero time.
func moment(t, now time.Time) string {
	switch t = t.In(calendar.Brasilia); {
	case t.IsZero():
		return ""
	case t.Year() == now.In(calendar.Brasilia).Year():
		return t.Format("02/01 às 15:04")
	}
	return t.Format("02/01/2006 às 15:04")
}

func count(n int) string { return strings.ReplaceAll(humanize.Comma(int64(n)), ",", ".") }

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return count(n) + " " + many
}

// share never rounds some to none, or nearly all to all.
func share(part, whole int) string {
	if whole == 0 {
		return "–"
	}
	switch rounded := (200*part + whole) / (2 * whole); {
	case rounded == 0 && part > 0:
		return "<1%"
	case rounded == 100 && part < whole:
		return ">99%"
	default:
		return fmt.Sprint(rounded, "%")
	}
}

// roundAmount writes one of an axis, which has few digits that count: "R$ 1,5 mil".
func roundAmount(amount commerce.Money) string {
	reais, unit := float64(amount)/100, ""
	for _, larger := range []string{" mil", " mi", " bi", " tri"} {
		if reais >= 1000 {
			reais, unit = reais/1000, larger
		}
	}
	return "R$ " + strings.Replace(strconv.FormatFloat(reais, 'f', -1, 32), ".", ",", 1) + unit
}

// shopsText is a name that a shop gave, which may be of any length and encoding.
func shopsText(text string) string {
	const longest = 80
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > longest {
		return string(letters[:longest-1]) + "…"
	}
	return string(letters)
}
