package books

import (
	"testing"
	"time"
)

func FuzzParsePeriod(f *testing.F) {
	f.Add("31/03/2026", "2026-03-31-03:00")
	f.Add("2026-03-31 18:00", "")
	now := time.Date(2026, 4, 1, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, from, to string) {
		period, err := ParsePeriod(from, to, now)
		if err != nil {
			return
		}
		if again, err := ParsePeriod(period.From.Format(time.RFC3339Nano), to, now); err != nil || !again.From.Equal(period.From) || !period.has(period.From) {
			t.Fatalf("%q and %q give %v, and then %v, %v", from, to, period, again, err)
		}
	})
}
