package commerce

import (
	"cmp"
	"time"
)

// Checkout is a purchase in progress, as its agent may see it now. A cart is one
// with no address and no payment.
//
// Gateway only.
type Checkout struct {
	ID     string
	Status Status
	Terms  Terms
	// Quote is the shop's price for the terms.
	Quote     Quote
	Problems  []Problem
	ExpiresAt time.Time
	// Grants are what the buyer's claims have earned.
	Grants []Grant
	// HiddenHandlers are the ids of the ways to pay that this checkout may not use.
	HiddenHandlers []string
	// Link is the secret by which a browser opens a checkout's page, or a cart in the
	// shop. It is empty for a cart that the shop cannot open.
	Link string
	// BuyerMayPix is true if that page would take Pix, which the agent itself cannot.
	BuyerMayPix bool
	// Embeddable is true if the platform may show that page inside its own.
	Embeddable bool
	Mandate    Mandate
	// Charge is set while there is a Pix charge to pay.
	Charge *PixCharge
	// Order is set once the checkout is completed.
	Order *Order
}

// Status is how far a checkout has come.
//
// Gateway only.
type Status string

// The statuses of a checkout.
//
// Gateway only.
const (
	Incomplete Status = "incomplete"
	// Escalated means that the buyer must go on in a browser.
	Escalated Status = "escalated"
	Ready     Status = "ready"
	// Completing waits for the buyer's payment or for the shop to take it.
	Completing Status = "completing"
	Completed  Status = "completed"
	// Canceled is also the status of a checkout that has expired.
	Canceled Status = "canceled"
)

// Final reports whether nothing more can happen to the checkout.
func (s Status) Final() bool { return s == Completed || s == Canceled }

// Terms is what an agent has asked for. Values are tidied where they are valid
// and kept as typed where they are not, so that the agent can mend them.
//
// Gateway only.
type Terms struct {
	// Lines may name one item more than once.
	Lines    []Line
	Coupons  []string
	Buyer    Buyer
	Delivery Delivery
	Extras   Extras
	// Card is the card that the agent last chose. It is zero while Pix is the way to pay.
	Card Instrument
	// CardBrand is that card's, if the agent told it.
	CardBrand string
	// NeedsApproval is true if somebody on the buyer's side must approve the order.
	NeedsApproval bool
	// Authenticates is true if the platform can run 3-D Secure itself.
	Authenticates bool
}

// Instrument names a way to pay.
//
// Gateway only.
type Instrument struct {
	HandlerID string
	// ID is the agent's name for it, if it gave one.
	ID string
}

// PixHandlerID is the id of the handler for Pix.
//
// Gateway only.
const PixHandlerID = "pix"

// HandlerID names the way to pay that the terms are for.
func (t Terms) HandlerID() string { return cmp.Or(t.Card.HandlerID, PixHandlerID) }

// Line is one row of a checkout.
//
// Gateway only.
type Line struct {
	ID       string
	ItemID   string
	Quantity int
}

// Delivery is where and how the buyer wants the goods.
//
// Gateway only.
type Delivery struct {
	Destinations   []Destination
	DestinationID  string
	ShippingOption string
	// Pickup is true if the buyer wants to collect the goods.
	Pickup bool
}

// Destination is one of the addresses that the buyer can choose from.
//
// Gateway only.
type Destination struct {
	ID      string
	Address Address
}

// Chosen is the index of the chosen destination, or -1.
func (d Delivery) Chosen() int {
	for i, destination := range d.Destinations {
		if destination.ID == d.DestinationID {
			return i
		}
	}
	return -1
}

// PixCharge is what a buyer needs in order to pay.
//
// Gateway only.
type PixCharge struct {
	// InstrumentID is the agent's name for its choice of Pix, if it gave one.
	InstrumentID string
	// ID is the PSP's id for the charge.
	ID string
	// Code is the BR Code ("copia e cola") and QRCode a PNG image of it.
	Code      string
	QRCode    []byte
	Amount    Money
	ExpiresAt time.Time
}
