package wire

import (
	"fmt"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Indexed is the JSONPath of an entry of a list, or of the list for -1.
func Indexed(path string, index int) string {
	if index < 0 {
		return path
	}
	return fmt.Sprintf("%s[%d]", path, index)
}

// LineAtFault is the item's first line that fell short, or else its first.
func LineAtFault(itemID string, lines []commerce.PricedLine) int {
	short := slices.IndexFunc(lines, func(l commerce.PricedLine) bool { return l.ItemID == itemID && l.Priced.Quantity < l.Quantity })
	if short >= 0 {
		return short
	}
	return slices.IndexFunc(lines, func(l commerce.PricedLine) bool { return l.ItemID == itemID })
}

// CouponAtFault is the code's first place, or for a repeated code its last.
func CouponAtFault(problem commerce.Problem, codes []string) int {
	found := -1
	for i, code := range codes {
		if strings.EqualFold(code, problem.Key) && (found < 0 || problem.Code == commerce.CodeCouponRepeated) {
			found = i
		}
	}
	return found
}
