package wire

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// RefuseCard says why a handler does not take a card, or nothing.
func RefuseCard(card commerce.Card, takes *protocol.CardHandler) string {
	switch {
	case card.Brand != "" && takes.Brands != nil && !slices.Contains(takes.Brands, card.Brand):
		return "Esta bandeira não é aceita. Use " + strings.Join(takes.Brands, ", ") + "."
	case card.Installments > takes.Installments:
		return fmt.Sprintf("Este meio de pagamento aceita no máximo %d parcela(s).", takes.Installments)
	}
	return ""
}

// Shown is a discount as agents see it. That of a grant, which is returned too, lacks its
// coupon, whose code the shop's title may hold as well.
func Shown(d commerce.Discount, grants []commerce.Grant) (commerce.Discount, *commerce.Grant) {
	for _, grant := range grants {
		if d.Code != "" && strings.EqualFold(grant.Coupon, d.Code) {
			return commerce.Discount{Title: grant.Title, Amount: d.Amount}, &grant
		}
	}
	d.Title = cmp.Or(d.Title, d.Code, "Desconto")
	return d, nil
}
