package adaptertest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/commerce/br"
)

// oddIDs are text that an agent may send, and that breaks a careless request.
var oddIDs = []string{
	"..", "a/b", `a\b`, "a b", "a,b", "a&b=c", "a?b#c", "%", "*", "0", "-1", "99999999999999999999999",
	`"<'ç>"`, "😀", "a\nb", strings.Repeat("x", 250),
}

func variantIn(products []commerce.Product, id string) (commerce.Product, commerce.Variant, bool) {
	for _, product := range products {
		for _, variant := range product.Variants {
			if variant.ID == id {
				return product, variant, true
			}
		}
	}
	return commerce.Product{}, commerce.Variant{}, false
}

// judgeProducts applies what holds for any list of products.
func (t *trial) judgeProducts(products []commerce.Product) {
	t.Helper()
	for _, product := range products {
		if err := product.Check(); err != nil {
			t.Complain("%v", err)
		}
	}
	for _, id := range slices.Concat(t.Hidden, t.Drafts) {
		if _, _, shown := variantIn(products, id); shown || slices.ContainsFunc(products, func(p commerce.Product) bool { return p.ID == id }) {
			t.Complain("%q is shown, and must be hidden", id)
		}
	}
	if _, variant, _ := variantIn(products, t.SoldOut); variant.Available {
		t.Complain("%q is shown as available, and is sold out", t.SoldOut)
	}
}

// expectOffer holds the catalog to what a checkout then says.
func (t *trial) expectOffer(products []commerce.Product, id string) (commerce.Product, commerce.Variant) {
	t.Helper()
	product, variant, found := variantIn(products, id)
	if !found {
		t.Fatalf("%sno product has the variant %q", t.During, id)
	}
	quote := t.quote(basketOf(id, 1), &adapters.MemoryState{})
	// A storefront may show a price with the tax that a quote adds on top.
	if !variant.Available || (variant.Price != quote.Subtotal() && variant.Price != quote.Subtotal()+quote.Tax && variant.Price != quote.Total) {
		t.Complain("the catalog has %q at %s (available: %t), and a quote at %s", id, variant.Price, variant.Available, quote.Subtotal())
	}
	if id == t.Variant && len(product.Variants) < 2 {
		t.Complain("the product of %q comes without its other variants", id)
	}
	return product, variant
}

// search turns every page.
func (t *trial) search(query adapters.Query) (products []commerce.Product) {
	t.Helper()
	for range t.MaxPages {
		var page adapters.Page
		t.Must("searching", t.call(func(ctx context.Context) (err error) {
			page, err = t.shop.Searcher.Search(ctx, query)
			return err
		}))
		t.judgeProducts(page.Products)
		if products = append(products, page.Products...); page.Next == "" {
			return products
		}
		query.Cursor = page.Next
	}
	t.Fatalf("%sthe pages do not end within MaxPages, %d", t.During, t.MaxPages)
	return nil
}

func checkSearch(t *trial) {
	t.SkipUnless(t.shop.Searcher != nil, "the adapter does not search")
	t.During = "browsing: "
	all := t.search(adapters.Query{})
	for _, id := range t.sellable() {
		t.During = "browsing: "
		product, variant := t.expectOffer(all, id)
		words := strings.FieldsFunc(strings.ToLower(product.Title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		slices.Reverse(words)
		bare := br.Fold(strings.Join(words, " "))
		for _, search := range []struct {
			by    string
			query adapters.Query
		}{
			{"its title's words in reverse", adapters.Query{Words: words}},
			{"those words without accents", adapters.Query{Words: strings.Fields(bare)}},
			{"its exact price", adapters.Query{Filter: commerce.Filter{MinPrice: &variant.Price, MaxPrice: &variant.Price}}},
			{"its category or another", adapters.Query{Filter: commerce.Filter{Categories: orAnother(product.Categories)}}},
		} {
			t.During = fmt.Sprintf("searching by %s: ", search.by)
			if _, _, found := variantIn(t.search(search.query), id); !found {
				t.Complain("%q (%s) is lost", id, product.Title)
			}
		}
	}
	t.During = "searching for what the shop lacks: "
	t.search(adapters.Query{Words: []string{"xyzzyç"}})
}

func orAnother(categories []string) []string {
	if len(categories) == 0 {
		return nil
	}
	return []string{"No Such Category", categories[0]}
}

func (t *trial) lookUp(ids ...string) (products []commerce.Product) {
	t.Helper()
	t.During = fmt.Sprintf("looking up %.40q: ", ids)
	t.Must("Products", t.call(func(ctx context.Context) (err error) {
		products, err = t.shop.ProductReader.Products(ctx, ids)
		return err
	}))
	t.judgeProducts(products)
	return products
}

func checkLookup(t *trial) {
	t.SkipUnless(t.shop.ProductReader != nil, "the adapter looks no products up")
	for _, id := range t.sellable() {
		product, _ := t.expectOffer(t.lookUp(id), id)
		t.expectOffer(t.lookUp(product.ID), id)
		if products := t.lookUp(given(product.ID, id, unknownIDs[0])...); len(products) != 1 {
			t.Complain("%d products come back, want one", len(products))
		}
	}
	for _, id := range given(slices.Concat(t.Hidden, t.Drafts, []string{t.SoldOut})...) {
		t.lookUp(id)
	}
	for _, id := range slices.Concat(unknownIDs, oddIDs) {
		if products := t.lookUp(id); len(products) > 0 {
			t.Complain("the product %q comes back, want none", products[0].ID)
		}
	}
}
