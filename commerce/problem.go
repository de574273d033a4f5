package commerce

// Problem is something that the agent or the buyer should know about a
// checkout, and usually mend.
type Problem struct {
	// Code is stable and in snake case. Any code is allowed; the constants are
	// those that agents know.
	Code     string
	Severity Severity
	// Field is what the problem is about; empty for the checkout as a whole.
	Field Field
	// Key is the item's ID for FieldItem, the code for FieldCoupon, and the name of
	// a signal, a claim or an extension's member.
	Key string
	// Message is plain text in Portuguese: buyers read it.
	Message string
}

// Severity tells who can solve a problem.
type Severity string

// The severities. The zero value is Recoverable.
const (
	// Recoverable blocks the sale until the agent changes its input.
	Recoverable Severity = ""
	// NeedsBuyerInput blocks the sale: only the buyer can go on, in a browser.
	NeedsBuyerInput Severity = "needs_buyer_input"
	// NeedsBuyerReview blocks the sale until the buyer has looked at it.
	NeedsBuyerReview Severity = "needs_buyer_review"
	// Unrecoverable means that nothing can be done with this checkout.
	Unrecoverable Severity = "unrecoverable"
	// Warning is shown to the buyer and blocks nothing.
	Warning Severity = "warning"
	// Disclosure is a warning that must be shown and cannot be dismissed.
	Disclosure Severity = "disclosure"
	// Info blocks nothing and need not be shown.
	Info Severity = "info"
)

// Blocks reports whether the problem stands in the way of a sale.
func (p Problem) Blocks() bool {
	return p.Severity != Warning && p.Severity != Disclosure && p.Severity != Info
}

// Escalates reports whether the buyer has to leave the agent to solve it.
//
// Gateway only.
func (p Problem) Escalates() bool {
	return p.Severity == NeedsBuyerInput || p.Severity == NeedsBuyerReview
}

// Field names a part of a checkout, whatever a protocol calls it.
type Field string

// The fields that a problem can point at. Those of the buyer and the address
// can also be required by a shop.
const (
	FieldItem           Field = "item"
	FieldCoupon         Field = "coupon"
	FieldName           Field = "name"
	FieldLastName       Field = "last_name"
	FieldEmail          Field = "email"
	FieldPhone          Field = "phone"
	FieldTaxID          Field = "tax_id"
	FieldAddress        Field = "address"
	FieldStreet         Field = "street"
	FieldNumber         Field = "number"
	FieldDistrict       Field = "district"
	FieldCity           Field = "city"
	FieldState          Field = "state"
	FieldPostalCode     Field = "postal_code"
	FieldCountry        Field = "country"
	FieldRecipientPhone Field = "recipient_phone"
	FieldShippingOption Field = "shipping_option"
	FieldPayment        Field = "payment"
	FieldSignal         Field = "signal"
	FieldClaim          Field = "claim"
	FieldExtension      Field = "extension"
	FieldMandate        Field = "mandate"
	FieldTotal          Field = "total"
)

// OfDelivery reports whether the field is a part of the address, or the way to ship.
//
// Gateway only.
func (f Field) OfDelivery() bool {
	switch f {
	case FieldAddress, FieldStreet, FieldNumber, FieldDistrict, FieldCity, FieldState, FieldPostalCode, FieldCountry, FieldRecipientPhone, FieldShippingOption:
		return true
	}
	return false
}

// Requirable lists the fields that a shop may ask for. A name and an e-mail
// address are always asked for, and so are street, city, state and CEP when
// something is shipped.
func Requirable() []Field {
	return []Field{FieldName, FieldLastName, FieldEmail, FieldPhone, FieldTaxID, FieldNumber, FieldDistrict}
}

// The codes that agents know.
const (
	CodeOutOfStock           = "out_of_stock"
	CodeItemUnavailable      = "item_unavailable"
	CodeAddressUndeliverable = "address_undeliverable"
	CodePaymentFailed        = "payment_failed"
	CodeMissing              = "missing"
	CodeInvalid              = "invalid"
	CodeCouponInvalid        = "discount_code_invalid"
	CodeCouponExpired        = "discount_code_expired"
	CodeCouponRepeated       = "discount_code_already_applied"
)

// The codes of what the gateway itself finds.
//
// Gateway only.
const (
	CodePaymentExpired    = "payment_expired"
	CodeReviewRequired    = "review_required"
	CodeChallenged        = "requires_3ds"
	CodeCheckoutExpired   = "checkout_expired"
	CodeCheckoutCanceled  = "checkout_canceled"
	CodeCheckoutCompleted = "checkout_completed"
	CodeCheckoutPaid      = "checkout_paid"
	CodeNoSuchDestination = "destination_unknown"
	CodeMandateRequired   = "mandate_required"
	CodeMandateMismatch   = "mandate_scope_mismatch"
	CodeRefusedByRule     = "checkout_refused"
)
