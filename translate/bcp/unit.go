package bcp

import (
	"fmt"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// each is the code of the one unit in which items are sold.
const each = "C62"

// withoutOtherUnits rejects the lines that count in another unit: a create is made without
// them, and an update changes nothing. Only the new UCP has units, and such an outcome for them.
func withoutOtherUnits(change commerce.Change, document any, operation protocol.Operation, agreement protocol.Agreement) (commerce.Change, error) {
	if change.Lines == nil || change.CartID != "" {
		return change, nil
	}
	body, _ := document.(object)
	sent, _ := body["line_items"].([]any)
	var rejections []commerce.Problem
	kept := (*change.Lines)[:0]
	for i, line := range *change.Lines {
		switch {
		case countsInEach(sent[i]):
			kept = append(kept, line)
		case !agreement.IsNewUCP():
			return change, protocol.Errorf(protocol.InvalidRequest, "$.line_items[%d].item.quantity_unit must be %s at scale 0: items are sold whole.", i, each)
		default:
			rejections = append(rejections, commerce.Problem{
				Code: "quantity_unit_mismatch", Field: commerce.FieldItem, Key: line.ItemID,
				Message: fmt.Sprintf("O item %s é vendido por unidade (%s, com scale 0). Envie a quantidade em unidades.", line.ItemID, each),
			})
		}
	}
	if rejections != nil && !operation.Creates() {
		return commerce.Change{Problems: rejections}, nil
	}
	*change.Lines, change.Problems = kept, append(change.Problems, rejections...)
	return change, nil
}

func countsInEach(line any) bool {
	members, _ := line.(object)
	item, _ := members["item"].(object)
	basis, _ := item["quantity_unit"].(object)
	scale, _ := basis["scale"].(float64)
	return (basis["unit"] == nil || basis["unit"] == each) && scale == 0
}
