package rehearsal

import (
	"errors"
	"fmt"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/weburl"
)

// Wish says what to buy, where, and how far to go. Errors name a field by its flag.
type Wish struct {
	// Gateway is its address, as a person types it.
	Gateway string
	// Items are ids. With none, the cheapest that Search finds is taken.
	Items    []string
	Search   string
	Quantity int
	Coupons  []string
	// Shipping is an option's id. Default: the cheapest.
	Shipping string
	Buyer    Buyer

	// Order goes beyond the quote, and Timeout bounds the wait for the payment.
	Order   bool
	Timeout time.Duration
	// PayInSandbox, if set, pays the charge of a checkout of `pix sandbox`.
	PayInSandbox func(checkout string) error

	// KeyFile and ProfileURL are the agent's lasting identity. Default: a new key, on loopback.
	KeyFile, ProfileURL string
}

func (w *Wish) check() error {
	switch {
	case len(w.Items) > 0 && w.Search != "":
		return errors.New("give --item or --search, not both")
	case w.Quantity < 1:
		return errors.New("--quantity is at least 1")
	case w.Timeout <= 0:
		return errors.New("--timeout is a duration above zero, such as 90s or 10m")
	case w.PayInSandbox != nil && !w.Order:
		return errors.New("--sandbox-pay needs --order: a test order is a real order in the shop")
	case w.ProfileURL != "" && w.KeyFile == "":
		return errors.New("--profile-url needs --key, the file of the key that the profile lists")
	}
	address, err := weburl.ParseOrigin(w.Gateway)
	if err != nil {
		return fmt.Errorf("the gateway's address: %w", err)
	}
	w.Gateway = weburl.Origin(address)
	return w.Buyer.complete()
}
