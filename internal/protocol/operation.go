package protocol

// Operation is something that an agent can ask for, on any transport. The
// names are stored in idempotency records.
type Operation string

// The operations.
const (
	CreateCheckout   Operation = "create_checkout"
	GetCheckout      Operation = "get_checkout"
	UpdateCheckout   Operation = "update_checkout"
	CompleteCheckout Operation = "complete_checkout"
	CancelCheckout   Operation = "cancel_checkout"
	GetOrder         Operation = "get_order"
)

// Capability is the root capability that the operation belongs to.
func (o Operation) Capability() string {
	if o == GetOrder {
		return Order
	}
	return Checkout
}

// Writes reports whether the operation changes anything.
func (o Operation) Writes() bool { return o != GetCheckout && o != GetOrder }
