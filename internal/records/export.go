package records

import (
	"context"
	"encoding/json/jsontext"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Export is what a shop's gateway holds of a person, to be handed to them. It has nothing
// of another buyer's, and no secret.
type Export struct {
	Shop       string             `json:"shop"`
	ExportedAt time.Time          `json:"exported_at"`
	Person     Person             `json:"person"`
	Purchases  []ExportedPurchase `json:"purchases"`
	Mentions   []Mention          `json:"mentions"`
	Evidence   []ExportedEvidence `json:"evidence"`
}

// ExportedPurchase is one of the person's own checkouts or carts.
type ExportedPurchase struct {
	Purchase
	FirstName     string                    `json:"first_name,omitempty"`
	LastName      string                    `json:"last_name,omitempty"`
	Email         string                    `json:"email,omitempty"`
	Phone         string                    `json:"phone,omitempty"`
	TaxID         string                    `json:"tax_id,omitempty"`
	CustomerID    string                    `json:"customer_id,omitempty"`
	CustomerEmail string                    `json:"customer_email,omitempty"`
	Addresses     []Address                 `json:"addresses,omitempty"`
	Consent       map[commerce.Purpose]bool `json:"consent,omitempty"`
	Claims        []string                  `json:"claims,omitempty"`
	Signals       map[string]string         `json:"signals,omitempty"`
	Attribution   map[string]string         `json:"attribution,omitempty"`
	Fields        map[string]jsontext.Value `json:"fields,omitempty"`
	CardBrand     string                    `json:"card_brand,omitempty"`
	Coupons       []string                  `json:"coupons,omitempty"`
	Items         []Item                    `json:"items"`
	Attempts      []Attempt                 `json:"attempts,omitempty"`
	Events        []Event                   `json:"events,omitempty"`
}

// Address is a destination and its recipient.
type Address struct {
	FirstName  string `json:"first_name,omitempty"`
	LastName   string `json:"last_name,omitempty"`
	Phone      string `json:"phone,omitempty"`
	Line1      string `json:"line1,omitempty"`
	Line2      string `json:"line2,omitempty"`
	City       string `json:"city,omitempty"`
	State      string `json:"state,omitempty"`
	PostalCode string `json:"postal_code,omitempty"`
	Country    string `json:"country,omitempty"`
}

// Mention is what another buyer's purchase has of the person. It has no id, since an
// anonymous checkout's is its key.
type Mention struct {
	At        time.Time                 `json:"at"`
	Addresses []Address                 `json:"addresses,omitempty"`
	Fields    map[string]jsontext.Value `json:"fields,omitempty"`
}

// ExportedEvidence is what is kept of a request that made one of the person's purchases.
type ExportedEvidence struct {
	Reference  string                    `json:"reference"`
	TakenAt    time.Time                 `json:"taken_at"`
	KeptUntil  time.Time                 `json:"kept_until"`
	CustomerID string                    `json:"customer_id,omitempty"`
	Terms      jsontext.Value            `json:"terms,omitempty"`
	Request    string                    `json:"request,omitempty"`
	Signals    map[string]string         `json:"signals,omitempty"`
	Consent    map[commerce.Purpose]bool `json:"consent,omitempty"`
}

// Export gathers a person's data.
func (s Shop) Export(ctx context.Context, typed Person) (Export, error) {
	p, err := typed.tidy()
	if err != nil {
		return Export{}, err
	}
	holdings, err := s.holdings(ctx, p)
	if err != nil {
		return Export{}, err
	}
	export := Export{Shop: s.Store.ID(), ExportedAt: s.Now().UTC().Truncate(time.Second), Person: p}
	for _, h := range holdings {
		if h.role == Buyer {
			export.Purchases = append(export.Purchases, exportOf(h.Checkout, s.Now()))
		} else {
			export.Mentions = append(export.Mentions, mentionOf(h))
		}
	}
	proofs, err := s.proofs(ctx, p, holdings)
	for _, proof := range proofs {
		if proof.role != Buyer {
			continue
		}
		for _, e := range proof.steps {
			export.Evidence = append(export.Evidence, ExportedEvidence{
				e.Reference, e.TakenAt, e.KeepUntil, e.CustomerID, jsonOf(e.Terms), string(e.Request.Body), e.Signals, e.Consent,
			})
		}
	}
	return export, err
}

func exportOf(c *store.Checkout, now time.Time) ExportedPurchase {
	buyer, extras := c.Terms.Buyer, c.Terms.Extras
	p := ExportedPurchase{
		Purchase: purchaseOf(c, now), FirstName: buyer.FirstName, LastName: buyer.LastName, Email: buyer.Email, Phone: buyer.Phone, TaxID: buyer.TaxID,
		CustomerID: extras.Customer.ID, CustomerEmail: extras.Customer.Email, Consent: extras.Consent.Granted, Claims: extras.Claims,
		Signals: extras.Signals, Attribution: extras.Attribution, Fields: map[string]jsontext.Value{},
		CardBrand: c.Terms.CardBrand, Coupons: c.Terms.Coupons, Items: itemsOf(c), Attempts: attemptsOf(c),
	}
	for i := range p.Attempts {
		p.Attempts[i].Account = "" // it is the seller's
	}
	for _, destination := range c.Terms.Delivery.Destinations {
		p.Addresses = append(p.Addresses, addressOf(destination.Address))
	}
	for name, value := range extras.Fields {
		p.Fields[name] = jsonOf(value)
	}
	if c.Order != nil {
		for _, event := range c.Order.Events {
			status, detail := describe(event)
			if event.Return != nil && event.Return.Reason != "" {
				detail += ", " + event.Return.Reason
			}
			p.Events = append(p.Events, Event{At: event.At, Kind: "order", Status: status, Detail: detail + event.Note})
		}
	}
	return p
}

func mentionOf(h holding) Mention {
	m := Mention{At: h.CreatedAt, Fields: map[string]jsontext.Value{}}
	for _, i := range h.destinations {
		m.Addresses = append(m.Addresses, addressOf(h.Terms.Delivery.Destinations[i].Address))
	}
	for _, name := range h.fields {
		m.Fields[name] = jsonOf(h.Terms.Extras.Fields[name])
	}
	return m
}

func addressOf(a commerce.Address) Address {
	return Address{a.FirstName, a.LastName, a.Phone, a.Line1, a.Line2, a.City, a.State, a.PostalCode, a.Country}
}

// jsonOf quotes what is not JSON.
func jsonOf(text string) jsontext.Value {
	if value := jsontext.Value(text); value.IsValid() {
		return value
	}
	quoted, _ := jsontext.AppendQuote(nil, text) // it replaces what is not UTF-8
	return quoted
}
