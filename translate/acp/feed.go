package acp

import (
	"cmp"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type feedProduct struct {
	ID          string          `json:"id"`
	Title       string          `json:"title"`
	Description feedDescription `json:"description,omitzero"`
	URL         string          `json:"url,omitempty"`
	Media       []feedMedia     `json:"media,omitempty"`
	Variants    []feedVariant   `json:"variants"`
}

type feedVariant struct {
	ID           string         `json:"id"`
	Title        string         `json:"title"`
	URL          string         `json:"url,omitempty"`
	Barcodes     []feedBarcode  `json:"barcodes,omitempty"`
	Price        feedPrice      `json:"price"`
	ListPrice    feedPrice      `json:"list_price,omitzero"`
	Availability feedStock      `json:"availability"`
	Categories   []feedCategory `json:"categories,omitempty"`
	Options      []feedOption   `json:"variant_options,omitempty"`
	Media        []feedMedia    `json:"media,omitempty"`
	Seller       feedSeller     `json:"seller,omitzero"`
}

type (
	feedDescription struct {
		Plain string `json:"plain"`
	}
	feedMedia struct {
		Type string `json:"type"`
		URL  string `json:"url"`
		Alt  string `json:"alt_text,omitempty"`
	}
	feedBarcode struct {
		Type  string `json:"type"`
		Value string `json:"value"`
	}
	// feedPrice has its currency in capitals, unlike a checkout.
	feedPrice struct {
		Amount   commerce.Money `json:"amount"`
		Currency string         `json:"currency"`
	}
	feedStock struct {
		Available bool   `json:"available"`
		Status    string `json:"status,omitempty"`
	}
	feedCategory struct {
		Value    string `json:"value"`
		Taxonomy string `json:"taxonomy"`
	}
	feedOption struct {
		Name  string `json:"name"`
		Label string `json:"value"`
	}
	// feedSeller has BCP's names for the types of links, unlike a checkout.
	feedSeller struct {
		Name  string `json:"name,omitempty"`
		Links []Link `json:"links,omitempty"`
	}
)

// RenderFeedMetadata writes a feed's metadata.json.
func RenderFeedMetadata(id string, updatedAt time.Time) ([]byte, error) {
	return wire.Marshal(map[string]string{"id": id, "target_country": "BR", "updated_at": wire.Timestamp(updatedAt)})
}

// RenderFeedProduct writes one line of a feed's products.jsonl, without its end. A
// variant's id is the one that a checkout takes.
func (s Seller) RenderFeedProduct(p commerce.Product) ([]byte, error) {
	written := feedProduct{ID: p.ID, Title: p.Title, Description: feedDescription{p.Description}, URL: wire.WebURL(p.URL), Media: feedMediaOf(p.Images)}
	seller := feedSeller{Name: s.Name}
	for _, link := range s.Links {
		if link.URL = wire.WebURL(link.URL); link.URL != "" {
			seller.Links = append(seller.Links, link)
		}
	}
	for _, v := range p.Variants {
		written.Variants = append(written.Variants, feedVariantOf(v, p, seller))
	}
	return wire.Marshal(written)
}

func feedVariantOf(v commerce.Variant, of commerce.Product, seller feedSeller) feedVariant {
	written := feedVariant{
		ID: v.ID, Title: cmp.Or(v.Title, of.Title), URL: cmp.Or(wire.WebURL(v.URL), wire.WebURL(of.URL)),
		Price: feedPrice{v.Price, commerce.Currency}, Media: feedMediaOf(v.Images), Seller: seller,
	}
	if v.GTIN != "" {
		written.Barcodes = []feedBarcode{{"GTIN", v.GTIN}}
	}
	if v.ListPrice > v.Price {
		written.ListPrice = feedPrice{v.ListPrice, commerce.Currency}
	}
	// What is available may be in stock or on backorder, and shops do not all say.
	if written.Availability.Available = v.Available; !v.Available {
		written.Availability.Status = "out_of_stock"
	}
	for _, name := range of.Categories {
		written.Categories = append(written.Categories, feedCategory{name, "merchant"})
	}
	for _, chosen := range v.Options {
		written.Options = append(written.Options, feedOption(chosen))
	}
	return written
}

func feedMediaOf(images []commerce.Image) (written []feedMedia) {
	for _, image := range images {
		if link := wire.WebURL(image.URL); link != "" {
			written = append(written, feedMedia{"image", link, image.Alt})
		}
	}
	return written
}
