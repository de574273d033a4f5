package adapters

import (
	"context"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Method is how a purchase is to be paid.
type Method struct {
	// Kind is "pix", "card", "none" for an order that costs nothing, or "shop" for one
	// that was handed over.
	Kind string
	// Handler is the id of the payment handler that the agent chose.
	Handler string
	// InShop is true if the shop's own gateway takes the money, and the order's status
	// proves it. MarkPaid is then never called.
	InShop bool
}

// PixIssuer is a shop that takes Pix through a PSP of its own.
type PixIssuer interface {
	// IssuePix returns the shop's charge for the whole of the purchase's held order. It
	// is repeated until it succeeds, and must never leave two charges that can be paid.
	// A refusal cancels the order.
	IssuePix(ctx context.Context, purchase Purchase) (ShopPix, error)
}

// ShopPix is a Pix charge that a shop has issued.
type ShopPix struct {
	// Code is the BR Code ("copia e cola").
	Code string
	// ExpiresAt is zero if the shop does not tell.
	ExpiresAt time.Time
}

// CardCharger is a shop whose own gateway takes a wallet's or a processor's token.
type CardCharger interface {
	// ChargeCard has the shop charge the card for the purchase's held order, and returns
	// the challenge that the buyer must pass first, if any. The gateway then reads the
	// order. A refusal is a decline. After an unknown outcome the call is not repeated.
	ChargeCard(ctx context.Context, purchase Purchase, charge CardCharge) (commerce.Challenge, error)
}

// CardCharge is what a shop needs to charge a card.
type CardCharge struct {
	// Card's token and cryptogram must reach no log, error or State.
	commerce.Card
	// ReturnURL is where the buyer's browser goes after a challenge.
	ReturnURL string
}
