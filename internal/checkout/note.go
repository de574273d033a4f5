package checkout

import (
	"context"
	"strings"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// noteMark starts the end of each note for the merchant, and keeps it from the buyer should
// an adapter list it among theirs.
const noteMark = "[aviso bcp "

func isForMerchant(note string) bool { return strings.Contains(note, noteMark) }

// AddNote puts a private note on an attempt's order, which exists. The shop is a NoteAdder.
func (e *Engine) AddNote(ctx context.Context, key store.AttemptKey, note adapters.Note) error {
	r, err := e.lease(ctx, key.CheckoutID)
	if err != nil {
		return err
	}
	// Only what the adapter saves is stored: a note changes nothing in the checkout.
	defer r.abandon()
	a := r.c.Attempt(key.Reference)
	if a == nil {
		return store.ErrNotFound
	}
	note.Text += " " + noteMark + note.ID + "]"
	return r.call(TheShop, string(adapters.OpAddNote), func(ctx context.Context) error {
		return r.Shop.NoteAdder.AddNote(ctx, r.purchase(a), note)
	})
}
