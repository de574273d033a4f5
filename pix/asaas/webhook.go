package asaas

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

const mostWebhooks = 10

// A Pix sends PAYMENT_RECEIVED, and PAYMENT_CONFIRMED only when it is held.
var events = []string{
	"PAYMENT_RECEIVED", "PAYMENT_CONFIRMED", "PAYMENT_DELETED", "PAYMENT_RESTORED",
	"PAYMENT_REFUNDED", "PAYMENT_PARTIALLY_REFUNDED", "PAYMENT_REFUND_IN_PROGRESS", "PAYMENT_REFUND_DENIED",
	"PAYMENT_CHARGEBACK_REQUESTED",
}

type webhook struct {
	ID          string   `json:"id,omitempty"`
	Name        string   `json:"name"`
	URL         string   `json:"url"`
	Email       string   `json:"email,omitempty"`
	APIVersion  int      `json:"apiVersion,omitzero"`
	Enabled     bool     `json:"enabled"`
	Interrupted bool     `json:"interrupted"`
	AuthToken   string   `json:"authToken,omitempty"`
	SendType    string   `json:"sendType"`
	Events      []string `json:"events"`
}

func (w webhook) notifies() bool { return w.Enabled && !w.Interrupted }

func (c *Client) listWebhooks(ctx context.Context) ([]webhook, error) {
	return list[webhook](ctx, c, "listing the webhooks", "/webhooks", url.Values{})
}

// Webhooks leaves out those that are disabled, or whose queue Asaas has paused.
func (c *Client) Webhooks(ctx context.Context) (addresses []string, _ error) {
	all, err := c.listWebhooks(ctx)
	for _, hook := range all {
		if hook.notifies() {
			addresses = append(addresses, hook.URL)
		} else if hook.URL == c.host.WebhookURL {
			c.host.Logger.WarnContext(ctx, "the gateway's webhook is paused or disabled at Asaas; register it again to resume it")
		}
	}
	return addresses, err
}

// RegisterWebhook adds the gateway's webhook beside the others, and so never displaces
// one. If it is there but paused, or has another token, it is mended.
func (c *Client) RegisterWebhook(ctx context.Context, _ bool) error {
	switch {
	case c.host.WebhookURL == "":
		return misconfigured("the gateway has no public URL")
	case c.config.WebhookToken == "" || c.config.WebhookEmail == "":
		return misconfigured("set webhook_token and webhook_email")
	}
	all, err := c.listWebhooks(ctx)
	if err != nil {
		return err
	}
	// Asaas never shows a token again, so the name tells which one it has.
	fingerprint := sha256.Sum256([]byte(c.config.WebhookToken))
	wanted := webhook{
		Name: fmt.Sprintf("%s %x", ownName, fingerprint[:4]), URL: c.host.WebhookURL, AuthToken: c.config.WebhookToken,
		// In the sequential mode one failing event holds back all the rest.
		Enabled: true, SendType: "NON_SEQUENTIALLY", Events: events,
	}
	call := rest.Call{Purpose: "registering the webhook", Body: &wanted}
	switch i := slices.IndexFunc(all, func(hook webhook) bool { return hook.URL == wanted.URL }); {
	case i >= 0 && all[i].notifies() && all[i].Name == wanted.Name && holdsAll(all[i].Events, events):
		return nil
	case i >= 0:
		call.Method, call.Path = http.MethodPut, "/webhooks/"+url.PathEscape(all[i].ID)
	case len(all) >= mostWebhooks:
		return misconfigured("the account has all the ten webhooks that Asaas allows; delete one there")
	default:
		call.Method, call.Path, wanted.Email, wanted.APIVersion = http.MethodPost, "/webhooks", c.config.WebhookEmail, 3
	}
	answer, err := c.api.Send(ctx, call)
	if err != nil {
		return err
	}
	if answer.IsRejection() {
		return answer.Fail(commerce.Misconfigured, "the URL must be public, and webhook_token must have no run of digits or of one letter")
	}
	return answer.Decode(new(webhook))
}

func holdsAll(have, want []string) bool {
	return !slices.ContainsFunc(want, func(event string) bool { return !slices.Contains(have, event) })
}

func misconfigured(advice string) error {
	return commerce.Fail(commerce.Misconfigured, errors.New("registering the webhook: "+advice))
}

// ChangedCharges returns the reference of the gateway's charge that an event is about.
// Any other event is no error, since fifteen refusals in a row pause the queue.
func (c *Client) ChangedCharges(notification psp.Notification) ([]string, error) {
	if len(bytes.TrimSpace(notification.Body)) == 0 {
		return nil, nil
	}
	token := c.config.WebhookToken
	if token != "" && subtle.ConstantTimeCompare([]byte(notification.Header.Get("Asaas-Access-Token")), []byte(token)) != 1 {
		return nil, rest.Invalid("the notification's token is missing or wrong; check webhook_token, and register the webhook again")
	}
	var event struct {
		Payment struct {
			Reference rest.ID `json:"externalReference"`
		} `json:"payment"`
	}
	if rest.Unmarshal(notification.Body, &event) != nil {
		return nil, rest.Invalid("the notification is not an event from Asaas")
	}
	if reference := string(event.Payment.Reference); rest.IsGatewayID(reference) {
		return []string{reference}, nil
	}
	return nil, nil
}
