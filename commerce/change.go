package commerce

// Change is what one request asks of a checkout. A nil member is left as it is.
//
// Gateway only.
type Change struct {
	// CartID names the cart that a new checkout is to be made from, or is empty.
	CartID  string
	Lines   *[]Line
	Coupons *[]string
	Buyer   *Buyer
	// MergeBuyer keeps the members that Buyer leaves empty.
	MergeBuyer bool
	// Recipient stands in for the members that the buyer still lacks after that.
	Recipient Buyer
	Delivery  *Delivery
	// KeepDestinations keeps the addresses that Delivery leaves out, and KeepOption the
	// shipping option.
	KeepDestinations, KeepOption bool
	// Extras are laid over those that the checkout has. An empty field removes one.
	// With Lines, its claims are replaced, unless KeepExtras is true.
	Extras     Extras
	KeepExtras bool
	// Pix is set when the agent chooses to pay with Pix.
	Pix *PixChoice
	// Card is set when it chooses a card.
	Card *CardChoice
	// NeedsApproval and Authenticates turn on those members of the terms, for good.
	NeedsApproval, Authenticates bool
	// Intent is what a new checkout is made for, or zero.
	Intent Intent
	// Problems lists what was asked and cannot be had, such as an unknown way
	// to pay.
	Problems []Problem
}

// PixChoice is an agent's choice of Pix.
//
// Gateway only.
type PixChoice struct {
	InstrumentID string
}

// CardChoice is an agent's choice of a card. Only a request to complete has its token.
//
// Gateway only.
type CardChoice struct {
	Instrument
	Card
}
