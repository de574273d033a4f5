package alert

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// Webhook is where a merchant takes alerts.
type Webhook struct {
	url, secret string
	client      *host.Client
	timeout     time.Duration
	now         func() time.Time
}

const shortestSecret = 16

// LoadWebhook reads what resolved settings name, and is nil if they have none. Its error
// starts with a setting's path. No error quotes the URL, which may hold a secret.
func LoadWebhook(settings config.Shop, h host.Host) (_ *Webhook, err error) {
	if settings.Alerts.WebhookURL == "" {
		return nil, nil
	}
	w := &Webhook{client: h.NewClient(nil), timeout: settings.Timeouts.Webhook.Std(), now: h.Now}
	if w.url, err = resolve(h, settings.Alerts.WebhookURL); err == nil {
		_, err = host.ParseBaseURL(w.url)
	}
	if err != nil {
		return nil, fmt.Errorf("alerts.webhook_url: %w", err)
	}
	if w.secret, err = resolve(h, settings.Alerts.Secret); err != nil {
		return nil, fmt.Errorf("alerts.secret: %w", err)
	}
	if len(w.secret) < shortestSecret {
		return nil, fmt.Errorf("alerts.secret: must have %d characters or more; make one with `openssl rand -hex 32`", shortestSecret)
	}
	return w, nil
}

func resolve(h host.Host, setting string) (string, error) {
	value, err := h.Resolve(setting)
	return strings.Trim(value, "\uFEFF \t\r\n"), err
}

func (w *Webhook) post(ctx context.Context, message Message) error {
	body, err := json.Marshal(message, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, w.timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return errors.New("alerts.webhook_url is malformed")
	}
	request.Header.Set("Alert-Signature", signing.TimedHMAC(w.secret, w.now(), body))
	request.Header.Set("Webhook-Id", message.ID)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "caddy-bcp")
	reply, err := w.client.DoOnce(request)
	if err == nil && reply.Status/100 != 2 {
		return fmt.Errorf("HTTP %d", reply.Status)
	}
	return err
}
