package mapping

import (
	"context"
	"slices"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/steps"
)

var itemFields = []expression.Field[commerce.QuotedItem]{
	expression.TextField("id", func(i *commerce.QuotedItem) *string { return &i.ID }).Required(),
	expression.TextField("title", func(i *commerce.QuotedItem) *string { return &i.Title }).Required(),
	expression.TextField("image_url", func(i *commerce.QuotedItem) *string { return &i.ImageURL }),
	expression.IntegerField("quantity", func(i *commerce.QuotedItem) *int { return &i.Quantity }).Required(),
	expression.MoneyField("unit_price", func(i *commerce.QuotedItem) *commerce.Money { return &i.UnitPrice }).Required(),
	expression.MoneyField("subtotal", func(i *commerce.QuotedItem) *commerce.Money { return &i.Subtotal }).Required(),
	expression.MoneyField("discount", func(i *commerce.QuotedItem) *commerce.Money { return &i.Discount }),
	expression.TextField("ncm", func(i *commerce.QuotedItem) *string { return &i.NCM }),
	expression.BoolField("digital", func(i *commerce.QuotedItem) *bool { return &i.Digital }),
}

var discountFields = []expression.Field[commerce.Discount]{
	expression.TextField("code", func(d *commerce.Discount) *string { return &d.Code }),
	expression.TextField("title", func(d *commerce.Discount) *string { return &d.Title }).Required(),
	expression.MoneyField("amount", func(d *commerce.Discount) *commerce.Money { return &d.Amount }).Required(),
}

var optionFields = []expression.Field[commerce.ShippingOption]{
	expression.TextField("id", func(o *commerce.ShippingOption) *string { return &o.ID }).Required(),
	expression.TextField("title", func(o *commerce.ShippingOption) *string { return &o.Title }).Required(),
	expression.TextField("description", func(o *commerce.ShippingOption) *string { return &o.Description }),
	expression.TextField("carrier", func(o *commerce.ShippingOption) *string { return &o.Carrier }),
	expression.MoneyField("price", func(o *commerce.ShippingOption) *commerce.Money { return &o.Price }).Required(),
	expression.BoolField("pickup", func(o *commerce.ShippingOption) *bool { return &o.Pickup }),
}

var taxFields = []expression.Field[commerce.ItemTax]{
	expression.TextField("item", func(t *commerce.ItemTax) *string { return &t.ItemID }).Required(),
	expression.TextField("type", func(t *commerce.ItemTax) *string { return &t.Type }).Required(),
	expression.ChoiceField("authority", []string{"federal", "state", "municipal"}, func(t *commerce.ItemTax) *string { return &t.Authority }),
	expression.MoneyField("amount", func(t *commerce.ItemTax) *commerce.Money { return &t.Amount }).Required(),
	expression.BoolField("on_top", func(t *commerce.ItemTax) *bool { return &t.OnTop }),
}

var feeFields = []expression.Field[commerce.Fee]{
	expression.TextField("title", func(f *commerce.Fee) *string { return &f.Title }).Required(),
	expression.MoneyField("amount", func(f *commerce.Fee) *commerce.Money { return &f.Amount }).Required(),
}

var quoteFields = []expression.Field[commerce.Quote]{
	expression.ListField("items", itemFields, func(q *commerce.Quote) *[]commerce.QuotedItem { return &q.Items }).Required(),
	expression.ListField("discounts", discountFields, func(q *commerce.Quote) *[]commerce.Discount { return &q.Discounts }),
	expression.BoolField("needs_shipping", func(q *commerce.Quote) *bool { return &q.NeedsShipping }),
	expression.ListField("shipping_options", optionFields, func(q *commerce.Quote) *[]commerce.ShippingOption { return &q.ShippingOptions }),
	expression.MoneyField("shipping", func(q *commerce.Quote) *commerce.Money { return &q.Shipping }),
	expression.MoneyField("tax", func(q *commerce.Quote) *commerce.Money { return &q.Tax }),
	expression.MoneyField("included_tax", func(q *commerce.Quote) *commerce.Money { return &q.IncludedTax }),
	expression.ListField("taxes", taxFields, func(q *commerce.Quote) *[]commerce.ItemTax { return &q.Taxes }),
	expression.ListField("fees", feeFields, func(q *commerce.Quote) *[]commerce.Fee { return &q.Fees }),
	expression.MoneyField("total", func(q *commerce.Quote) *commerce.Money { return &q.Total }).Required(),
	expression.ListField("problems", steps.ProblemFields, func(q *commerce.Quote) *[]commerce.Problem { return &q.Problems }),
}

type quoteOperation struct {
	source.Position
	sequence *steps.Sequence
	result   expression.Record[commerce.Quote]
	// statesShipping is false if the chosen option's price stands for it.
	statesShipping bool
}

func compileQuote(node source.Node, api *steps.API, scope expression.Scope, traits adapters.Traits) *quoteOperation {
	node.Only("steps", "result")
	sequence, scope := api.Sequence(node, steps.Quoting, scope)
	result := node.Need("result")
	operation := &quoteOperation{
		Position:       result.Position,
		sequence:       sequence,
		result:         expression.NewRecord(scope, result, quoteFields),
		statesShipping: result.Get("shipping").Present(),
	}
	if !traits.NoShipping && !result.Get("shipping_options").Present() {
		result.Fail("result lacks the key shipping_options; a shop that ships nothing says shipping: false at the top of the file")
	}
	return operation
}

// Quote implements [adapters.Shop].
func (s *Shop) Quote(ctx context.Context, basket commerce.Basket, state adapters.State) (commerce.Quote, error) {
	result, err := s.quote.sequence.Run(ctx, basketVariables(basket), state)
	if err != nil {
		return commerce.Quote{}, err
	}
	quote := commerce.Quote{NeedsShipping: !s.traits.NoShipping}
	if err := s.quote.result.Fill(result.Variables, &quote); err != nil {
		return commerce.Quote{}, unusable("quote", commerce.Misconfigured, err)
	}
	quote.Problems = slices.Concat(result.Problems, quote.Problems)
	if chosen, ok := quote.Option(basket.ShippingOption); ok && !s.quote.statesShipping {
		quote.Shipping = chosen.Price
	}
	if err := quote.Check(basket); err != nil {
		return commerce.Quote{}, commerce.Fail(commerce.Misconfigured, s.quote.Errorf("quote, result: %w", err))
	}
	return quote, nil
}
