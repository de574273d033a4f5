package mapping_test

import (
	"errors"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters"
)

func TestAnOrderThatWasPlacedTwiceIsToldApart(t *testing.T) {
	shop := startDemo(t)
	purchase := adapters.Purchase{Reference: "ref-1", Basket: coffee(), State: &adapters.MemoryState{}}
	for range 2 {
		must(shop.Place(t.Context(), purchase))(t)
	}
	if _, _, err := shop.Find(t.Context(), purchase); !errors.Is(err, adapters.ErrPlacedTwice) {
		t.Errorf("got %v", err)
	}
}
