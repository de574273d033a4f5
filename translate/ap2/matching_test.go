package ap2

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/caddybcp/caddy-bcp/commerce"
	_ "github.com/caddybcp/caddy-bcp/internal/testenv/seeded"
)

func requiring(quantity int, ids ...string) requirement {
	r := requirement{Quantity: quantity}
	r.Acceptable = slices.Grow(r.Acceptable, len(ids))[:len(ids)]
	for i, id := range ids {
		r.Acceptable[i].ID = id
	}
	return r
}

// byTrial gives the first unit to each requirement in turn.
func byTrial(units []string, accepts [][]string, wanted []int) bool {
	if len(units) == 0 {
		return slices.Max(wanted) == 0
	}
	for r := range wanted {
		if wanted[r] > 0 && slices.Contains(accepts[r], units[0]) {
			rest := slices.Clone(wanted)
			if rest[r]--; byTrial(units[1:], accepts, rest) {
				return true
			}
		}
	}
	return false
}

func TestMatchingAgreesWithTryingEveryWay(t *testing.T) {
	anID, verdicts := rapid.SampledFrom([]string{"a", "b", "c", "d"}), map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			var (
				requirements []requirement
				accepts      [][]string
				wanted       []int
				units        []string
				lines        []commerce.Line
			)
			for range rapid.IntRange(1, 4).Draw(t, "requirements") {
				ids, quantity := rapid.SliceOfN(anID, 1, 4).Draw(t, "acceptable"), rapid.IntRange(1, 3).Draw(t, "quantity")
				requirements, accepts, wanted = append(requirements, requiring(quantity, ids...)), append(accepts, ids), append(wanted, quantity)
				units = append(units, rapid.SliceOfN(rapid.SampledFrom(ids), quantity, quantity).Draw(t, "units")...)
			}
			// A purchase that fits, less some units and plus others, is a near miss or a hit.
			units = append(units[rapid.IntRange(0, 1).Draw(t, "dropped"):], rapid.SliceOfN(anID, 0, 1).Draw(t, "added")...)
			for _, id := range rapid.Permutation(units).Draw(t, "order") {
				lines = append(lines, commerce.Line{ItemID: id, Quantity: 1})
			}
			want := byTrial(units, accepts, wanted)
			if verdicts[want]++; fulfil(commerce.ItemsOf(lines), requirements) != want {
				t.Fatalf("%v for %v of %v: want %v", units, wanted, accepts, want)
			}
		}
	})
	if verdicts[true] == 0 || verdicts[false] == 0 {
		t.Errorf("the cases have the verdicts %v", verdicts)
	}
}

func TestMatchingMovesUnitsAlongAChain(t *testing.T) {
	const many = commerce.MaxQuantity
	items := []commerce.Item{{ID: "a", Quantity: many}, {ID: "b", Quantity: many}, {ID: "c", Quantity: many}}
	if !fulfil(items, []requirement{requiring(many, "a", "b"), requiring(many, "b", "c"), requiring(many, "a")}) {
		t.Error("the last requirement gets nothing, though the others could take their second choices")
	}
}
