package books

import (
	"cmp"
	"fmt"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/calendar"
)

// Period is from one time up to, and without, another.
type Period struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// LocalTime writes a time as clocks in Brasília show it.
func LocalTime(t time.Time) string { return t.In(calendar.Brasilia).Format(time.DateTime) }

// ParsePeriod reads two days, which both count, or times. Without a zone they are
// Brasília's. The defaults are yesterday and today.
func ParsePeriod(from, to string, now time.Time) (period Period, err error) {
	now = now.In(calendar.Brasilia)
	if period.From, err = parseBound(cmp.Or(from, now.AddDate(0, 0, -1).Format(time.DateOnly)), 0); err != nil {
		return Period{}, fmt.Errorf("--from: %w", err)
	}
	if period.To, err = parseBound(cmp.Or(to, now.Format(time.DateOnly)), 1); err != nil {
		return Period{}, fmt.Errorf("--to: %w", err)
	}
	return period, period.Check()
}

func parseBound(text string, daysLater int) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, "02/01/2006", "2006-01-02Z07:00"} {
		if day, err := time.ParseInLocation(layout, text, calendar.Brasilia); err == nil {
			return day.AddDate(0, 0, daysLater), nil
		}
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04"} {
		if moment, err := time.ParseInLocation(layout, text, calendar.Brasilia); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a day such as 2026-03-31 or 31/03/2026, nor a time such as 2026-03-31T18:00 or 2026-03-31T21:00Z", text)
}

// Check refuses a period that is empty, or so early that its year is a slip.
func (p Period) Check() error {
	const firstYear = 2020 // of Pix
	switch {
	case p.From.Year() < firstYear:
		return fmt.Errorf("the period must start in %d or later", firstYear)
	case !p.From.Before(p.To):
		return fmt.Errorf("the period would start at %s and end at %s; give a --from that is before --to", LocalTime(p.From), LocalTime(p.To))
	}
	return nil
}

func (p Period) has(t time.Time) bool { return !t.Before(p.From) && t.Before(p.To) }
