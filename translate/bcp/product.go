package bcp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type product struct {
	ID             string           `json:"id"`
	Handle         string           `json:"handle,omitempty"`
	Title          string           `json:"title"`
	Description    description      `json:"description"`
	URL            string           `json:"url,omitempty"`
	Categories     []category       `json:"categories,omitempty"`
	Tags           []string         `json:"tags,omitempty"`
	PriceRange     priceRange       `json:"price_range"`
	ListPriceRange priceRange       `json:"list_price_range,omitzero"`
	Media          []media          `json:"media,omitempty"`
	Options        []productOption  `json:"options,omitempty"`
	Selected       []selectedOption `json:"selected,omitempty"`
	Variants       []variant        `json:"variants"`
}

type variant struct {
	ID           string      `json:"id"`
	SKU          string      `json:"sku,omitempty"`
	Barcodes     []barcode   `json:"barcodes,omitempty"`
	Title        string      `json:"title"`
	Description  description `json:"description"`
	URL          string      `json:"url,omitempty"`
	Price        price       `json:"price"`
	ListPrice    price       `json:"list_price,omitzero"`
	Availability struct {
		Available bool   `json:"available"`
		Status    string `json:"status,omitempty"`
	} `json:"availability"`
	Options []selectedOption `json:"options,omitempty"`
	Media   []media          `json:"media,omitempty"`
	Inputs  []input          `json:"inputs,omitempty"`
}

type (
	description struct {
		Plain string `json:"plain"`
	}
	category struct {
		Value    string `json:"value"`
		Taxonomy string `json:"taxonomy"`
	}
	price struct {
		Amount   commerce.Money `json:"amount"`
		Currency string         `json:"currency"`
	}
	priceRange struct {
		Min price `json:"min"`
		Max price `json:"max"`
	}
	media struct {
		Type string `json:"type"`
		URL  string `json:"url"`
		Alt  string `json:"alt_text,omitempty"`
	}
	barcode struct {
		Type  string `json:"type"`
		Value string `json:"value"`
	}
	productOption struct {
		Name   string        `json:"name"`
		Values []optionValue `json:"values"`
	}
	optionValue struct {
		Label     string `json:"label"`
		Available *bool  `json:"available,omitzero"`
		Exists    *bool  `json:"exists,omitzero"`
	}
	selectedOption struct {
		Name  string `json:"name"`
		Label string `json:"label"`
	}
	input struct {
		ID    string `json:"id"`
		Match string `json:"match"`
	}
)

// productOf writes the product's variants, and the prices and options of all.
func productOf(p commerce.Product, all []commerce.Variant) product {
	written := product{
		ID: p.ID, Handle: p.Handle, Title: p.Title, Description: description{p.Description},
		URL: wire.WebURL(p.URL), Tags: p.Tags, Media: mediaOf(p.Images),
	}
	for _, name := range p.Categories {
		written.Categories = append(written.Categories, category{name, "merchant"})
	}
	var prices, listPrices []commerce.Money
	for _, v := range all {
		prices, listPrices = append(prices, v.Price), append(listPrices, max(v.Price, v.ListPrice))
		for _, option := range v.Options {
			written.addOption(option.Name, optionValue{Label: option.Label})
		}
	}
	written.PriceRange = rangeOf(prices)
	if !slices.Equal(prices, listPrices) {
		written.ListPriceRange = rangeOf(listPrices)
	}
	for _, v := range p.Variants {
		written.Variants = append(written.Variants, variantOf(v, p))
	}
	return written
}

func (p *product) addOption(name string, value optionValue) {
	i := slices.IndexFunc(p.Options, func(option productOption) bool { return option.Name == name })
	if i < 0 {
		i, p.Options = len(p.Options), append(p.Options, productOption{Name: name})
	}
	if !slices.Contains(p.Options[i].Values, value) {
		p.Options[i].Values = append(p.Options[i].Values, value)
	}
}

func variantOf(v commerce.Variant, of commerce.Product) variant {
	written := variant{
		ID: v.ID, SKU: v.SKU, Title: cmp.Or(v.Title, of.Title), URL: wire.WebURL(v.URL),
		Price: price{v.Price, commerce.Currency}, Options: selectedOptions(v.Options), Media: mediaOf(v.Images),
	}
	// The product's description is not repeated, since a model pays for every word.
	var options []string
	for _, option := range v.Options {
		options = append(options, option.Name+": "+option.Label)
	}
	written.Description.Plain = cmp.Or(strings.Join(options, ", "), written.Title)
	if v.GTIN != "" {
		written.Barcodes = []barcode{{"GTIN", v.GTIN}}
	}
	if v.ListPrice > v.Price {
		written.ListPrice = price{v.ListPrice, commerce.Currency}
	}
	// What is available may be in stock or on backorder, and shops do not all say.
	if written.Availability.Available = v.Available; !v.Available {
		written.Availability.Status = "out_of_stock"
	}
	return written
}

func rangeOf(amounts []commerce.Money) priceRange {
	return priceRange{price{slices.Min(amounts), commerce.Currency}, price{slices.Max(amounts), commerce.Currency}}
}

func selectedOptions(options []commerce.Option) (written []selectedOption) {
	for _, option := range options {
		written = append(written, selectedOption(option))
	}
	return written
}

func mediaOf(images []commerce.Image) (written []media) {
	for _, image := range images {
		if address := wire.WebURL(image.URL); address != "" {
			written = append(written, media{"image", address, image.Alt})
		}
	}
	return written
}
