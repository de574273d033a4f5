package woocommerce

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Config says where a shop is and how to get in. URL, Key and Secret may hold
// {env.NAME} and {file.PATH}.
type Config struct {
	// URL is where the gateway reaches WordPress, with its folder if it has one.
	// It need not be the address that buyers see.
	URL string `json:"url"`
	// Key and Secret are a REST API key with read and write permission.
	Key    string `json:"key"`
	Secret string `json:"secret"`
	// Statuses says what the shop's own order statuses mean, by their slugs:
	// held, paid, shipped, delivered, canceled or refunded. One that is not listed
	// counts as paid if the order has a date of payment, and else as held.
	Statuses map[string]string `json:"statuses,omitempty"`
	// InvoiceField names an order's custom field that holds the access key of its
	// NF-e. Those of the Webmania and Melhor Envio plugins are read without it.
	InvoiceField string `json:"nfe_field,omitempty"`
	PixPlugin
	// NoWebhooks keeps the gateway from registering webhooks in the shop. Changes
	// to orders are then found by polling alone.
	NoWebhooks bool `json:"no_webhooks,omitempty"`
}

// PixPlugin names the payment plugin through which the shop takes Pix by itself.
// Only `pix shop` needs it.
type PixPlugin struct {
	// Method is the id of its payment method, such as woo-mercado-pago-pix.
	Method string `json:"pix_method,omitempty"`
	// CodeField is the order's custom field in which it leaves the "copia e cola".
	CodeField string `json:"pix_code_field,omitempty"`
	// ExpiryField is the one for its expiry, in RFC 3339 or Unix seconds. It is optional.
	ExpiryField string `json:"pix_expiry_field,omitempty"`
}

// Validate checks what can be checked without reading a secret.
func (c Config) Validate() error {
	const where = "make one in WooCommerce, under Settings, Advanced, REST API, with Read/Write permission"
	switch {
	case c.URL == "":
		return errors.New("url: the shop's address is missing")
	case c.Key == "":
		return errors.New("key: the consumer key is missing; " + where)
	case c.Secret == "":
		return errors.New("secret: the consumer secret is missing; " + where)
	case c.PixPlugin != PixPlugin{} && c.Method == "":
		return errors.New("pix_method: the id of the shop's payment method is missing")
	case c.Method != "" && c.CodeField == "":
		return errors.New("pix_code_field: name the order's custom field in which the plugin leaves its Pix")
	}
	_, err := c.statuses()
	return err
}

var meanings = []commerce.OrderStatus{
	commerce.OrderHeld, commerce.OrderPaid, commerce.OrderShipped, commerce.OrderDelivered, commerce.OrderCanceled, commerce.OrderRefunded,
}

// fixedStatuses are those that the adapter's own moves depend on.
var fixedStatuses = map[string]commerce.OrderStatus{
	statusDraft:      commerce.OrderHeld,
	statusPending:    commerce.OrderHeld,
	statusOnHold:     commerce.OrderHeld,
	statusProcessing: commerce.OrderPaid,
	statusCancelled:  commerce.OrderCanceled,
	"refunded":       commerce.OrderRefunded,
	"trash":          commerce.OrderCanceled,
	// A failed order can still be paid, and keeps its stock until it is cancelled.
	statusFailed: commerce.OrderHeld,
}

func (c Config) statuses() (map[string]commerce.OrderStatus, error) {
	statuses := map[string]commerce.OrderStatus{
		statusCompleted: commerce.OrderShipped,
		"shipped":       commerce.OrderShipped,
		"delivered":     commerce.OrderDelivered,
	}
	for _, name := range slices.Sorted(maps.Keys(c.Statuses)) {
		// The back office shows slugs with the prefix, and the API without.
		slug, meaning := strings.TrimPrefix(strings.ToLower(name), "wc-"), commerce.OrderStatus(c.Statuses[name])
		switch {
		case !slices.Contains(meanings, meaning):
			return nil, fmt.Errorf("status: %q cannot mean %q; choose from %v", name, meaning, meanings)
		case fixedStatuses[slug] != "":
			return nil, fmt.Errorf("status: the meaning of %q is fixed", name)
		case slug == statusCompleted && !meaning.Paid():
			return nil, fmt.Errorf("status: %q can mean only paid, shipped or delivered", name)
		}
		statuses[slug] = meaning
	}
	maps.Copy(statuses, fixedStatuses)
	return statuses, nil
}
