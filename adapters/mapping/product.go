package mapping

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync/atomic"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

var imageFields = []expression.Field[commerce.Image]{
	expression.TextField("url", func(i *commerce.Image) *string { return &i.URL }),
	expression.TextField("alt", func(i *commerce.Image) *string { return &i.Alt }),
}

var choiceFields = []expression.Field[commerce.Option]{
	expression.TextField("name", func(o *commerce.Option) *string { return &o.Name }).Required(),
	expression.TextField("label", func(o *commerce.Option) *string { return &o.Label }),
}

var variantFields = []expression.Field[commerce.Variant]{
	expression.TextField("id", func(v *commerce.Variant) *string { return &v.ID }).Required(),
	expression.TextField("sku", func(v *commerce.Variant) *string { return &v.SKU }),
	expression.TextField("gtin", func(v *commerce.Variant) *string { return &v.GTIN }),
	expression.TextField("title", func(v *commerce.Variant) *string { return &v.Title }),
	expression.TextField("url", func(v *commerce.Variant) *string { return &v.URL }),
	expression.MoneyField("price", func(v *commerce.Variant) *commerce.Money { return &v.Price }).Required(),
	expression.OptionalMoneyField("list_price", func(v *commerce.Variant) *commerce.Money { return &v.ListPrice }),
	expression.BoolField("available", func(v *commerce.Variant) *bool { return &v.Available }).Required(),
	expression.ListField("options", choiceFields, func(v *commerce.Variant) *[]commerce.Option { return &v.Options }),
	expression.ListField("images", imageFields, func(v *commerce.Variant) *[]commerce.Image { return &v.Images }),
}

var productFields = []expression.Field[commerce.Product]{
	expression.TextField("id", func(p *commerce.Product) *string { return &p.ID }).Required(),
	expression.TextField("handle", func(p *commerce.Product) *string { return &p.Handle }),
	expression.TextField("title", func(p *commerce.Product) *string { return &p.Title }).Required(),
	expression.TextField("description", func(p *commerce.Product) *string { return &p.Description }),
	expression.TextField("url", func(p *commerce.Product) *string { return &p.URL }),
	expression.TextsField("categories", func(p *commerce.Product) *[]string { return &p.Categories }),
	expression.TextsField("tags", func(p *commerce.Product) *[]string { return &p.Tags }),
	expression.ListField("images", imageFields, func(p *commerce.Product) *[]commerce.Image { return &p.Images }),
	expression.ListField("variants", variantFields, func(p *commerce.Product) *[]commerce.Variant { return &p.Variants }).Required(),
}

// productReader is the file's product: how to read any product of the shop.
// Search and lookup have no other way to one, so neither can show what is hidden.
type productReader struct {
	source.Position
	visible  *expression.Scalar
	record   expression.Record[commerce.Product]
	settings expression.Variables
	logger   *slog.Logger
	// proven is set once a product has been read.
	proven atomic.Bool
}

func compileProduct(node source.Node, scope expression.Scope, settings expression.Variables, logger *slog.Logger) *productReader {
	scope = scope.With("product", types.Any)
	reader := &productReader{Position: node.Position, record: expression.NewRecord(scope, node, productFields, "visible"), settings: settings, logger: logger}
	if reader.visible = scope.Condition(node.Get("visible")); node.Present() && reader.visible == nil {
		node.Fail("product lacks the key visible, which keeps drafts and hidden products from agents; write visible: true if the API lists none")
	}
	return reader
}

// readAll leaves out the products that are hidden, repeated or malformed. If all
// are malformed the fault is the mapping's, unless it is one and others were read before.
func (r *productReader) readAll(ctx context.Context, list []any) (products []commerce.Product, _ error) {
	var faults []error
	seen := map[string]bool{}
	for _, entry := range list {
		product, shown, err := r.read(entry)
		if err != nil {
			faults = append(faults, err)
		} else if shown && !seen[product.ID] {
			seen[product.ID] = true
			products = append(products, product)
		}
	}
	if len(products) > 0 {
		r.proven.Store(true)
	} else if len(faults) > 1 || (len(faults) == 1 && !r.proven.Load()) {
		return nil, faults[0]
	}
	if len(faults) > 0 {
		r.logger.WarnContext(ctx, "products that cannot be read are left out", "count", len(faults), "first", faults[0])
	}
	return products, nil
}

func (r *productReader) read(entry any) (product commerce.Product, shown bool, err error) {
	if entry == nil {
		return product, false, nil
	}
	variables := r.settings.With("product", entry)
	if shown, err = expression.As(r.visible, variables, value.Bool); !shown {
		return product, false, err
	}
	if err := r.record.Fill(variables, &product); err != nil {
		return product, false, r.Errorf("product %.60q: %w", cmp.Or(product.ID, "?"), err)
	}
	if len(product.Variants) == 0 {
		return product, false, nil
	}
	tidy(&product)
	if err := product.Check(); err != nil {
		return product, false, r.Errorf("%w", err)
	}
	return product, true, nil
}

// tidy drops what shops send as a blank, or as a copy of the price.
func tidy(product *commerce.Product) {
	lacksURL := func(image commerce.Image) bool { return image.URL == "" }
	product.Images = without(product.Images, lacksURL)
	for i := range product.Variants {
		variant := &product.Variants[i]
		variant.Images = without(variant.Images, lacksURL)
		variant.Options = without(variant.Options, func(option commerce.Option) bool { return option.Label == "" })
		if variant.ListPrice <= variant.Price {
			variant.ListPrice = 0
		}
	}
}

// without is nil if nothing is left.
func without[T any](list []T, unwanted func(T) bool) []T {
	return append([]T(nil), slices.DeleteFunc(list, unwanted)...)
}
