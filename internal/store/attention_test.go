package store

import (
	"testing"
	"time"
)

func TestCasesAreListedByWhenTheyWereOpened(t *testing.T) {
	r := newRig(t)
	raise := func(a Attention) {
		r.now = r.now.Add(time.Minute)
		check(t, r.Raise(t.Context(), a))
	}
	first, second := Attention{CheckoutID: "chk", Subject: "ref", Kind: "stalled"}, Attention{CheckoutID: "chk", Kind: "odd"}
	raise(first)
	raise(second)
	first.Detail = "still so"
	raise(first)
	equal(t, r.openCases(), []Attention{first, second})

	resolved := first
	resolved.Resolved = true
	raise(resolved)
	equal(t, r.openCases(), []Attention{second})
	raise(first)
	equal(t, r.openCases(), []Attention{second, first})

	check(t, r.db.Shop("outra").ResolveAll(t.Context(), "stalled"))
	check(t, r.ResolveAll(t.Context(), "odd"))
	equal(t, r.openCases(), []Attention{first})
}
