package vtex

import (
	"net/http"

	"github.com/caddybcp/caddy-bcp/internal/testenv/shopspec"
)

// The operations of VTEX DO, which [Description] does not cover.
const (
	notesPath = "/api/do/notes"
	listNotes = "GET " + notesPath
	addNote   = "POST " + notesPath
)

func (s *Store) listNotes(r *http.Request) reply {
	var notes []string
	if order := s.order(r.FormValue("target.id")); order != nil {
		notes = order.Notes
	}
	return shopspec.OK(object{"list": shopspec.ListOf(notes, func(text string) object { return object{"description": text} })})
}

func (s *Store) addNote(r *http.Request) reply {
	note := shopspec.Decode[struct {
		Target              struct{ ID, Type, URL string }
		Domain, Description string
	}](r)
	order := s.order(note.Target.ID)
	if order == nil || note.Target.Type != "order" || note.Target.URL != "/orders/"+order.ID || note.Domain != "oms" || note.Description == "" {
		return refusal("1", "Invalid note")
	}
	order.Notes = append(order.Notes, note.Description)
	return shopspec.OK(object{"description": note.Description})
}
