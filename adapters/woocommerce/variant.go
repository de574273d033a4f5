package woocommerce

import (
	"cmp"
	"html"
	"maps"
	"net/url"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// mostVariants bounds a product, whose open attributes multiply.
const mostVariants = 250

type attribute struct {
	Name     string `json:"name"`
	Taxonomy string `json:"taxonomy"`
	Terms    []term `json:"terms"`
}

// variation is all that a product says of one of its own.
type variation struct {
	ID         int64 `json:"id"`
	Attributes []struct {
		Name string `json:"name"`
		// Value is a term's slug, or empty for any of them.
		Value string `json:"value"`
	} `json:"attributes"`
}

func (p product) variations() []variation { return p.Variations[:min(len(p.Variations), mostVariants)] }

func (p product) offer() (commerce.Variant, error) {
	a := p.Prices.amounts()
	v := commerce.Variant{ID: idText(p.ID), SKU: line(p.SKU), Price: a.of(p.Prices.Price), Available: p.InStock}
	if regular := a.of(p.Prices.Regular); regular > v.Price {
		v.ListPrice = regular
	}
	return v, a.err
}

// isForSale is false of what no cart or quote would take.
func isForSale(v commerce.Variant) bool {
	_, named := parseItemID(v.ID)
	return named && v.Price >= 0
}

func (p product) variants(sold map[int64]product, gtin string) (variants []commerce.Variant, err error) {
	if len(p.Variations) == 0 && p.Type != "variable" {
		only, err := p.offer()
		if only.GTIN = gtin; err != nil || !isForSale(only) {
			return nil, err
		}
		return []commerce.Variant{only}, nil
	}
	for _, v := range p.variations() {
		child, ok := sold[v.ID]
		if !ok || len(variants) >= mostVariants {
			continue
		}
		variant, err := child.offer()
		if err != nil {
			return nil, err
		}
		if !isForSale(variant) {
			continue
		}
		variant.URL, variant.Images = child.URL, imagesOf(child.Images)
		for _, form := range p.forms(v) {
			var labels []string
			for _, option := range form.options {
				labels = append(labels, option.Label)
			}
			variant.ID, variant.Options = itemID{v.ID, form.choices}.String(), form.options
			variant.Title = joined(" - ", line(p.Name), joined(", ", labels...))
			variants = append(variants, variant)
		}
	}
	return variants[:min(len(variants), mostVariants)], nil
}

// form is a variation with a value for every attribute.
type form struct {
	options []commerce.Option
	choices url.Values
}

func (p product) forms(v variation) []form {
	forms := []form{{choices: url.Values{}}}
	for _, set := range v.Attributes {
		var a attribute
		if i := slices.IndexFunc(p.Attributes, func(a attribute) bool { return a.Name == set.Name }); i >= 0 {
			a = p.Attributes[i]
		}
		values := a.Terms
		if set.Value != "" {
			values = []term{{Name: set.Value}}
			if i := slices.IndexFunc(a.Terms, func(t term) bool { return t.Slug == set.Value }); i >= 0 {
				values = a.Terms[i : i+1]
			}
		}
		var longer []form
		for _, f := range forms {
			for _, value := range values[:min(len(values), mostVariants-len(longer))] {
				next := form{append(slices.Clip(f.options), commerce.Option{Name: line(set.Name), Label: line(value.Name)}), maps.Clone(f.choices)}
				if set.Value == "" {
					next.choices.Set(cmp.Or(a.Taxonomy, a.Name), html.UnescapeString(value.Slug))
				}
				longer = append(longer, next)
			}
		}
		forms = longer
	}
	return forms
}
