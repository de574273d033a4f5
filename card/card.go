// Package card defines what the gateway needs of a payment service provider that
// charges cards. It only ever sees tokens.
package card

import (
	"context"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/psp"
)

// Processor charges cards into one account, under the contract of [psp.Provider].
type Processor interface {
	psp.Provider

	// Handler tells platforms how to get a token that it takes. It makes no call.
	Handler() Handler

	// CreateCharge charges the card and captures at once. The result is paid, declined
	// (closed, with a Decline), challenged, or still open while the PSP thinks. A token
	// that is spent, expired or malformed is declined or refused.
	//
	// The gateway keeps no token, so after an unknown outcome it does not call again: it
	// reads the charge. Any other kind of failure promises that no money moves, and
	// the call may then come again, with the same Reference and token.
	CreateCharge(ctx context.Context, request ChargeRequest) (psp.Charge, error)
}

// ChargeRequest asks for a card to be charged once.
type ChargeRequest struct {
	// Reference is the gateway's id for the charge: 32 hexadecimal digits.
	Reference string
	Amount    commerce.Money
	// Card's token and cryptogram must reach no log and no error.
	Card        commerce.Card
	Description string
	// Payer may lack a tax id, unless the account needs one.
	Payer commerce.Buyer
	// BuyerIP is what the platform observed, or empty.
	BuyerIP string
	// ReturnURL is where the buyer's browser goes after a challenge.
	ReturnURL string
	// SaveID stores the PSP's id for the charge, and has it in every later ChargeKey. A
	// processor that can learn the id before money moves calls it then, and stops on an error.
	SaveID func(id string) error
}
