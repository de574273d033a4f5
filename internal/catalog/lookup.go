package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

// Lookup finds what the ids name, each product once.
func (c *Catalog) Lookup(ctx context.Context, ids []string, filter commerce.Filter) (result commerce.LookupResult, err error) {
	var distinct []string
	for _, id := range ids {
		if !slices.Contains(distinct, id) {
			distinct = append(distinct, id)
		}
	}
	named, err := c.named(ctx, distinct)
	if err != nil {
		return result, err
	}
	for _, id := range distinct {
		if len(named[id].Products) == 0 {
			result.Missing = append(result.Missing, id)
		}
		for _, product := range named[id].Products {
			result.Products = addFound(result.Products, product, id, filter)
		}
	}
	return result, nil
}

// addFound adds the variants of a product that an id leads to.
func addFound(found []commerce.FoundProduct, product commerce.Product, id string, filter commerce.Filter) []commerce.FoundProduct {
	all := passing(product, filter)
	exact := slices.ContainsFunc(product.Variants, variantNamed(id))
	for i, variant := range all {
		if (exact && !variantNamed(id)(variant)) || (!exact && i > 0) {
			continue
		}
		at := slices.IndexFunc(found, func(f commerce.FoundProduct) bool { return f.ID == product.ID })
		if at < 0 {
			product.Variants = nil
			at, found = len(found), append(found, commerce.FoundProduct{Product: product, All: all, Inputs: map[string][]commerce.Input{}})
		}
		entry := &found[at]
		if entry.Inputs[variant.ID] == nil {
			entry.Variants = append(entry.Variants, variant)
		}
		entry.Inputs[variant.ID] = append(entry.Inputs[variant.ID], commerce.Input{ID: id, Exact: exact})
	}
	return found
}

func variantNamed(id string) func(commerce.Variant) bool {
	return func(v commerce.Variant) bool { return v.ID == id || v.GTIN == id || strings.EqualFold(v.SKU, id) }
}

// named returns, for each id, the products that it names. It asks the shop once,
// for the ids that the cache lacks.
func (c *Catalog) named(ctx context.Context, ids []string) (map[string]adapters.Page, error) {
	keyOf := func(id string) string { return c.shelf + "id" + id }
	named := make(map[string]adapters.Page, len(ids))
	var unknown []string
	for _, id := range ids {
		var cached bool
		if named[id], cached = c.cache.pages.Get(keyOf(id)); !cached {
			unknown = append(unknown, id)
		}
	}
	if len(unknown) == 0 {
		return named, nil
	}
	fetched, err := ask(ctx, c, adapters.OpLookup, fmt.Sprintf("%sids%q", c.shelf, unknown), func(ctx context.Context) (map[string]adapters.Page, error) {
		products, err := c.shop.ProductReader.Products(ctx, unknown)
		if err != nil {
			return nil, err
		}
		products = c.fit(ctx, products)
		byID, byKey := map[string]adapters.Page{}, map[string]adapters.Page{}
		for _, id := range unknown {
			byID[id] = adapters.Page{Products: namedBy(id, products)}
			byKey[keyOf(id)] = byID[id]
		}
		c.cache.put(byKey, c.lifetime)
		return byID, nil
	})
	maps.Copy(named, fetched)
	return named, err
}

// namedBy goes by an SKU, a barcode or a handle only where the id is nobody's own:
// one product's SKU may be another's id, and that is the one a checkout would sell.
func namedBy(id string, products []commerce.Product) []commerce.Product {
	for _, names := range []func(commerce.Product) bool{
		func(p commerce.Product) bool {
			return slices.ContainsFunc(p.Variants, func(v commerce.Variant) bool { return v.ID == id })
		},
		func(p commerce.Product) bool { return p.ID == id },
		func(p commerce.Product) bool {
			return p.Handle == id || slices.ContainsFunc(p.Variants, variantNamed(id))
		},
	} {
		if found := slices.DeleteFunc(slices.Clone(products), func(p commerce.Product) bool { return !names(p) }); len(found) > 0 {
			return slices.Clone(found) // sized to fit, for the cache
		}
	}
	return nil
}
