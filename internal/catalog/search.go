package catalog

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/commerce/br"
)

const (
	defaultLimit = 10
	highestLimit = 50
	// mostPages bounds what one request costs a shop that cannot search.
	mostPages = 5
)

// Search turns the shop's pages until it has one match more than was asked for,
// which is where the next request starts.
func (c *Catalog) Search(ctx context.Context, search commerce.Search) (result commerce.SearchResult, err error) {
	query := adapters.Query{Words: br.SearchWords(search.Text), Filter: search.Filter}
	encoded, err := json.Marshal(query)
	if err != nil {
		return result, err
	}
	identity := string(encoded)
	at, err := c.unseal(search.Cursor, identity)
	if err != nil || (len(query.Words) == 0 && strings.TrimSpace(search.Text) != "") {
		return result, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	limit := min(cmp.Or(search.Limit, defaultLimit), highestLimit)
	for range mostPages {
		query.Cursor = at.page
		page, err := c.matches(ctx, query, identity)
		if err != nil && len(result.Products) == 0 {
			return result, err
		}
		if err != nil {
			break
		}
		for ; at.shown < len(page.Products); at.shown++ {
			product := page.Products[at.shown]
			switch {
			case slices.ContainsFunc(result.Products, func(earlier commerce.Product) bool { return earlier.ID == product.ID }):
			case len(result.Products) == limit:
				result.Cursor = c.seal(at, identity)
				return result, nil
			default:
				result.Products = append(result.Products, product)
			}
		}
		if page.Next == "" || page.Next == at.page {
			return result, nil
		}
		at = position{page: page.Next}
	}
	result.Cursor, result.CutShort = c.seal(at, identity), len(result.Products) < limit
	return result, nil
}

// matches is one page of the shop's, with only what answers the query.
func (c *Catalog) matches(ctx context.Context, query adapters.Query, identity string) (adapters.Page, error) {
	key := c.shelf + "search" + identity + query.Cursor
	if page, cached := c.cache.pages.Get(key); cached {
		return page, nil
	}
	return ask(ctx, c, adapters.OpSearch, key, func(ctx context.Context) (adapters.Page, error) {
		page, err := c.shop.Searcher.Search(ctx, query)
		if err != nil {
			return adapters.Page{}, err
		}
		page.Products = sift(c.fit(ctx, page.Products), query, page.Matched)
		c.cache.put(map[string]adapters.Page{key: page}, c.lifetime)
		return page, nil
	})
}

// sift keeps the products that pass the filter and have all the words. A variant
// that has them is featured, and a product with them in its title comes first,
// unless the shop has ranked the products itself.
func sift(products []commerce.Product, query adapters.Query, matched bool) (kept []commerce.Product) {
	wanted := termsOf(query.Words...)
	for _, product := range products {
		lacking := wanted.without(shopTermsOf(product.Title))
		if len(lacking) > 0 {
			lacking = lacking.without(shopTermsOf(slices.Concat([]string{product.Description}, product.Categories, product.Tags)...))
		}
		fits := func(v commerce.Variant) bool { return len(lacking.without(variantTerms(v))) == 0 }
		product.Variants = promote(passing(product, query.Filter), fits)
		if len(product.Variants) > 0 && (matched || fits(product.Variants[0])) {
			kept = append(kept, product)
		}
	}
	if matched {
		return kept
	}
	return promote(kept, func(p commerce.Product) bool { return len(wanted.without(shopTermsOf(p.Title))) == 0 })
}

func variantTerms(variant commerce.Variant) terms {
	texts := []string{variant.Title, variant.SKU, variant.GTIN}
	for _, option := range variant.Options {
		texts = append(texts, option.Name, option.Label)
	}
	return shopTermsOf(texts...)
}
