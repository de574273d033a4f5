package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/commerce/br"
)

// mostKeywords bounds the searches that one wish costs a shop.
const mostKeywords = 4

// fillers say that something is wanted, and nothing of what.
var fillers = strings.Fields(`a as o os um uma uns umas de do da dos das e ou em no na com sem para pra por que eu me meu minha
	quero queria gostaria preciso comprar compre favor algum alguma an the of and or for with to i my want would like need buy please some`)

// Suggestion is an item that fits a wish.
type Suggestion struct {
	ID, Title string
	Price     commerce.Money
	Available bool
	fit       int
}

// Suggest ranks, by a buyer's own words, the items that some ids name or, with none, those
// that the words find.
func (c *Catalog) Suggest(ctx context.Context, wish string, ids []string) (suggestions []Suggestion, err error) {
	keywords := slices.DeleteFunc(br.SearchWords(wish), func(word string) bool { return slices.Contains(fillers, br.Fold(word)) })
	var products []commerce.Product
	switch {
	case len(ids) > 0 && c.shop.ProductReader != nil:
		products, err = c.allNamed(ctx, ids)
	case len(ids) > 0:
		return Unchecked(ids), nil
	case c.shop.Searcher != nil:
		products, err = c.searchLoosely(ctx, keywords)
	}
	wanted := termsOf(keywords...)
	for _, product := range products {
		for _, variant := range product.Variants {
			if slices.ContainsFunc(suggestions, func(earlier Suggestion) bool { return earlier.ID == variant.ID }) {
				continue
			}
			unnamed := wanted.without(slices.Concat(shopTermsOf(product.Title), variantTerms(variant)))
			unmentioned := unnamed.without(shopTermsOf(slices.Concat([]string{product.Description}, product.Categories, product.Tags)...))
			suggestions = append(suggestions, Suggestion{
				ID: variant.ID, Title: cmp.Or(variant.Title, product.Title), Price: variant.Price, Available: variant.Available, fit: -len(unnamed) - len(unmentioned),
			})
		}
	}
	slices.SortStableFunc(suggestions, func(a, b Suggestion) int { return b.fit - a.fit })
	return suggestions, err
}

// Unchecked takes ids for those of items, where no catalog can tell. A quote will.
func Unchecked(ids []string) (suggestions []Suggestion) {
	for _, id := range ids {
		suggestions = append(suggestions, Suggestion{ID: id, Title: id, Available: true})
	}
	return suggestions
}

// allNamed has every variant of a product that is named as a whole.
func (c *Catalog) allNamed(ctx context.Context, ids []string) (products []commerce.Product, _ error) {
	result, err := c.Lookup(ctx, ids, commerce.Filter{})
	for _, found := range result.Products {
		for _, inputs := range found.Inputs {
			if slices.ContainsFunc(inputs, func(input commerce.Input) bool { return !input.Exact }) {
				found.Variants = found.All
			}
		}
		products = append(products, found.Product)
	}
	return products, err
}

// searchLoosely asks for all the words and, if nothing has them, for each of the first few.
func (c *Catalog) searchLoosely(ctx context.Context, keywords []string) ([]commerce.Product, error) {
	if len(keywords) == 0 {
		return nil, nil
	}
	all, err := c.Search(ctx, commerce.Search{Text: strings.Join(keywords, " ")})
	if err != nil || len(all.Products) > 0 || len(keywords) == 1 {
		return all.Products, err
	}
	keywords = slices.DeleteFunc(slices.Clone(keywords), func(word string) bool { return len(word) < 3 })
	for _, word := range keywords[:min(len(keywords), mostKeywords)] {
		some, err := c.Search(ctx, commerce.Search{Text: word})
		if err != nil {
			return nil, err
		}
		all.Products = append(all.Products, some.Products...)
	}
	return all.Products, nil
}
