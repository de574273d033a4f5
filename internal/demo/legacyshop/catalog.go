package legacyshop

import (
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// These two bounds keep every sum inside an int64.
const (
	// maxUnits is the most that one order takes of a product, whatever its stock.
	maxUnits = 1_000_000_000
	maxPrice = 1_000_000_000
)

// centavos is an amount that the API and the storefront write as "R$ 1.239,90".
type centavos int64

func (c centavos) String() string { return commerce.Money(c).String() }

func (c centavos) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// product is something sellable. The parent of variants is only a name.
type product struct {
	Code    string
	Parent  string
	Name    string
	Price   centavos
	Digital bool
	// Unlimited products keep no count of Stock.
	Unlimited bool
	Stock     int64
	// Size tells a variant from the others.
	Size string
	// AdultsOnly products have no listing, and only the storefront's checkout sells them.
	AdultsOnly bool
}

// Available is how many units an order can take.
func (p product) Available() int64 {
	if p.Unlimited {
		return maxUnits
	}
	return min(p.Stock, maxUnits)
}

type catalog []product

func newCatalog() catalog {
	return catalog{
		{Code: "cafe-500g", Name: "Café Torrado 500g", Price: 3990, Stock: 1_000_000},
		{Code: "camiseta-p", Parent: "camiseta", Name: "Camiseta P", Size: "P", Price: 5990, Stock: 1000},
		{Code: "camiseta-m", Parent: "camiseta", Name: "Camiseta M", Size: "M", Price: 5990, Stock: 1000},
		{Code: "ebook", Name: "E-book de Receitas", Price: 1999, Digital: true, Unlimited: true},
		{Code: "vaso", Name: "Vaso de Cerâmica", Price: 10000, Stock: 1},
		{Code: "esgotado", Name: "Moedor Manual", Price: 5000},
		{Code: "oculto", Name: "Café Reservado", Price: 100, Stock: 10},
		{Code: "rascunho", Name: "Café em Cápsulas", Price: 100, Stock: 10},
		{Code: "vinho", Name: "Vinho Tinto 750ml", Price: 7990, Stock: 1000, AdultsOnly: true},
	}
}

// Sell adds a variant of the coffee that never runs out, unless the shop has its code.
func (s *Shop) Sell(code, name string, price int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.catalog.find(code) == nil {
		s.catalog = append(s.catalog, product{Code: code, Parent: "cafe-500g", Name: name, Price: centavos(price), Unlimited: true})
	}
}

func (c catalog) find(code string) *product {
	i := slices.IndexFunc(c, func(p product) bool { return p.Code == code })
	if i < 0 {
		return nil
	}
	return &c[i]
}

// forSale is find for buyers, to whom a hidden product or a draft does not exist.
func (c catalog) forSale(code string) *product {
	if p := c.find(code); p != nil && (p.OnShow() || p.AdultsOnly) {
		return p
	}
	return nil
}

func (c catalog) takeStock(lines []line)   { c.moveStock(lines, -1) }
func (c catalog) returnStock(lines []line) { c.moveStock(lines, +1) }

func (c catalog) moveStock(lines []line, direction int64) {
	for _, l := range lines {
		if p := c.find(l.Code); !p.Unlimited {
			p.Stock += direction * l.Quantity
		}
	}
}
