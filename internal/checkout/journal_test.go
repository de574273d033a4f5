package checkout

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// journalReader holds each entry that it is told of against the database.
type journalReader struct {
	Observer
	r    *rig
	told []string
}

func (r *rig) readJournals() *journalReader {
	reader := &journalReader{r: r}
	r.engine.Observer = reader
	return reader
}

func (*journalReader) Called(Party, string, time.Duration, *CallError) {}

func (j *journalReader) Stored(c *store.Checkout, entry store.Entry, _ []store.Entry) {
	j.told = append(j.told, inBrief(entry))
	if entry.At = entry.At.Truncate(time.Millisecond); !slices.Contains(j.r.stored(c.ID).Journal, entry) {
		j.r.t.Errorf("the observer was told of %+v, which is not stored", entry)
	}
}

func inBrief(entry store.Entry) string {
	return strings.TrimSpace(fmt.Sprint(entry.Event, " ", entry.Status))
}

func (j *journalReader) expect(id, want string) {
	j.r.t.Helper()
	var stored []string
	for _, entry := range j.r.stored(id).Journal {
		stored = append(stored, inBrief(entry))
	}
	if !slices.Equal(stored, j.told) || strings.Join(stored, ", ") != want {
		j.r.t.Errorf("the journal has\n%q\nand the observer was told\n%q; want\n%s", stored, j.told, want)
	}
}

func TestTheJournalTellsASaleOnce(t *testing.T) {
	r := newRig(t)
	j := r.readJournals()
	r.key = "one"
	id, charge := r.charged()
	r.must(r.complete(id))
	r.fail("mark_paid", down)
	r.psp.pay(charge, 1999)
	r.pass(time.Minute)
	j.expect(id, "agent ready, attempt starting, attempt open, agent completing, attempt paid, failure, attempt settled")
}

func TestWhatWasNotCommittedIsNotTold(t *testing.T) {
	t.Run("a checkout that could not be priced", func(t *testing.T) {
		r := newRig(t)
		j := r.readJournals()
		r.fail("quote", down)
		if r.expectShopFailure(r.create(commerce.Change{Lines: lines("ebook", 1)})); j.told != nil {
			t.Errorf("the observer was told %q", j.told)
		}
	})
	t.Run("a lost lease", func(t *testing.T) {
		r := newRig(t)
		j := r.readJournals()
		id := r.ready()
		r.before["quote"] = func() {
			r.setClock(r.now.Add(10 * time.Minute))
			r.must(r.cancel(id))
		}
		if _, err := r.complete(id); !errors.Is(err, store.ErrFenced) {
			t.Fatal(err)
		}
		j.expect(id, "agent ready, agent canceled")
	})
	t.Run("an attempt over the budget", func(t *testing.T) {
		r := newRig(t)
		j := r.readJournals()
		r.engine.Config.Strangers.OpenOrders = 0
		id := r.ready()
		r.must(r.complete(id))
		j.expect(id, "agent ready, agent escalated")
	})
	t.Run("a crash", func(t *testing.T) {
		r := newRig(t)
		j := r.readJournals()
		id := r.ready()
		r.fail("create", crashAfter)
		if _, err := r.complete(id); !errors.Is(err, errCrashed) {
			t.Fatal(err)
		}
		r.pass(3 * time.Minute)
		j.expect(id, "agent ready, attempt starting, attempt open")
	})
}

func TestTheJournalKeepsTheFirstAndTheLatestOfEachKind(t *testing.T) {
	r := newRig(t)
	began, id := r.now, r.ready()
	for range mostRepeats + 5 {
		r.setClock(r.now.Add(time.Second))
		r.must(r.update(id, commerce.Change{Lines: lines("ebook", 1), Buyer: &ana}))
		r.fail("place", down)
		r.expectShopFailure(r.complete(id))
	}
	journal, counts := r.stored(id).Journal, map[string]int{}
	for _, entry := range journal {
		counts[inBrief(entry)]++
	}
	for _, kind := range []string{"agent ready", "attempt starting", "attempt void", "failure"} {
		if counts[kind] != mostRepeats {
			t.Errorf("the journal has %d of %q", counts[kind], kind)
		}
	}
	if len(counts) != 4 || !journal[0].At.Equal(began) || !journal[len(journal)-1].At.Equal(r.now) {
		t.Errorf("the journal has %v, from %s to %s", counts, journal[0].At, journal[len(journal)-1].At)
	}
}

func TestTheJournalHoldsNoBuyerData(t *testing.T) {
	r := newRig(t)
	id := r.must(r.create(zuleidesVase)).ID
	for kind, said := range map[commerce.FailureKind]string{
		commerce.Refused:       "não entregamos para a Zuzu",
		commerce.Misconfigured: "HTTP 500: ZULEIDE Quaresma, 111.444.777-35, (11) 98765-4321, Av. Paulista 1000, 01310-100, outra@example.org",
	} {
		run, err := r.engine.lease(t.Context(), id)
		if err != nil {
			t.Fatal(err)
		}
		run.noteFailure(shopFailure("place", kind, errors.New(said)))
		if err := run.finish(nil); err != nil {
			t.Fatal(err)
		}
	}
	r.must(r.update(id, commerce.Change{Lines: lines("ebook", 1), Buyer: &commerce.Buyer{FirstName: "Zuleide", Email: "zuleide arroba"}}))
	journal := r.stored(id).Journal
	if len(journal) != 3 || !strings.HasSuffix(journal[1].Detail, "HTTP 500: … …, …, (…, …, …, …") || journal[2].Detail != "invalid_email" {
		t.Errorf("the journal is %+v", journal)
	}
}
