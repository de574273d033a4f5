package legacyshop

import (
	"math"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce/br"
)

const (
	tenPercentCoupon   = "DEZ"
	undeliverableState = "AC"
)

// basket is what quotes and orders have in common.
type basket struct {
	Items    []item   `json:"itens"`
	Coupons  []string `json:"cupons"`
	Shipping string   `json:"frete"`
}

type item struct {
	Code string `json:"codigo"`
	// Quantity is a float so that a number too large for an integer is refused
	// for lack of stock, like any other large one.
	Quantity float64 `json:"qtd"`
}

type quote struct {
	OK              bool             `json:"ok"`
	Lines           []line           `json:"itens"`
	Refused         []refusedItem    `json:"recusados"`
	Coupons         []coupon         `json:"cupons"`
	NeedsShipping   bool             `json:"precisa_frete"`
	AdultsOnly      bool             `json:"maioridade,omitempty"`
	ShippingOptions []shippingOption `json:"fretes"`
	Shipping        centavos         `json:"valor_frete"`
	Total           centavos         `json:"total"`

	shippingChosen bool
}

type line struct {
	Code     string   `json:"codigo"`
	Name     string   `json:"nome"`
	Quantity int64    `json:"qtd"`
	Price    centavos `json:"preco"`
	Subtotal centavos `json:"subtotal"`
	Digital  bool     `json:"digital"`
}

type refusedItem struct {
	Code      string    `json:"codigo"`
	Reason    errorCode `json:"motivo"`
	Available int64     `json:"disponivel"`
}

type coupon struct {
	Code     string   `json:"codigo"`
	Accepted bool     `json:"aceito"`
	Discount centavos `json:"desconto"`
}

type shippingOption struct {
	Code     string   `json:"codigo"`
	Name     string   `json:"nome"`
	Estimate string   `json:"prazo"`
	Price    centavos `json:"valor"`
}

var shippingOptions = []shippingOption{
	{Code: "pac", Name: "PAC", Estimate: "7 dias úteis", Price: 1500},
	{Code: "sedex", Name: "SEDEX", Estimate: "2 dias úteis", Price: 3000},
}

// price quotes the basket for delivery to the address, which may be empty.
func (c catalog) price(b basket, to Address) (quote, *refusal) {
	items, refused := mergeItems(b.Items)
	if refused != nil {
		return quote{}, refused
	}
	// Empty lists are [] on the wire, never null.
	q := quote{OK: true, Lines: []line{}, Refused: []refusedItem{}, Coupons: []coupon{}, ShippingOptions: []shippingOption{}}
	for _, wanted := range items {
		q.addItem(wanted, c.forSale(wanted.Code))
	}
	q.applyCoupons(b.Coupons)
	if q.NeedsShipping && deliverable(to) {
		q.offerShipping(b.Shipping)
	}
	return q, nil
}

// mergeItems adds up the lines of one product, which share its stock.
func mergeItems(items []item) ([]item, *refusal) {
	var merged []item
	position := make(map[string]int)
	for _, it := range items {
		if it.Quantity < 1 || it.Quantity != math.Trunc(it.Quantity) {
			return nil, refuseItem(errQuantity, it.Code)
		}
		if i, seen := position[it.Code]; seen {
			merged[i].Quantity += it.Quantity
			continue
		}
		position[it.Code] = len(merged)
		merged = append(merged, it)
	}
	return merged, nil
}

// addItem sells all the units that were asked for, or none.
func (q *quote) addItem(wanted item, p *product) {
	switch {
	case p == nil:
		q.Refused = append(q.Refused, refusedItem{Code: wanted.Code, Reason: errNoSuchProduct})
	case wanted.Quantity > float64(p.Available()):
		q.Refused = append(q.Refused, refusedItem{Code: p.Code, Reason: errOutOfStock, Available: p.Available()})
	default:
		units := int64(wanted.Quantity)
		subtotal := p.Price * centavos(units)
		q.Lines = append(q.Lines, line{
			Code: p.Code, Name: p.Name, Quantity: units, Price: p.Price, Subtotal: subtotal, Digital: p.Digital,
		})
		q.Total += subtotal
		q.NeedsShipping = q.NeedsShipping || !p.Digital
		q.AdultsOnly = q.AdultsOnly || p.AdultsOnly
	}
}

// applyCoupons runs while the total is that of the items alone.
func (q *quote) applyCoupons(codes []string) {
	used := false
	for _, code := range codes {
		answer := coupon{Code: code}
		if !used && strings.EqualFold(strings.TrimSpace(code), tenPercentCoupon) {
			used, answer.Accepted = true, true
			answer.Discount = (q.Total + 5) / 10 // Half a centavo rounds up.
			q.Total -= answer.Discount
		}
		q.Coupons = append(q.Coupons, answer)
	}
}

func (q *quote) offerShipping(chosen string) {
	q.ShippingOptions = shippingOptions
	for _, option := range shippingOptions {
		if option.Code == chosen {
			q.shippingChosen, q.Shipping = true, option.Price
			q.Total += option.Price
		}
	}
}

// deliverable needs a state or a CEP, and neither may point to Acre.
func deliverable(to Address) bool {
	named, err := br.ParseState(to.State)
	ofCEP, located := br.StateOfCEP(to.PostalCode)
	return (err == nil || located) && named != undeliverableState && ofCEP != undeliverableState
}
