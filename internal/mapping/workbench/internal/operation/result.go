package operation

import (
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

// The keys here are those of a mapping's results, and examples name them: add to
// them, but change none.

var (
	text   = tree.OfText
	money  = tree.OfMoney
	record = tree.OfRecord
)

func ofQuote(q commerce.Quote) tree.Tree {
	return record(
		tree.OfList("items", q.Items, func(item commerce.QuotedItem) tree.Tree {
			return record(text("id", item.ID), text("title", item.Title), tree.OfInt("quantity", item.Quantity), money("unit_price", item.UnitPrice),
				money("subtotal", item.Subtotal), money("discount", item.Discount), text("image_url", item.ImageURL), text("ncm", item.NCM),
				tree.OfBool("digital", item.Digital))
		}),
		tree.OfList("discounts", q.Discounts, func(discount commerce.Discount) tree.Tree {
			return record(text("code", discount.Code), text("title", discount.Title), money("amount", discount.Amount))
		}),
		tree.OfBool("needs_shipping", q.NeedsShipping),
		tree.OfList("shipping_options", q.ShippingOptions, func(option commerce.ShippingOption) tree.Tree {
			return record(text("id", option.ID), text("title", option.Title), text("description", option.Description),
				text("carrier", option.Carrier), money("price", option.Price), tree.OfBool("pickup", option.Pickup))
		}),
		money("shipping", q.Shipping), money("tax", q.Tax), money("included_tax", q.IncludedTax),
		tree.OfList("taxes", q.Taxes, func(tax commerce.ItemTax) tree.Tree {
			return record(text("item", tax.ItemID), text("type", tax.Type), text("authority", tax.Authority), money("amount", tax.Amount), tree.OfBool("on_top", tax.OnTop))
		}),
		tree.OfList("fees", q.Fees, func(fee commerce.Fee) tree.Tree { return record(text("title", fee.Title), money("amount", fee.Amount)) }),
		money("total", q.Total), ofProblems(q.Problems),
	)
}

func ofProblems(problems []commerce.Problem) tree.Tree {
	return tree.OfList("problems", problems, func(p commerce.Problem) tree.Tree {
		return record(text("code", p.Code), text("severity", string(p.Severity)), text("field", string(p.Field)), text("key", p.Key), text("message", p.Message))
	})
}

func ofOrder(order commerce.ShopOrder) tree.Tree {
	return record(
		text("id", order.ID), text("label", order.Label), text("url", order.URL), text("status", string(order.Status)), money("total", order.Total),
		money("refunded", order.Refunded),
		tree.OfList("shipments", order.Shipments, func(s commerce.Shipment) tree.Tree {
			return record(text("tracking_number", s.TrackingNumber), text("tracking_url", s.TrackingURL), text("carrier", s.Carrier))
		}),
		tree.OfTexts("notes", order.Notes), ofInvoice(order.Invoice).Named("nfe"), tree.OfList("returns", order.Returns, ofReturn),
	)
}

func ofInvoice(i commerce.Invoice) tree.Tree {
	return record(text("access_key", i.AccessKey), text("danfe_url", i.DANFEURL), text("xml_url", i.XMLURL), ofTime("issued_at", i.IssuedAt))
}

func ofReturn(r commerce.Return) tree.Tree {
	return record(
		text("id", r.ID), text("status", string(r.Status)), text("reason", r.Reason),
		tree.OfList("items", r.Items, func(item commerce.Item) tree.Tree {
			return record(text("id", item.ID), tree.OfInt("quantity", item.Quantity))
		}),
		text("shipping_code", r.ShippingCode), text("carrier", r.Carrier), ofTime("deadline", r.Deadline),
	)
}

func ofTime(key string, moment time.Time) tree.Tree {
	if moment.IsZero() {
		return text(key, "")
	}
	return text(key, moment.UTC().Format(time.RFC3339))
}

func ofProducts(products []commerce.Product) (tree.Tree, error) {
	for _, product := range products {
		if err := product.Check(); err != nil {
			return tree.Tree{}, commerce.Fail(commerce.Misconfigured, err)
		}
	}
	return tree.OfList("products", products, func(p commerce.Product) tree.Tree {
		return record(text("id", p.ID), text("handle", p.Handle), text("title", p.Title), text("description", p.Description), text("url", p.URL),
			tree.OfTexts("categories", p.Categories), tree.OfTexts("tags", p.Tags), ofImages(p.Images), tree.OfList("variants", p.Variants, ofVariant))
	}), nil
}

func ofVariant(v commerce.Variant) tree.Tree {
	return record(
		text("id", v.ID), text("sku", v.SKU), text("gtin", v.GTIN), text("title", v.Title), text("url", v.URL),
		money("price", v.Price), money("list_price", v.ListPrice), tree.OfBool("available", v.Available),
		tree.OfList("options", v.Options, func(o commerce.Option) tree.Tree { return record(text("name", o.Name), text("label", o.Label)) }),
		ofImages(v.Images),
	)
}

func ofImages(images []commerce.Image) tree.Tree {
	return tree.OfList("images", images, func(image commerce.Image) tree.Tree { return record(text("url", image.URL), text("alt", image.Alt)) })
}

func ofFound(order commerce.ShopOrder) tree.Tree {
	return tree.OfRecord(tree.OfBool("found", true), ofOrder(order).Named("order"))
}

func ofNoOrder() tree.Tree {
	return tree.OfRecord(tree.OfBool("found", false), tree.OfText("order", ""))
}

func ofHandOver(handOver adapters.HandOver) tree.Tree {
	return record(text("url", handOver.URL), tree.OfList("cookies", handOver.Cookies, func(c *http.Cookie) tree.Tree {
		return record(text("name", c.Name), text("value", c.Value), text("domain", c.Domain))
	}))
}

// Kinds has the word that a mapping's rules use for each kind of failure.
var Kinds = []string{
	commerce.UnknownOutcome: "unknown", commerce.Refused: "refuse", commerce.NothingHappened: "unavailable", commerce.Misconfigured: "misconfigured",
}

// OfFailure describes an operation's error.
func OfFailure(err error) tree.Tree {
	failure := commerce.FailureOf(err)
	var wait, cause string
	if failure.RetryAfter > 0 {
		wait = failure.RetryAfter.String()
	}
	if failure.Err != nil {
		cause = failure.Err.Error()
	}
	return record(text("kind", Kinds[failure.Kind]), ofProblems(failure.Problems), text("retry_after", wait), text("cause", cause))
}
