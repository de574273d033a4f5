package store

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// The types in this file are the stored format, which every later release must
// read. They are apart from the types that the program computes with, so that a
// change to one of those fails to compile in convert.go instead of silently
// changing what is on disk. A member may be added; any other change needs a
// new documentVersion and a migration.
const documentVersion = 1

// versioned is the member that every document starts with.
type versioned struct {
	Version int `json:"v"`
}

func (v versioned) version() int { return v.Version }

func encode(document any) (string, error) {
	// What a shop calls its goods is not always valid UTF-8.
	encoded, err := json.Marshal(document, json.OmitZeroStructFields(true), jsontext.AllowInvalidUTF8(true))
	return string(encoded), err
}

// errUnreadable tells a fault in one row from a failure of the database.
var errUnreadable = errors.New("a stored document cannot be read")

func decode[T interface{ version() int }](encoded []byte) (document T, err error) {
	if err = json.Unmarshal(encoded, &document); err == nil && document.version() != documentVersion {
		err = fmt.Errorf("it has version %d and this build knows only %d", document.version(), documentVersion)
	}
	if err != nil {
		return document, fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return document, nil
}

type checkoutDoc struct {
	versioned
	Platform       platformDoc      `json:"platform"`
	Lines          []lineDoc        `json:"lines"`
	Coupons        []string         `json:"coupons"`
	Buyer          buyerDoc         `json:"buyer"`
	Destinations   []destinationDoc `json:"destinations"`
	DestinationID  string           `json:"destination_id"`
	ShippingOption string           `json:"shipping_option"`
	Quote          quoteDoc         `json:"quote"`
	Problems       []problemDoc     `json:"problems"`
	Notices        []problemDoc     `json:"notices"`
	LastWrite      string           `json:"last_write"`
	ShopState      []byte           `json:"shop_state"`
	Canceled       bool             `json:"canceled"`
	Order          *orderDoc        `json:"order"`
	Cart           cartDoc          `json:"cart"`
	Pickup         bool             `json:"pickup"`
	Extras         extrasDoc        `json:"extras"`
	Grants         []grantDoc       `json:"grants"`
	HiddenHandlers []string         `json:"hidden_handlers"`
	Declined       []string         `json:"declined"`
	CardHandlerID  string           `json:"card_handler_id"`
	CardID         string           `json:"card_id"`
	Agent          agentDoc         `json:"agent"`
	Visit          visitDoc         `json:"visit"`
	HandOver       handOverDoc      `json:"hand_over"`
	CardBrand      string           `json:"card_brand"`
	NeedsApproval  bool             `json:"needs_approval"`
	Authenticates  bool             `json:"authenticates"`
	Mandate        mandateDoc       `json:"mandate"`
	Journal        []entryDoc       `json:"journal"`
	KeptFor        int64            `json:"kept_for"` // nanoseconds
	ErasedAt       millis           `json:"erased_at"`
}

type cartDoc struct {
	CheckoutID string `json:"checkout_id"`
	Edited     bool   `json:"edited"`
}

type platformDoc struct {
	Protocol     string            `json:"protocol"`
	Version      string            `json:"version"`
	Capabilities map[string]string `json:"capabilities"`
	WebhookURL   string            `json:"webhook_url"`
}

type lineDoc struct {
	ID       string `json:"id"`
	ItemID   string `json:"item"`
	Quantity int    `json:"quantity"`
}

type buyerDoc struct {
	FirstName string             `json:"first_name"`
	LastName  string             `json:"last_name"`
	Email     string             `json:"email"`
	Phone     string             `json:"phone"`
	TaxID     string             `json:"tax_id"`
	TaxIDKind commerce.TaxIDKind `json:"tax_id_kind"`
}

type destinationDoc struct {
	ID      string     `json:"id"`
	Address addressDoc `json:"address"`
}

type addressDoc struct {
	FirstName  string `json:"first_name"`
	LastName   string `json:"last_name"`
	Phone      string `json:"phone"`
	Line1      string `json:"line1"`
	Line2      string `json:"line2"`
	Street     string `json:"street"`
	Number     string `json:"number"`
	Complement string `json:"complement"`
	District   string `json:"district"`
	City       string `json:"city"`
	State      string `json:"state"`
	PostalCode string `json:"postal_code"`
	Country    string `json:"country"`
}

type quoteDoc struct {
	Items           []quotedItemDoc `json:"items"`
	Discounts       []discountDoc   `json:"discounts"`
	NeedsShipping   bool            `json:"needs_shipping"`
	ShippingOptions []optionDoc     `json:"shipping_options"`
	Shipping        commerce.Money  `json:"shipping"`
	Tax             commerce.Money  `json:"tax"`
	IncludedTax     commerce.Money  `json:"included_tax"`
	Taxes           []itemTaxDoc    `json:"taxes"`
	Fees            []feeDoc        `json:"fees"`
	Total           commerce.Money  `json:"total"`
}

type quotedItemDoc struct {
	ID        string         `json:"id"`
	Title     string         `json:"title"`
	ImageURL  string         `json:"image_url"`
	Quantity  int            `json:"quantity"`
	UnitPrice commerce.Money `json:"unit_price"`
	Subtotal  commerce.Money `json:"subtotal"`
	Discount  commerce.Money `json:"discount"`
	NCM       string         `json:"ncm"`
	Digital   bool           `json:"digital,omitzero"`
}

type discountDoc struct {
	Code   string         `json:"code"`
	Title  string         `json:"title"`
	Amount commerce.Money `json:"amount"`
}

type optionDoc struct {
	ID          string         `json:"id"`
	Title       string         `json:"title"`
	Description string         `json:"description"`
	Carrier     string         `json:"carrier"`
	Price       commerce.Money `json:"price"`
	Pickup      bool           `json:"pickup"`
}

type feeDoc struct {
	Title  string         `json:"title"`
	Amount commerce.Money `json:"amount"`
}

type problemDoc struct {
	Code     string            `json:"code"`
	Severity commerce.Severity `json:"severity"`
	Field    commerce.Field    `json:"field"`
	Key      string            `json:"key"`
	Message  string            `json:"message"`
}

type orderDoc struct {
	ID     string     `json:"id"`
	Label  string     `json:"label"`
	URL    string     `json:"url"`
	Events []eventDoc `json:"events"`
}

type attemptDoc struct {
	versioned
	Deadline       millis         `json:"deadline"`
	QuietSince     millis         `json:"quiet_since"`
	CompleteCalled bool           `json:"complete_called"`
	InstrumentID   string         `json:"instrument_id"`
	PlaceFirst     bool           `json:"place_first"`
	OrderState     Existence      `json:"order_state"`
	OrderLabel     string         `json:"order_label"`
	OrderURL       string         `json:"order_url"`
	ShopState      []byte         `json:"shop_state"`
	UnsureUntil    millis         `json:"unsure_until"`
	Stuck          bool           `json:"stuck"`
	ChargeState    Existence      `json:"charge_state"`
	Code           string         `json:"code"`
	PaymentID      string         `json:"payment_id"`
	Returned       commerce.Money `json:"returned"`
	Work           scheduleDoc    `json:"work"`
	ChargePoll     scheduleDoc    `json:"charge_poll"`
	OrderPoll      scheduleDoc    `json:"order_poll"`
	Card           cardDoc        `json:"card"`
	Test           bool           `json:"test"`
	HandedOver     bool           `json:"handed_over"`
	ShopRefunded   commerce.Money `json:"shop_refunded"`
	Honoured       commerce.Money `json:"honoured"`
}

type cardDoc struct {
	HandlerID     string            `json:"handler_id"`
	Digest        string            `json:"digest"`
	Sent          bool              `json:"sent"`
	UnsureUntil   millis            `json:"unsure_until"`
	ChallengeURL  string            `json:"challenge_url"`
	ChallengeForm map[string]string `json:"challenge_form"`
	Reported      bool              `json:"reported"`
}

type refundDoc struct {
	versioned
	Schedule   scheduleDoc    `json:"schedule"`
	Unrecorded commerce.Money `json:"unrecorded"`
	Note       string         `json:"note"`
	Replaced   bool           `json:"replaced"`
}

type scheduleDoc struct {
	DueAt    millis `json:"due_at"`
	Failures int    `json:"failures"`
	Flagged  bool   `json:"flagged"`
}
