package catalog

import (
	"errors"
	"testing"
)

func FuzzCursor(f *testing.F) {
	f.Add("/produtos?page=2", uint16(7), "café", "AAAA")
	sealer, err := newSealer(make([]byte, 32))
	if err != nil {
		f.Fatal(err)
	}
	c := &Catalog{cursors: sealer}
	f.Fuzz(func(t *testing.T, page string, shown uint16, search, forged string) {
		at := position{page, int(shown)}
		cursor := c.seal(at, search)
		if got, err := c.unseal(cursor, search); got != at || err != nil {
			t.Fatalf("%v comes back as %v, %v", at, got, err)
		}
		_, elsewhere := c.unseal(cursor, search+"x")
		if _, err := c.unseal("A"+forged, search); !errors.Is(err, ErrCursor) || !errors.Is(elsewhere, ErrCursor) {
			t.Fatalf("a forged cursor gives %v, and another search's %v", err, elsewhere)
		}
	})
}
