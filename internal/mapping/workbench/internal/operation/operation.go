// Package operation runs one operation of any adapter, as the gateway would, on
// input written in a mapping's words, and gives the outcome in those words.
package operation

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

// Quote names the one operation that every adapter has.
const Quote adapters.Operation = "quote"

// Checkout is all that operations take, and pass on to each other.
type Checkout struct {
	adapters.Purchase
	Quoted       bool
	Refund       commerce.Refund
	Note         adapters.Note
	Card         adapters.CardCharge
	Query        adapters.Query
	IDs          []string
	Notification adapters.Notification
	// HandOverState is what the last hand-over left, which no quote may see.
	HandOverState []byte
}

// Operation is one thing that an adapter may be able to do.
type Operation struct {
	Name adapters.Operation
	// Effect says that it changes the shop.
	Effect bool
	able   func(adapters.Abilities) bool
	run    func(context.Context, adapters.Abilities, *Checkout) (tree.Tree, error)
}

var all = []Operation{
	{Quote, false, func(adapters.Abilities) bool { return true }, quote},
	{adapters.OpPlace, true, func(a adapters.Abilities) bool { return a.Placer != nil }, place},
	{adapters.OpFind, false, func(a adapters.Abilities) bool { return a.Finder != nil }, find},
	{adapters.OpMarkPaid, true, func(a adapters.Abilities) bool { return a.PaymentMarker != nil }, markPaid},
	{adapters.OpCancel, true, func(a adapters.Abilities) bool { return a.Canceler != nil }, cancel},
	{adapters.OpOrder, false, func(a adapters.Abilities) bool { return a.OrderReader != nil }, order},
	{adapters.OpRecordRefund, true, func(a adapters.Abilities) bool { return a.RefundRecorder != nil }, recordRefund},
	{adapters.OpAddNote, true, func(a adapters.Abilities) bool { return a.NoteAdder != nil }, addNote},
	{adapters.OpIssuePix, true, func(a adapters.Abilities) bool { return a.PixIssuer != nil }, issuePix},
	{adapters.OpChargeCard, true, func(a adapters.Abilities) bool { return a.CardCharger != nil }, chargeCard},
	{adapters.OpSearch, false, func(a adapters.Abilities) bool { return a.Searcher != nil }, search},
	{adapters.OpLookup, false, func(a adapters.Abilities) bool { return a.ProductReader != nil }, lookup},
	{adapters.OpHandOver, false, func(a adapters.Abilities) bool { return a.CartOpener != nil }, handOver},
	{adapters.OpFindHandOver, false, func(a adapters.Abilities) bool { return a.HandOverFinder != nil }, findHandedOver},
	{adapters.OpNotify, false, func(a adapters.Abilities) bool { return a.Notifier != nil }, webhook},
}

// Names lists the operations.
func Names() (names []string) {
	for _, operation := range all {
		names = append(names, string(operation.Name))
	}
	return names
}

// Named finds an operation.
func Named(name string) (Operation, bool) {
	i := slices.Index(Names(), name)
	if i < 0 {
		return Operation{}, false
	}
	return all[i], true
}

// Check reports why the gateway would never make this call.
func (o Operation) Check(shop adapters.Abilities, c *Checkout) error {
	is := func(names ...adapters.Operation) bool { return slices.Contains(names, o.Name) }
	var lacks string
	switch {
	case !o.able(shop):
		return fmt.Errorf("the adapter has no %s", o.Name)
	case is(Quote, adapters.OpPlace, adapters.OpHandOver) && len(c.Basket.Items) == 0:
		lacks = "items"
	case is(adapters.OpMarkPaid, adapters.OpCancel, adapters.OpOrder, adapters.OpRecordRefund, adapters.OpAddNote, adapters.OpIssuePix, adapters.OpChargeCard) && c.OrderID == "":
		lacks = "an order_id"
	case is(adapters.OpMarkPaid) && c.Payment == nil:
		lacks = "a payment"
	case is(adapters.OpPlace) && !shop.HoldsOrders() && c.Payment == nil:
		lacks = "a payment, since an adapter without mark_paid and cancel places an order once it is paid"
	case is(adapters.OpRecordRefund) && c.Refund.ID == "":
		lacks = "a refund"
	case is(adapters.OpAddNote) && c.Note.ID == "":
		lacks = "a note"
	case is(adapters.OpChargeCard) && c.Card.Token == "":
		lacks = "a card"
	case is(adapters.OpFindHandOver) && c.Reference == "":
		lacks = "a reference"
	case is(adapters.OpLookup) && len(c.IDs) == 0:
		lacks = "ids"
	default:
		return nil
	}
	return fmt.Errorf("%s needs %s", o.Name, lacks)
}

// Run makes a call that has passed Check, and keeps in the checkout what later
// calls need. An operation with nothing to tell has an empty result.
func (o Operation) Run(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	return o.run(ctx, shop, c)
}

func quote(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	quote, err := shop.Quote(ctx, c.Basket, c.State)
	if err != nil {
		return tree.Tree{}, err
	}
	if err := quote.Check(c.Basket); err != nil {
		return tree.Tree{}, commerce.Fail(commerce.Misconfigured, err)
	}
	c.Quote, c.Quoted = quote, true
	return ofQuote(quote), nil
}

func place(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	placed, err := shop.Placer.Place(ctx, c.Purchase)
	if err == nil && placed.ID == "" {
		err = errors.New("the adapter returned an order with no id")
	}
	if err == nil {
		c.OrderID = placed.ID
	}
	return ofOrder(placed), err
}

func find(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	order, found, err := shop.Finder.Find(ctx, c.Purchase)
	if err != nil || !found {
		return ofNoOrder(), err
	}
	c.OrderID = order.ID
	return ofFound(order), nil
}

func markPaid(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	return tree.OfRecord(), shop.PaymentMarker.MarkPaid(ctx, c.Purchase)
}

func cancel(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	return tree.OfRecord(), shop.Canceler.Cancel(ctx, c.Purchase)
}

func order(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	read, err := shop.OrderReader.Order(ctx, c.Purchase)
	return ofOrder(read), err
}

func recordRefund(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	return tree.OfRecord(), shop.RefundRecorder.RecordRefund(ctx, c.Purchase, c.Refund)
}

func addNote(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	return tree.OfRecord(), shop.NoteAdder.AddNote(ctx, c.Purchase, c.Note)
}

func search(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	page, err := shop.Searcher.Search(ctx, c.Query)
	if err != nil {
		return tree.Tree{}, err
	}
	c.Query.Cursor = page.Next
	products, err := ofProducts(page.Products)
	return tree.OfRecord(products, tree.OfBool("more", page.Next != ""), tree.OfBool("matched", page.Matched)), err
}

func lookup(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	found, err := shop.ProductReader.Products(ctx, c.IDs)
	if err != nil {
		return tree.Tree{}, err
	}
	products, err := ofProducts(found)
	return tree.OfRecord(products), err
}

func webhook(_ context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	ids, err := shop.Notifier.ChangedOrders(c.Notification)
	if err != nil {
		return tree.Tree{}, commerce.Fail(commerce.Refused, err)
	}
	return tree.OfRecord(tree.OfTexts("orders", ids)), nil
}
