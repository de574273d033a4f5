package adapters_test

import (
	"slices"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
)

// The embedded interfaces give these shops their methods; none is called.
type (
	quoting struct{ adapters.Shop }
	placing struct {
		adapters.Shop
		adapters.Placer
	}
	complete struct {
		adapters.Shop
		adapters.Placer
		adapters.Finder
		adapters.PaymentMarker
		adapters.Canceler
		adapters.OrderReader
		adapters.Notifier
		traits adapters.Traits
	}
)

func (c complete) Traits() adapters.Traits { return c.traits }

var all = []adapters.Operation{
	adapters.OpPlace, adapters.OpFind, adapters.OpMarkPaid, adapters.OpCancel, adapters.OpOrder, adapters.OpNotify,
}

func operations(a adapters.Abilities) (present []adapters.Operation) {
	for i, ability := range []any{a.Placer, a.Finder, a.PaymentMarker, a.Canceler, a.OrderReader, a.Notifier} {
		if ability != nil {
			present = append(present, all[i])
		}
	}
	return present
}

func TestAbilitiesFollowTheMethods(t *testing.T) {
	for _, c := range []struct {
		shop  adapters.Shop
		want  []adapters.Operation
		holds bool
	}{
		{quoting{}, nil, false},
		{placing{}, []adapters.Operation{adapters.OpPlace}, false},
		{complete{}, all, true},
	} {
		abilities := adapters.AbilitiesOf(c.shop)
		if got := operations(abilities); !slices.Equal(got, c.want) || abilities.HoldsOrders() != c.holds {
			t.Errorf("%T: has %v and holds orders: %v; want %v and %v", c.shop, got, abilities.HoldsOrders(), c.want, c.holds)
		}
	}
}

func TestLackingOneOperationLeavesTheOthers(t *testing.T) {
	neededToHold := []adapters.Operation{adapters.OpPlace, adapters.OpMarkPaid, adapters.OpCancel}
	for i, lacking := range all {
		abilities := adapters.AbilitiesOf(complete{traits: adapters.Traits{Lacks: []adapters.Operation{lacking}}})
		if got, want := operations(abilities), slices.Concat(all[:i], all[i+1:]); !slices.Equal(got, want) {
			t.Errorf("without %s: has %v, want %v", lacking, got, want)
		}
		if want := !slices.Contains(neededToHold, lacking); abilities.HoldsOrders() != want {
			t.Errorf("without %s: holds orders is not %v", lacking, want)
		}
	}
}

func TestSettlingTimeIsNeverZero(t *testing.T) {
	for _, c := range []struct {
		shop adapters.Shop
		want time.Duration
	}{
		{quoting{}, 2 * time.Minute},
		{complete{}, 2 * time.Minute},
		{complete{traits: adapters.Traits{SettlingTime: time.Second}}, time.Second},
	} {
		if got := adapters.AbilitiesOf(c.shop).SettlingTime; got != c.want {
			t.Errorf("%T: the settling time is %s, want %s", c.shop, got, c.want)
		}
	}
}
