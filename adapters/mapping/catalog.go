package mapping

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/steps"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// catalogOperation is search or lookup.
type catalogOperation struct {
	source.Position
	name     adapters.Operation
	sequence *steps.Sequence
	// result gives a list of the shop's products.
	result  expression.Template
	matched *expression.Scalar
	reader  *productReader
}

// compileCatalog returns nil if the file omits the operation.
func compileCatalog(root source.Node, name adapters.Operation, api *steps.API, scope expression.Scope, reader *productReader) *catalogOperation {
	node := root.Get(string(name))
	if !node.Present() {
		return nil
	}
	if !root.Get("product").Present() {
		node.Fail("%s needs product, at the top level, to read the shop's products with", name)
	}
	operation := &catalogOperation{name: name, reader: reader}
	if name == adapters.OpSearch {
		node.Only("steps", "result", "matched")
		operation.sequence, scope = api.Sequence(node, steps.Searching, withQuery(scope))
	} else {
		node.Only("steps", "result")
		operation.sequence, scope = api.Sequence(node, steps.Browsing, scope.With("ids", types.Array(types.String)))
	}
	result := node.Need("result")
	operation.Position, operation.matched = result.Position, scope.Condition(node.Get("matched"))
	if result.IsList() {
		operation.result = scope.Template(result)
	} else {
		operation.result = scope.List(result)
	}
	return operation
}

func (o *catalogOperation) products(ctx context.Context, variables expression.Variables) ([]commerce.Product, error) {
	result, err := o.result.Value(variables)
	if err != nil {
		return nil, unusable(o.name, commerce.Misconfigured, err)
	}
	list, err := value.List(result)
	if err != nil {
		return nil, unusable(o.name, commerce.Misconfigured, o.Errorf("%w", err))
	}
	products, err := o.reader.readAll(ctx, list)
	if err != nil {
		return nil, unusable(o.name, commerce.Misconfigured, err)
	}
	return products, nil
}

// Search implements [adapters.Searcher].
func (s *Shop) Search(ctx context.Context, query adapters.Query) (adapters.Page, error) {
	if s.search == nil {
		return adapters.Page{}, lacking(adapters.OpSearch)
	}
	result, next, err := s.search.sequence.RunPage(ctx, queryVariables(query), query.Cursor)
	if err != nil {
		unsendable := func(text string) bool { return steps.Unsendable(err, text) }
		if slices.ContainsFunc(query.Filter.Categories, unsendable) {
			// The gateway filters by category itself.
			query.Filter.Categories = nil
			return s.Search(ctx, query)
		}
		if slices.ContainsFunc(query.Words, unsendable) {
			// A shop has no word that it cannot be told.
			return adapters.Page{}, nil
		}
		return adapters.Page{}, err
	}
	page := adapters.Page{Next: next}
	if s.search.matched != nil {
		if page.Matched, err = expression.As(s.search.matched, result.Variables, value.Bool); err != nil {
			return adapters.Page{}, unusable(adapters.OpSearch, commerce.Misconfigured, err)
		}
	}
	if page.Products, err = s.search.products(ctx, result.Variables); err != nil {
		return adapters.Page{}, err
	}
	return page, nil
}

// Products implements [adapters.ProductReader].
func (s *Shop) Products(ctx context.Context, ids []string) ([]commerce.Product, error) {
	if s.lookup == nil {
		return nil, lacking(adapters.OpLookup)
	}
	ids = without(slices.Compact(slices.Sorted(slices.Values(ids))), func(id string) bool {
		return strings.TrimSpace(id) == "" || !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl)
	})
	if len(ids) == 0 {
		return nil, nil
	}
	result, err := s.lookup.sequence.Run(ctx, expression.Variables{"ids": value.ListOfTexts(ids)}, &adapters.MemoryState{})
	if err != nil {
		if rest := without(slices.Clone(ids), func(id string) bool { return steps.Unsendable(err, id) }); len(rest) < len(ids) {
			return s.Products(ctx, rest)
		}
		return nil, err
	}
	products, err := s.lookup.products(ctx, result.Variables)
	// A shop that ignores a filter, or reads "7x" as 7, lists what nobody asked for.
	return without(products, func(product commerce.Product) bool { return !isNamed(product, ids) }), err
}

func isNamed(product commerce.Product, ids []string) bool {
	names := []string{product.ID, product.Handle}
	for _, variant := range product.Variants {
		names = append(names, variant.ID, variant.SKU)
	}
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(ids, name) })
}
