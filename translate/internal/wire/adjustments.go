package wire

import (
	"fmt"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Adjustment is a refund, a dispute, a return or a cancellation, as its Type says.
type Adjustment struct {
	ID, Type    string
	At          time.Time
	Status      commerce.ReturnStatus
	Description string
	// Lines have the units concerned, and Amount is what goes back. One of them is empty.
	Lines  []commerce.Line
	Amount commerce.Money
	// Return is set for that type.
	Return *commerce.Return
}

// AdjustmentsOf names each adjustment after the event that began it. A return stays
// one adjustment as it goes on.
func AdjustmentsOf(order commerce.Order) (all []Adjustment) {
	returns, refunds := map[string]int{}, map[string]int{}
	// The shop's word moves no money. It stands as a pending refund of what is left, until one takes its place.
	promise, unreturned := -1, order.Quote.Total
	for i, happened := range order.Events {
		adjusted := Adjustment{ID: fmt.Sprint("adjustment_", i+1), At: happened.At}
		switch {
		case happened.Return != nil:
			if _, begun := returns[happened.Return.ID]; !begun {
				returns[happened.Return.ID], all = len(all), append(all, adjusted)
			}
			all[returns[happened.Return.ID]].showReturn(happened.Return, order)
			continue
		case happened.MoneyBack.ID != "":
			back := happened.MoneyBack
			if _, begun := refunds[back.ID]; !begun {
				if unreturned -= back.Amount; promise >= 0 && unreturned <= 0 {
					refunds[back.ID], promise = promise, -1
				} else {
					refunds[back.ID], all = len(all), append(all, adjusted)
				}
				if promise >= 0 {
					all[promise].Amount = unreturned
				}
			}
			all[refunds[back.ID]].showMoneyBack(back)
			continue
		case happened.Status == commerce.OrderRefunded && unreturned > 0:
			adjusted.showMoneyBack(commerce.MoneyBack{Amount: unreturned, Status: commerce.ReturnPending})
			adjusted.Description, promise = "A loja registrou o estorno do pedido.", len(all)
		case happened.Status == commerce.OrderCanceled:
			adjusted.Type, adjusted.Status, adjusted.Description = "cancellation", commerce.ReturnCompleted, "A loja cancelou o pedido."
			adjusted.Lines = order.Terms.Lines
		default:
			continue
		}
		all = append(all, adjusted)
	}
	return all
}

func (a *Adjustment) showMoneyBack(back commerce.MoneyBack) {
	a.Type, a.Description = "refund", "Devolução do pagamento."
	if back.Disputed {
		a.Type, a.Description = "dispute", "Pagamento devolvido por contestação no banco."
	}
	a.Status, a.Amount = back.Status, back.Amount
}

func (a *Adjustment) showReturn(back *commerce.Return, order commerce.Order) {
	a.Type, a.Status, a.Description = "return", back.Status, "Devolução de produtos à loja."
	a.Return, a.Lines = back, returnedLines(*back, order.Terms.Lines)
}

func returnedLines(back commerce.Return, bought []commerce.Line) (lines []commerce.Line) {
	if len(back.Items) == 0 {
		return bought
	}
	left := map[string]int{}
	for _, item := range back.Items {
		left[item.ID] += item.Quantity
	}
	for _, line := range bought {
		if line.Quantity = min(line.Quantity, left[line.ItemID]); line.Quantity > 0 {
			left[line.ItemID], lines = left[line.ItemID]-line.Quantity, append(lines, line)
		}
	}
	return lines
}
