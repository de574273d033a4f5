package mercadopago

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

// ChangedCharges returns the id of the payment that a notification is about. An
// application has one webhook for Pix and cards, so it may be of either.
func (c *Client) ChangedCharges(notification psp.Notification) ([]string, error) {
	var event struct {
		Type string `json:"type"`
		Data struct {
			ID rest.ID `json:"id"`
		} `json:"data"`
	}
	if len(bytes.TrimSpace(notification.Body)) > 0 && rest.Unmarshal(notification.Body, &event) != nil {
		return nil, rest.Invalid("the notification is not Mercado Pago's")
	}
	query := notification.Query
	// The query comes first: only it is signed. Its topic and id are the older form, IPN.
	topic := cmp.Or(query.Get("type"), query.Get("topic"), event.Type)
	id := cmp.Or(query.Get("data.id"), query.Get("id"), string(event.Data.ID))
	if topic != "payment" || !idPattern.MatchString(id) {
		return nil, nil
	}
	if c.config.WebhookSecret != "" && !isSigned(notification, c.config.WebhookSecret) {
		return nil, rest.Invalid("the notification's signature is missing or wrong; check webhook_secret")
	}
	return []string{id}, nil
}

// isSigned ignores the signature's age: retries come for days, and a replay only
// causes a read.
func isSigned(notification psp.Notification, secret string) bool {
	parts := map[string]string{}
	for part := range strings.SplitSeq(notification.Header.Get("X-Signature"), ",") {
		name, value, _ := strings.Cut(part, "=")
		parts[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	mac := hmac.New(sha256.New, []byte(secret))
	for _, pair := range [][2]string{
		{"id", notification.Query.Get("data.id")}, {"request-id", notification.Header.Get("X-Request-Id")}, {"ts", parts["ts"]},
	} {
		if pair[1] != "" {
			mac.Write([]byte(pair[0] + ":" + pair[1] + ";"))
		}
	}
	given, err := hex.DecodeString(parts["v1"])
	return err == nil && parts["ts"] != "" && hmac.Equal(given, mac.Sum(nil))
}
