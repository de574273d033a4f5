// Package evidence makes the file with which a merchant answers a dispute, and checks
// such a file with nothing but the file.
package evidence

import (
	"encoding/json/jsontext"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// format names this layout. Files outlive releases, so members may only be added to it.
const format = "caddy-bcp-evidence/1"

// File is all that the gateway knows of one sale. Amounts are in centavos.
type File struct {
	Format  string `json:"format"`
	Summary string `json:"summary"`
	// Absent says in plain words what a reader might look for in vain, and why.
	Absent     []string  `json:"absent"`
	ExportedAt time.Time `json:"exported_at"`
	Seller     Seller    `json:"seller"`
	Order      Order     `json:"order"`
	// Agent is the platform's identity, or empty if it had none.
	Agent    string   `json:"agent"`
	Payment  Payment  `json:"payment"`
	Refunds  []Refund `json:"refunds"`
	Events   []Event  `json:"events"`
	Requests []Record `json:"requests"`
	// Seal is a detached JWS by the seller's key, over the JCS form of all the rest.
	Seal string `json:"seal,omitempty"`
}

// Seller is the merchant.
type Seller struct {
	Name string `json:"name"`
	CNPJ string `json:"cnpj"`
	// URL is the gateway's, under which Key is published.
	URL string         `json:"url"`
	Key jsontext.Value `json:"key"`
}

// Order is what was sold.
type Order struct {
	ID         string `json:"id,omitempty"`
	Number     string `json:"number,omitempty"`
	ShopID     string `json:"shop_order_id,omitempty"`
	CheckoutID string `json:"checkout_id"`
	Reference  string `json:"reference"`
	// Test is true if no real money paid for it.
	Test      bool           `json:"test,omitzero"`
	StartedAt time.Time      `json:"started_at"`
	Buyer     Buyer          `json:"buyer,omitzero"`
	Delivery  Delivery       `json:"delivery,omitzero"`
	Lines     []Line         `json:"lines,omitempty"`
	Currency  string         `json:"currency"`
	Discounts commerce.Money `json:"discounts,omitzero"`
	Shipping  commerce.Money `json:"shipping,omitzero"`
	Tax       commerce.Money `json:"tax,omitzero"`
	Fees      commerce.Money `json:"fees,omitzero"`
	Total     commerce.Money `json:"total"`
}

// Buyer is who the agent said was buying.
type Buyer struct {
	Name  string `json:"name,omitempty"`
	Email string `json:"email,omitempty"`
	Phone string `json:"phone,omitempty"`
	TaxID string `json:"tax_id,omitempty"`
}

// Delivery is where the goods were to go, and how.
type Delivery struct {
	Option    string `json:"option,omitempty"`
	Recipient string `json:"recipient,omitempty"`
	Address   string `json:"address,omitempty"`
}

// Line is one item of the order.
type Line struct {
	ID        string         `json:"id"`
	Title     string         `json:"title"`
	Quantity  int            `json:"quantity"`
	UnitPrice commerce.Money `json:"unit_price"`
	Subtotal  commerce.Money `json:"subtotal"`
}

// Payment is what the PSP can be asked to confirm.
type Payment struct {
	// Method is pix, card, shop or none, and Handler a card's.
	Method   string    `json:"method"`
	Handler  string    `json:"handler,omitempty"`
	Account  string    `json:"account,omitempty"`
	ChargeID string    `json:"charge_id,omitempty"`
	Received []Receipt `json:"received"`
	// Returned went back without the gateway, and ShopRefunded is what the shop last showed.
	Returned     commerce.Money `json:"returned_otherwise,omitzero"`
	ShopRefunded commerce.Money `json:"refunded_in_shop,omitzero"`
}

// Receipt is money that arrived. A Pix has its end-to-end id as ID.
type Receipt struct {
	ID        string         `json:"id"`
	Amount    commerce.Money `json:"amount"`
	PaidAt    time.Time      `json:"paid_at,omitzero"`
	PaysOrder bool           `json:"pays_the_order"`
}

// Refund is money that the gateway sent back, or tried to.
type Refund struct {
	ID        string         `json:"id"`
	PaymentID string         `json:"payment_id"`
	Amount    commerce.Money `json:"amount"`
	Status    string         `json:"status"`
	Reason    string         `json:"reason,omitempty"`
	CreatedAt time.Time      `json:"created_at"`
}

// Event is something that the gateway learnt of the order after the sale.
type Event struct {
	At             time.Time `json:"at"`
	Status         string    `json:"status,omitempty"`
	Carrier        string    `json:"carrier,omitempty"`
	TrackingNumber string    `json:"tracking_number,omitempty"`
	TrackingURL    string    `json:"tracking_url,omitempty"`
	Note           string    `json:"note,omitempty"`
	InvoiceKey     string    `json:"invoice_access_key,omitempty"`
	Return         string    `json:"return,omitempty"`
	MoneyBack      string    `json:"money_back,omitempty"`
}

// Record is one request that asked for the sale; store.Evidence explains its members.
type Record struct {
	Step           string                    `json:"step"`
	TakenAt        time.Time                 `json:"taken_at"`
	Protocol       string                    `json:"protocol"`
	Identity       string                    `json:"identity,omitempty"`
	Proof          string                    `json:"proof"`
	CustomerID     string                    `json:"customer_id,omitempty"`
	Request        Request                   `json:"request"`
	Signatures     []Signature               `json:"signatures,omitempty"`
	Terms          jsontext.Value            `json:"terms,omitzero"`
	Mandate        Mandate                   `json:"mandate,omitzero"`
	Signals        map[string]string         `json:"signals,omitempty"`
	Consent        map[commerce.Purpose]bool `json:"consent,omitempty"`
	Approved       bool                      `json:"approved_on_page,omitzero"`
	Authentication Authentication            `json:"three_d_secure,omitzero"`
}

// Request has its body as text, since the digest is of those very bytes.
type Request struct {
	Method   string            `json:"method"`
	URL      string            `json:"url"`
	Header   map[string]string `json:"header"`
	Body     string            `json:"body"`
	Redacted bool              `json:"redacted"`
}

// Signature is one of RFC 9421. Its base is empty if that held a secret.
type Signature struct {
	Base  string         `json:"base"`
	Value []byte         `json:"value"`
	Key   jsontext.Value `json:"key,omitzero"`
}

// Mandate is the buyer's signed consent. Cart is what one of AP2 v0.1 is bound to.
type Mandate struct {
	Token       string         `json:"token"`
	IssuerKey   jsontext.Value `json:"issuer_key,omitzero"`
	MerchantKey jsontext.Value `json:"merchant_key,omitzero"`
	Cart        string         `json:"cart,omitempty"`
}

// Authentication is the platform's word on 3-D Secure.
type Authentication struct {
	Outcome       string `json:"outcome"`
	ECI           string `json:"eci,omitempty"`
	TransactionID string `json:"transaction_id,omitempty"`
}
