package mapping

import (
	"context"
	"fmt"
	"slices"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/steps"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// orderOperation is place, find, find_handed_over, mark_paid, cancel, record_refund, add_note or order.
type orderOperation struct {
	name adapters.Operation
	// sequence is nil if the file omits the operation.
	sequence *steps.Sequence
	// result points at the shop's order, or for the two that find at a list of them.
	result *expression.Scalar
	reader *orderReader
}

type orderCompiler struct {
	root   source.Node
	api    *steps.API
	scope  expression.Scope
	reader *orderReader
}

func (c *orderCompiler) compile(name adapters.Operation) *orderOperation {
	operation := &orderOperation{name: name, reader: c.reader}
	node := c.root.Get(string(name))
	if !node.Present() {
		return operation
	}
	follows := name == adapters.OpFindHandOver || name == adapters.OpOrder || name == adapters.OpAddNote
	if !c.root.Get("place").Present() && (!follows || !c.root.Get("find_handed_over").Present()) {
		node.Fail("%s is of no use without place", name)
	}
	if !c.root.Get("shop_order").Present() {
		node.Fail("%s needs shop_order, at the top level, to read the shop's orders with", name)
	}
	if name == adapters.OpMarkPaid && !c.root.Get("cancel").Present() {
		node.Fail("mark_paid is never called without cancel, since the order is then placed once it is paid; add cancel, or move these steps to the end of place")
	}
	scope, purpose := c.scope, steps.Changing
	finds := name == adapters.OpFind || name == adapters.OpFindHandOver
	if name != adapters.OpPlace && !finds {
		scope = scope.With("order_id", types.String)
	}
	if finds || name == adapters.OpOrder {
		purpose = steps.Reading
	}
	if name == adapters.OpRecordRefund {
		scope = scope.WithMoney("refund", typeOf(refundObject(commerce.Refund{})))
	}
	if name == adapters.OpAddNote {
		scope = scope.With("note", typeOf(noteObject(adapters.Note{})))
	}
	if purpose == steps.Changing && name != adapters.OpPlace {
		node.Only("steps")
		operation.sequence, _ = c.api.Sequence(node, purpose, scope)
		return operation
	}
	node.Only("steps", "result")
	operation.sequence, scope = c.api.Sequence(node, purpose, scope)
	if finds {
		operation.result = scope.List(node.Need("result"))
	} else {
		operation.result = scope.Expression(node.Need("result"))
	}
	return operation
}

func (o *orderOperation) run(ctx context.Context, variables expression.Variables, state adapters.State) (expression.Variables, error) {
	if o.sequence == nil {
		return nil, lacking(o.name)
	}
	result, err := o.sequence.Run(ctx, variables, state)
	return result.Variables, err
}

// runForOrder fails with the given kind if the steps succeed but their result
// is no order.
func (o *orderOperation) runForOrder(ctx context.Context, purchase adapters.Purchase, kind commerce.FailureKind) (commerce.ShopOrder, error) {
	variables, err := o.run(ctx, purchaseVariables(purchase), purchase.State)
	if err != nil {
		return commerce.ShopOrder{}, err
	}
	order, err := expression.As(o.result, variables, func(v any) (any, error) {
		if v == nil {
			return nil, value.Expected("an order", v)
		}
		return v, nil
	})
	if err != nil {
		return commerce.ShopOrder{}, unusable(o.name, kind, err)
	}
	read, err := o.reader.read(order, variables)
	if err != nil {
		return commerce.ShopOrder{}, unusable(o.name, kind, err)
	}
	return read.ShopOrder, nil
}

// Place implements [adapters.Placer].
func (s *Shop) Place(ctx context.Context, purchase adapters.Purchase) (commerce.ShopOrder, error) {
	return s.place.runForOrder(ctx, purchase, commerce.UnknownOutcome)
}

// Order implements [adapters.OrderReader].
func (s *Shop) Order(ctx context.Context, purchase adapters.Purchase) (commerce.ShopOrder, error) {
	order, err := s.order.runForOrder(ctx, purchase, commerce.Misconfigured)
	if err == nil && order.ID != purchase.OrderID {
		cause := s.order.result.Errorf("asked for order %.60q, the shop answers with %.60q", purchase.OrderID, order.ID)
		return commerce.ShopOrder{}, unusable(adapters.OpOrder, commerce.Misconfigured, cause)
	}
	return order, err
}

// Find implements [adapters.Finder]. Only an empty list means absent.
func (s *Shop) Find(ctx context.Context, purchase adapters.Purchase) (commerce.ShopOrder, bool, error) {
	if purchase.Method.Kind == "shop" && s.handedOver != nil {
		// The file's find knows only the orders that place makes.
		return s.FindHandedOver(ctx, purchase)
	}
	variables, err := s.find.run(ctx, purchaseVariables(purchase), purchase.State)
	if err != nil {
		return commerce.ShopOrder{}, false, err
	}
	order, found, err := s.find.onlyOrder(variables, purchase.Reference)
	if err != nil {
		return commerce.ShopOrder{}, false, unusable(adapters.OpFind, commerce.Misconfigured, err)
	}
	return order.ShopOrder, found, nil
}

func (o *orderOperation) onlyOrder(variables expression.Variables, reference string) (order describedOrder, found bool, err error) {
	orders, err := expression.As(o.result, variables, value.List)
	if err != nil || len(orders) == 0 {
		return order, false, err
	}
	// A shop that ignores a filter lists other people's orders, and maybe only
	// their first page. That proves neither presence nor absence.
	if len(orders) > 1 {
		err = o.result.Errorf("%d orders are listed, where at most one can carry the reference", len(orders))
		if o.allCarry(reference, orders, variables) {
			err = fmt.Errorf("%w: %w", adapters.ErrPlacedTwice, err)
		}
		return order, false, err
	}
	order, err = o.reader.read(orders[0], variables)
	if err == nil && o.reader.reference.Present() && order.reference != reference {
		err = o.reader.reference.Errorf("the order that was found does not carry the purchase's reference")
	}
	return order, err == nil, err
}

func (o *orderOperation) allCarry(reference string, orders []any, variables expression.Variables) bool {
	return !slices.ContainsFunc(orders, func(listed any) bool {
		order, err := o.reader.read(listed, variables)
		return err != nil || order.reference != reference
	})
}

// MarkPaid implements [adapters.PaymentMarker].
func (s *Shop) MarkPaid(ctx context.Context, purchase adapters.Purchase) error {
	_, err := s.pay.run(ctx, purchaseVariables(purchase), purchase.State)
	return err
}

// Cancel implements [adapters.Canceler].
func (s *Shop) Cancel(ctx context.Context, purchase adapters.Purchase) error {
	_, err := s.cancel.run(ctx, purchaseVariables(purchase), purchase.State)
	return err
}

// RecordRefund implements [adapters.RefundRecorder].
func (s *Shop) RecordRefund(ctx context.Context, purchase adapters.Purchase, refund commerce.Refund) error {
	_, err := s.refund.run(ctx, purchaseVariables(purchase).With("refund", refundObject(refund)), purchase.State)
	return err
}

// AddNote implements [adapters.NoteAdder].
func (s *Shop) AddNote(ctx context.Context, purchase adapters.Purchase, note adapters.Note) error {
	_, err := s.note.run(ctx, purchaseVariables(purchase).With("note", noteObject(note)), purchase.State)
	return err
}
