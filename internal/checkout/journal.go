package checkout

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Observer is told what happens, for metrics and alerts. It must not wait for anything.
type Observer interface {
	// Stored is told of each entry of a journal once it is committed. Earlier are those before it.
	Stored(c *store.Checkout, entry store.Entry, earlier []store.Entry)
	// Called is told of each call to the shop or a PSP. The failure is nil after a success.
	Called(party Party, operation string, took time.Duration, failure *CallError)
}

// An agent can write without end and a call can fail without end, so of each kind only
// the first and the latest few are kept.
const mostRepeats = 20

// note adds to the journal, with the next commit.
func (r *run) note(entry store.Entry) {
	entry.At = r.Now()
	r.notes = append(r.notes, entry)
}

func (r *run) noteWrite(event store.Event, operation string, view commerce.Checkout) {
	if store.IsCart(r.c.ID) {
		return
	}
	var codes []string
	for _, problem := range view.Problems {
		if problem.Blocks() && !slices.Contains(codes, problem.Code) && len(codes) < 8 {
			codes = append(codes, problem.Code)
		}
	}
	r.note(store.Entry{Event: event, Status: string(view.Status), Subject: operation, Detail: strings.Join(codes, " ")})
}

var emailAddress = regexp.MustCompile(`[\pL\pN._+-]+(@|%40)[\pL\pN-]+(\.[\pL\pN-]+)+`)

func (r *run) noteFailure(failure *CallError) {
	// A refusal is the buyer's to hear of, and may quote them.
	if failure.Kind != commerce.Refused && !store.IsCart(r.c.ID) {
		// No other failure should, but its words are partly the shop's.
		cause := emailAddress.ReplaceAllString(fmt.Sprintf("%.1000s", storable(failure.Error())), masked)
		r.note(store.Entry{Event: store.CallFailed, Detail: fmt.Sprintf("%.200s", maskOf(r.c.Terms).apply(cause))})
	}
}

func withEntry(journal []store.Entry, entry store.Entry) []store.Entry {
	var alike []int
	for i, earlier := range journal {
		if earlier.Event == entry.Event && earlier.Status == entry.Status {
			alike = append(alike, i)
		}
	}
	if len(alike) >= mostRepeats {
		return slices.Concat(journal[:alike[1]], journal[alike[1]+1:], []store.Entry{entry})
	}
	return append(slices.Clip(journal), entry)
}

// commitNotes commits with the notes in the journal, and then tells the observer of them.
func (r *run) commitNotes(commit func() error) error {
	before := r.c.Journal
	for _, entry := range r.notes {
		r.c.Journal = withEntry(r.c.Journal, entry)
	}
	if err := commit(); err != nil {
		r.c.Journal = before
		return err
	}
	for i := 0; i < len(r.notes) && r.Observer != nil; i++ {
		r.Observer.Stored(r.c, r.notes[i], slices.Concat(before, r.notes[:i]))
	}
	r.notes = nil
	return nil
}
