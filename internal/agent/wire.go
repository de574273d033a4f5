package agent

import (
	"fmt"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// Checkout is as much of a checkout response as the agent reads.
type Checkout struct {
	UCP struct {
		Version  string `json:"version"`
		Services map[string][]struct {
			Config struct {
				Delegate []string `json:"delegate"`
			} `json:"config"`
		} `json:"services"`
	} `json:"ucp"`
	ID          string    `json:"id"`
	Status      string    `json:"status"`
	ContinueURL string    `json:"continue_url"`
	Totals      []Total   `json:"totals"`
	Messages    []Message `json:"messages"`
	Order       struct {
		ID        string `json:"id"`
		Label     string `json:"label"`
		Permalink string `json:"permalink_url"`
	} `json:"order"`
	Fulfillment struct {
		Methods []struct {
			Groups []struct {
				Options []ShippingOption `json:"options"`
			} `json:"groups"`
		} `json:"methods"`
	} `json:"fulfillment"`
	Payment struct {
		Instruments []struct {
			Credential struct {
				Code string `json:"copia_e_cola"`
			} `json:"credential"`
		} `json:"instruments"`
	} `json:"payment"`
}

// Message is an error, a warning or a notice.
type Message struct {
	Severity string `json:"severity,omitempty"`
	Type     string `json:"type"`
	Code     string `json:"code"`
	Content  string `json:"content"`
}

// Product is as much of a product as the agent reads.
type Product struct {
	Variants []Variant `json:"variants"`
}

// Variant is something that can be bought.
type Variant struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Price struct {
		Amount commerce.Money `json:"amount"`
	} `json:"price"`
	Availability struct {
		// Available is nil if the shop does not say.
		Available *bool `json:"available"`
	} `json:"availability"`
}

// ShippingOption is one way to have the goods delivered.
type ShippingOption struct {
	ID     string  `json:"id"`
	Title  string  `json:"title"`
	Totals []Total `json:"totals"`
}

// Total is one line of a bill.
type Total struct {
	Type   string         `json:"type"`
	Text   string         `json:"display_text"`
	Amount commerce.Money `json:"amount"`
}

// Bill writes totals on one line.
func Bill(totals []Total) string {
	var entries []string
	for _, total := range totals {
		entries = append(entries, fmt.Sprintf("%s %s", total.Text, total.Amount))
	}
	return strings.Join(entries, " · ")
}

// Order is as much of an order as the agent reads.
type Order struct {
	ID          string  `json:"id"`
	Label       string  `json:"label"`
	CheckoutID  string  `json:"checkout_id"`
	Totals      []Total `json:"totals"`
	Fulfillment struct {
		Events []struct {
			Type     string `json:"type"`
			Tracking string `json:"tracking_number"`
		} `json:"events"`
	} `json:"fulfillment"`
}

// ShippingOptions lists the options of every group.
func (c Checkout) ShippingOptions() (options []ShippingOption) {
	for _, method := range c.Fulfillment.Methods {
		for _, group := range method.Groups {
			options = append(options, group.Options...)
		}
	}
	return options
}

// Delegations lists what a page that embeds the checkout may take on.
func (c Checkout) Delegations() (all []string) {
	for _, service := range c.UCP.Services[protocol.Shopping] {
		all = append(all, service.Config.Delegate...)
	}
	return all
}

// PixCode is the code to pay, or empty.
func (c Checkout) PixCode() string {
	if len(c.Payment.Instruments) == 0 {
		return ""
	}
	return c.Payment.Instruments[0].Credential.Code
}
