package ap2

import (
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// matching shares the units of a purchase among requirements. It is a maximum flow, found by
// shortest augmenting paths, so the work does not grow with the quantities.
type matching struct {
	// accepts has the items of each requirement.
	accepts [][]int
	// wanted is what each requirement still lacks, and left what remains of each item.
	wanted, left []int
	// given has, for each item, the units that each requirement has of it.
	given [][]int
}

// fulfil reports whether the items meet every requirement exactly, with no unit to spare.
func fulfil(items []commerce.Item, requirements []requirement) bool {
	var m matching
	position := make(map[string]int, len(items))
	for i, item := range items {
		position[item.ID], m.left, m.given = i, append(m.left, item.Quantity), append(m.given, make([]int, len(requirements)))
	}
	for _, r := range requirements {
		var accepted []int
		for _, acceptable := range r.Acceptable {
			if i, bought := position[acceptable.ID]; bought && !slices.Contains(accepted, i) {
				accepted = append(accepted, i)
			}
		}
		m.accepts, m.wanted = append(m.accepts, accepted), append(m.wanted, r.Quantity)
	}
	for r := range m.wanted {
		for m.wanted[r] > 0 {
			if !m.augment(r) {
				return false
			}
		}
	}
	return len(items) > 0 && slices.Max(m.left) == 0
}

// augment gives a requirement more units, if need be by having others take different items.
func (m *matching) augment(start int) bool {
	// The requirement that is to take an item, and the item that a requirement is to give up.
	takenBy, givesUp := slices.Repeat([]int{-1}, len(m.left)), slices.Repeat([]int{-1}, len(m.wanted))
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		for _, item := range m.accepts[queue[0]] {
			if takenBy[item] >= 0 {
				continue
			}
			if takenBy[item] = queue[0]; m.left[item] > 0 {
				m.shift(start, item, takenBy, givesUp)
				return true
			}
			for holder, units := range m.given[item] {
				if units > 0 && holder != start && givesUp[holder] < 0 {
					givesUp[holder], queue = item, append(queue, holder)
				}
			}
		}
	}
	return false
}

func (m *matching) shift(start, spare int, takenBy, givesUp []int) {
	units := min(m.wanted[start], m.left[spare])
	for r := takenBy[spare]; r != start; r = takenBy[givesUp[r]] {
		units = min(units, m.given[givesUp[r]][r])
	}
	m.wanted[start], m.left[spare] = m.wanted[start]-units, m.left[spare]-units
	for item := spare; item >= 0; item = givesUp[takenBy[item]] {
		r := takenBy[item]
		if m.given[item][r] += units; r != start {
			m.given[givesUp[r]][r] -= units
		}
	}
}
