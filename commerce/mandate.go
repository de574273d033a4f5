package commerce

import "time"

// Mandate is how a checkout stands with the buyer's signed consent. It is zero for one
// that needs none.
//
// Gateway only.
type Mandate struct {
	// Required is true, for good, once nothing may be ordered or charged without one.
	Required bool
	Intent   Intent
	// Offer is the last one that the gateway signed in answer to the intent.
	Offer []byte
	// Reference names, for receipts, the last mandate that was accepted.
	Reference string
}

// Intent is a wish that a checkout was made from. It limits a sale, and authorises none.
//
// Gateway only.
type Intent struct {
	// Conversation is the platform's name for the exchange.
	Conversation string
	// Digest tells the same wish, sent again, from another.
	Digest    string
	ExpiresAt time.Time
	// ItemIDs are the only items that may be bought, or none for any.
	ItemIDs []string
	// Refundable is true if only items that can be given back may be bought.
	Refundable bool
}
