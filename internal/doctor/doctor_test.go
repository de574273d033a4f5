package doctor

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

func TestAnAdapterThatHangsOrPanicsFailsItsOwnCheck(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	hangs := single(Topic{Check: CheckShop}, func(context.Context, Topic) Finding { <-t.Context().Done(); return Finding{} })
	panics := single(Topic{Check: CheckShop}, func(context.Context, Topic) Finding { panic("s3gredo") })
	for _, found := range append(hangs.contained(ended), panics.contained(t.Context())...) {
		if found.Status != Failure || found.Check != CheckShop || found.Cure == "" || strings.Contains(found.Detail, "s3gredo") {
			t.Errorf("got %+v", found)
		}
	}
}

func TestTheClockFailsOnlyIfAllOthersDisagreeAlike(t *testing.T) {
	now := time.Now()
	for _, test := range []struct {
		ahead []time.Duration
		want  Status
	}{
		{nil, Skipped},
		{[]time.Duration{0, -2 * time.Second}, OK},
		{[]time.Duration{25 * time.Second}, OK}, // within a slow reply
		{[]time.Duration{-25 * time.Second}, Warning},
		{[]time.Duration{0, time.Hour}, Warning},
		{[]time.Duration{-time.Hour, time.Hour}, Warning},
		{[]time.Duration{time.Hour, 2 * time.Hour}, Failure},
		{[]time.Duration{-time.Hour}, Failure},
	} {
		var c clocks
		for _, ahead := range test.ahead {
			c.read(ahead.String(), now.Add(ahead), now, now.Add(30*time.Second))
		}
		c.readHeader("a cache", http.Header{"Date": {"Mon, 02 Mar 2020 12:00:00 GMT"}, "Age": {"5"}}, now)
		if got := c.judge(); got.Status != test.want {
			t.Errorf("%v gives %+v; want %s", test.ahead, got, test.want)
		}
	}
}

func TestTheDatabaseIsJudged(t *testing.T) {
	ago := func(d time.Duration) time.Time { return time.Now().Add(-d) }
	cases := map[string]map[string]int{"outra": {"refund_failed": 2}}
	for _, test := range []struct {
		health            store.Health
		stopped, allCases bool
		want              string
	}{
		{health: store.Health{Schema: 8, NextJobAt: ago(-time.Hour), OpenCases: cases}, want: "ok ok ok"},
		{health: store.Health{Schema: 7, NextJobAt: ago(time.Minute), OpenCases: cases}, allCases: true, want: "ok warning warning"},
		{health: store.Health{Schema: 8, NextJobAt: ago(time.Hour)}, want: "ok failure ok"},
		{health: store.Health{Schema: 8, NextJobAt: ago(time.Hour), Locked: true}, stopped: true, want: "failure warning ok"},
		{health: store.Health{Schema: 8, Unwritable: errors.New("read-only")}, want: "failure ok ok"},
		{health: store.Health{Schema: 9}, want: "failure skipped skipped"},
		{health: store.Health{}, want: "ok skipped skipped"},
	} {
		test.health.KnownSchema = 8
		exam := Exam{Stopped: test.stopped, AllCases: test.allCases, Health: func(context.Context) (store.Health, error) { return test.health, nil }}
		var got []string
		for _, found := range exam.checkDatabase(t.Context(), Topic{Check: CheckDatabase}) {
			got = append(got, string(found.Status))
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%+v gives %v", test, got)
		}
	}
}

func TestAMisplacedSecretIsNotQuoted(t *testing.T) {
	for fault, want := range map[string]string{
		`unknown setting "client_secret=s3gredo"; here`:    `unknown setting "client_secret=…"; here`,
		`unrecognized directive: client_secret=s3gredo`:    `unrecognized directive: client_secret=…`,
		`unexpected "cs_4f1d0c9be27a55d3": the settings`:   `unexpected "…": the settings`,
		`unknown setting "certificate_pasword"`:            "",
		`token: "Loja-Exemplo-2026.p12" is missing, at :9`: "",
	} {
		if got := Unloadable("", errors.New(fault)).Detail; got != cmp.Or(want, fault) {
			t.Errorf("%s gives %s", fault, got)
		}
	}
}
