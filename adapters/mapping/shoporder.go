package mapping

import (
	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

// describedOrder is an order with the two members that are still the shop's.
type describedOrder struct {
	commerce.ShopOrder
	status, reference string
}

var shipmentFields = []expression.Field[commerce.Shipment]{
	expression.TextField("tracking_number", func(s *commerce.Shipment) *string { return &s.TrackingNumber }),
	expression.TextField("tracking_url", func(s *commerce.Shipment) *string { return &s.TrackingURL }),
	expression.TextField("carrier", func(s *commerce.Shipment) *string { return &s.Carrier }),
}

var orderFields = []expression.Field[describedOrder]{
	expression.TextField("id", func(o *describedOrder) *string { return &o.ID }).Required(),
	expression.TextField("label", func(o *describedOrder) *string { return &o.Label }),
	expression.TextField("url", func(o *describedOrder) *string { return &o.URL }),
	expression.TextField("reference", func(o *describedOrder) *string { return &o.reference }),
	expression.TextField("status", func(o *describedOrder) *string { return &o.status }).Required(),
	expression.MoneyField("total", func(o *describedOrder) *commerce.Money { return &o.Total }).Required(),
	expression.OptionalMoneyField("refunded", func(o *describedOrder) *commerce.Money { return &o.Refunded }),
	expression.ListField("shipments", shipmentFields, func(o *describedOrder) *[]commerce.Shipment { return &o.Shipments }),
	expression.TextsField("notes", func(o *describedOrder) *[]string { return &o.Notes }),
	expression.RecordField("nfe", invoiceFields, func(o *describedOrder) *commerce.Invoice { return &o.Invoice }),
	expression.ListField("returns", returnFields, func(o *describedOrder) *[]commerce.Return { return &o.Returns }),
}

// orderReader is the file's shop_order: how to read any order of the shop.
type orderReader struct {
	source.Position
	record expression.Record[describedOrder]
	// statuses has the shop's words as its keys.
	statuses   map[string]commerce.OrderStatus
	statusesAt source.Position
	// reference is absent if the shop does not show the gateway's reference.
	reference source.Node
}

func compileShopOrder(node source.Node, scope expression.Scope) *orderReader {
	reader := &orderReader{
		Position:  node.Position,
		record:    expression.NewRecord(scope.With("order", types.Any), node, orderFields, "statuses"),
		statuses:  map[string]commerce.OrderStatus{},
		reference: node.Get("reference"),
	}
	statuses := node.Need("statuses")
	statuses.Only(string(commerce.OrderHeld), string(commerce.OrderPaid), string(commerce.OrderShipped),
		string(commerce.OrderDelivered), string(commerce.OrderCanceled), string(commerce.OrderRefunded))
	reader.statusesAt = statuses.Position
	for _, ours := range statuses.Entries() {
		for _, theirs := range ours.OneOrMore() {
			if earlier, taken := reader.statuses[theirs.Text()]; taken {
				theirs.Fail("the status %s already means %s", theirs.Text(), earlier)
			}
			reader.statuses[theirs.Text()] = commerce.OrderStatus(ours.Key)
		}
	}
	return reader
}

func (r *orderReader) read(order any, variables expression.Variables) (describedOrder, error) {
	var read describedOrder
	if err := r.record.Fill(variables.With("order", order), &read); err != nil {
		return read, err
	}
	var known bool
	if read.Status, known = r.statuses[read.status]; !known {
		return read, r.statusesAt.Errorf("the order's status %.60q is not among the statuses", read.status)
	}
	if read.Total < 0 {
		return read, r.Errorf("the order's total is %s", read.Total)
	}
	read.Shipments = without(read.Shipments, func(s commerce.Shipment) bool {
		return s.TrackingNumber == "" && s.TrackingURL == ""
	})
	return read, nil
}
