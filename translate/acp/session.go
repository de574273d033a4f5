package acp

import (
	"cmp"
	"fmt"
	"net/mail"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// cart is what a session and a cart share.
type cart struct {
	ID          string     `json:"id"`
	Currency    string     `json:"currency"`
	Lines       []lineItem `json:"line_items"`
	Buyer       buyer      `json:"buyer,omitzero"`
	Totals      []total    `json:"totals"`
	Messages    []message  `json:"messages"`
	ExpiresAt   string     `json:"expires_at,omitempty"`
	ContinueURL string     `json:"continue_url,omitempty"`
}

type session struct {
	cart
	Protocol struct {
		Version string `json:"version"`
	} `json:"protocol"`
	Capabilities   capabilities            `json:"capabilities"`
	Status         string                  `json:"status"`
	Locale         string                  `json:"locale"`
	Details        *details                `json:"fulfillment_details,omitempty"`
	Options        []option                `json:"fulfillment_options"`
	Selected       []selection             `json:"selected_fulfillment_options,omitempty"`
	Discounts      *discounts              `json:"discounts,omitempty"`
	Links          []Link                  `json:"links"`
	Authentication *authenticationMetadata `json:"authentication_metadata,omitempty"`
	Consents       []consentOption         `json:"marketing_consent_options,omitempty"`
	Order          *order                  `json:"order,omitempty"`
}

type capabilities struct {
	Payment struct {
		Handlers []handler `json:"handlers"`
	} `json:"payment"`
	Interventions struct {
		Supported   []string `json:"supported"`
		Enforcement string   `json:"enforcement,omitempty"`
	} `json:"interventions"`
	Extensions []extension `json:"extensions,omitempty"`
}

type buyer struct {
	FirstName string `json:"first_name,omitempty"`
	LastName  string `json:"last_name,omitempty"`
	Email     string `json:"email"`
	Phone     string `json:"phone_number,omitempty"`
}

type lineItem struct {
	ID   string `json:"id"`
	Item struct {
		ID string `json:"id"`
	} `json:"item"`
	Quantity     int             `json:"quantity"`
	Name         string          `json:"name,omitempty"`
	Images       []string        `json:"images,omitempty"`
	UnitAmount   *commerce.Money `json:"unit_amount,omitzero"`
	Availability string          `json:"availability_status,omitempty"`
	Totals       []total         `json:"totals"`
}

// RenderCart writes a cart.
func (s Seller) RenderCart(c commerce.Checkout) ([]byte, error) { return wire.Marshal(s.cartOf(c)) }

func (s Seller) cartOf(c commerce.Checkout) cart {
	lines := c.Quote.Spread(c.Terms.Lines)
	written := cart{ID: c.ID, Currency: currency, Totals: totalsOf(c.Quote, c.Terms.Delivery.ShippingOption)}
	for _, line := range lines {
		written.Lines = append(written.Lines, lineOf(line, c.Problems))
	}
	// ACP has no buyer without a valid e-mail address.
	if b := c.Terms.Buyer; !slices.ContainsFunc(c.Problems, func(p commerce.Problem) bool { return p.Field == commerce.FieldEmail }) {
		if parsed, err := mail.ParseAddress(b.Email); err == nil && parsed.Address == b.Email {
			written.Buyer = buyer{b.FirstName, b.LastName, b.Email, b.Phone}
		}
	}
	for _, problem := range c.Problems {
		// The engine refuses a change to a cancelled checkout and to an expired one alike.
		if problem.Code == commerce.CodeCheckoutCanceled && hasProblem(c, commerce.CodeCheckoutExpired) {
			problem.Code = "expired"
		}
		written.Messages = append(written.Messages, messageOf(problem, pathOf(problem, c.Terms, lines)))
	}
	if !c.Status.Final() {
		if written.ExpiresAt, written.ContinueURL = wire.Timestamp(c.ExpiresAt), s.ContinueURL; c.Link != "" {
			written.ContinueURL = s.Origin + protocol.ContinuePath + c.Link
		}
	}
	return written
}

func lineOf(line commerce.PricedLine, problems []commerce.Problem) lineItem {
	// A line that the shop cut short shows what its totals are for.
	priced := line.Priced
	written := lineItem{ID: line.ID, Quantity: cmp.Or(priced.Quantity, line.Quantity), Name: priced.Title, Totals: lineTotals(priced)}
	if written.Item.ID = line.ItemID; priced.Quantity > 0 {
		written.UnitAmount = &priced.UnitPrice
	} else if slices.ContainsFunc(problems, func(p commerce.Problem) bool { return p.Key == line.ItemID && p.Code == commerce.CodeOutOfStock }) {
		written.Availability = "out_of_stock"
	}
	if image := wire.WebURL(priced.ImageURL); image != "" {
		written.Images = []string{image}
	}
	return written
}

// RenderSession writes a checkout.
func (s Seller) RenderSession(c commerce.Checkout) ([]byte, error) {
	written := session{cart: s.cartOf(c), Locale: "pt-BR", Details: detailsOf(c.Terms), Links: s.links(), Authentication: s.authenticationOf(c)}
	written.Protocol.Version, written.Status = protocol.ACPVersion, statusOf(c, written.Authentication != nil)
	written.Options, written.Selected = optionsOf(c)
	for _, card := range s.Cards() {
		if !slices.Contains(c.HiddenHandlers, card.ID) {
			written.Capabilities.Payment.Handlers = append(written.Capabilities.Payment.Handlers, s.handlerOf(card))
		}
	}
	if interventions := &written.Capabilities.Interventions; c.Terms.Authenticates && s.takesAuthentication() {
		interventions.Supported, interventions.Enforcement = []string{threeDS}, "conditional"
	}
	if s.Offer.Has(protocol.Discount) {
		written.Capabilities.Extensions, written.Discounts = []extension{discountExtension}, discountsOf(c)
	}
	if c.Order != nil {
		written.Order = new(s.orderOf(*c.Order))
	}
	if !c.Status.Final() {
		written.Consents = s.consentOptions()
		written.Messages = append(written.Messages, info(s.WithdrawalNotice, "$.line_items"))
	}
	if c.BuyerMayPix && c.Quote.Total > 0 {
		written.Messages = append(written.Messages, info(payByPix, "$.continue_url"))
	}
	if included := c.Quote.TaxInPrices(); included > 0 {
		written.Messages = append(written.Messages, info(fmt.Sprintf("O total inclui cerca de %s de impostos.", included), "$.totals"))
	}
	return wire.Marshal(written)
}

func hasProblem(c commerce.Checkout, codes ...string) bool {
	return slices.ContainsFunc(c.Problems, func(p commerce.Problem) bool { return slices.Contains(codes, p.Code) })
}

func statusOf(c commerce.Checkout, authenticates bool) string {
	// A signal can come only with the payment, so its lack must not keep that from coming.
	unready := slices.ContainsFunc(c.Problems, func(p commerce.Problem) bool { return p.Blocks() && p.Field != commerce.FieldSignal })
	switch {
	case c.Status == commerce.Completed:
		return "completed"
	case c.Status == commerce.Canceled && hasProblem(c, commerce.CodeCheckoutExpired):
		return "expired"
	case c.Status == commerce.Canceled:
		return "canceled"
	case c.Status == commerce.Completing:
		return "complete_in_progress"
	case authenticates:
		return "authentication_required"
	case c.Terms.NeedsApproval && hasProblem(c, commerce.CodeReviewRequired):
		return "pending_approval"
	case c.Status == commerce.Escalated:
		return "requires_escalation"
	case c.Status == commerce.Incomplete && unready:
		return "not_ready_for_payment"
	}
	return "ready_for_payment"
}

// CancelRefusal is why a request to cancel had no effect, or nil.
func CancelRefusal(c commerce.Checkout) *protocol.Error {
	if hasProblem(c, commerce.CodeCheckoutCompleted, commerce.CodeCheckoutPaid, commerce.CodeCheckoutCanceled) {
		return protocol.Errorf(protocol.NotCancelable, "The session is paid, completed, canceled or expired already.")
	}
	return nil
}

// linkTypes has ACP's closed list, by the names in the configuration.
var linkTypes = map[string]string{
	"terms_of_service": "terms_of_use", "refund_policy": "return_policy", "privacy_policy": "privacy_policy", "shipping_policy": "shipping_policy",
	"faq": "faq", "contact_us": "contact_us", "about_us": "about_us", "support": "support",
}

func (s Seller) links() (links []Link) {
	for _, link := range s.Links {
		if link.Type = linkTypes[link.Type]; link.Type != "" {
			links = append(links, link)
		}
	}
	return links
}
