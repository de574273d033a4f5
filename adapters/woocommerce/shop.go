// Package woocommerce sells from a WooCommerce shop, with no plugin installed
// in it. Prices come from the Store API, which the storefront itself uses, and
// orders are moved through the REST API, with the merchant's key.
//
// The JSON of its Config is kept from release to release, but the package is no part of the
// promised API.
package woocommerce

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

// Shop is one WooCommerce shop.
type Shop struct {
	api          *api
	host         host.Host
	statuses     map[string]commerce.OrderStatus
	invoiceField string
	pix          PixPlugin
	turns        turns
	marks        *marks
	webhooks     webhooks
	storefront   memo[storefront]
	categories   memo[[]term]
}

// New checks the configuration and makes the adapter. It makes no call.
func New(config Config, h host.Host) (*Shop, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	for _, setting := range []struct {
		name  string
		value *string
	}{{"url", &config.URL}, {"key", &config.Key}, {"secret", &config.Secret}} {
		resolved, err := h.Resolve(*setting.value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", setting.name, err)
		}
		*setting.value = strings.Trim(resolved, " \t\r\n"+byteOrderMark)
	}
	base, err := host.ParseBaseURL(config.URL)
	switch {
	case err != nil:
		return nil, fmt.Errorf("url: %w", err)
	case base.RawQuery != "" || strings.Contains(base.Path+"/", "/wp-json/"):
		return nil, errors.New("url: give the address of the shop itself, with no query and no /wp-json")
	case strings.HasPrefix(config.Key, "cs_"):
		return nil, errors.New("key: this is the consumer secret; the key starts with ck_")
	case strings.HasPrefix(config.Secret, "ck_"):
		return nil, errors.New("secret: this is the consumer key; the secret starts with cs_")
	}
	statuses, err := config.statuses()
	if err != nil {
		return nil, err
	}
	shop := &Shop{
		api:          &api{client: h.NewShopClient(base), base: base, key: config.Key, secret: config.Secret, host: h},
		host:         h,
		statuses:     statuses,
		invoiceField: config.InvoiceField,
		pix:          config.PixPlugin,
		turns:        newTurns(),
		marks:        newMarks(),
	}
	shop.webhooks.secret = webhookSecret(config.Secret)
	if !config.NoWebhooks {
		shop.webhooks.url = h.WebhookURL
	}
	return shop, nil
}

// settlingTime is how long PHP may go on with a request after its client has
// left. Its own limit of 30 seconds leaves out the time spent waiting for mail.
const settlingTime = 2 * time.Minute

// Traits implements [adapters.Describer].
func (s *Shop) Traits() adapters.Traits {
	traits := adapters.Traits{SettlingTime: settlingTime, EmailsBuyer: true, RecordsConsent: true, ReadsInvoices: true, CancelsPaid: true}
	if s.pix.Method == "" {
		traits.Lacks = []adapters.Operation{adapters.OpIssuePix}
	} else {
		traits.Requires = []commerce.Field{commerce.FieldLastName} // as the storefront's checkout does
	}
	return traits
}
