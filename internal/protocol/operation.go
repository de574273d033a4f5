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
	// AddToCheckout is A2A's alone.
	AddToCheckout Operation = "add_to_checkout"
	// SendMandate is any message of AP2 v0.1.
	SendMandate   Operation = "send_mandate"
	GetOrder      Operation = "get_order"
	CreateCart    Operation = "create_cart"
	GetCart       Operation = "get_cart"
	UpdateCart    Operation = "update_cart"
	CancelCart    Operation = "cancel_cart"
	SearchCatalog Operation = "search_catalog"
	LookupCatalog Operation = "lookup_catalog"
	GetProduct    Operation = "get_product"
)

// Capability is the root capability that the operation belongs to.
func (o Operation) Capability() string {
	switch o {
	case GetOrder:
		return Order
	case CreateCart, GetCart, UpdateCart, CancelCart:
		return Cart
	case SearchCatalog:
		return CatalogSearch
	case LookupCatalog, GetProduct:
		return CatalogLookup
	default:
		return Checkout
	}
}

// Creates reports whether the operation makes a resource.
func (o Operation) Creates() bool { return o == CreateCheckout || o == CreateCart }
