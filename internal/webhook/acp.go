package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/translate/acp"
)

// ACP is where that protocol's platforms take their orders.
type ACP struct {
	Seller acp.Seller
	// client is not guarded: the operator names these addresses.
	client    *host.Client
	receivers map[string]receiver
}

type receiver struct{ url, secret string }

// LoadACP reads the secrets that resolved settings name. Its error starts with a setting's path.
func LoadACP(platforms []config.ACPPlatform, h host.Host) (loaded ACP, err error) {
	loaded.receivers = map[string]receiver{}
	for i, platform := range platforms {
		secret, err := h.Resolve(platform.WebhookSecret)
		if err != nil {
			return loaded, fmt.Errorf("acp.platforms.%d.webhook_secret: %w", i, err)
		}
		if platform.WebhookURL == "" {
			continue
		}
		if secret = strings.Trim(secret, "\uFEFF \t\r\n"); secret == "" {
			return loaded, fmt.Errorf("acp.platforms.%d.webhook_secret: is empty, so anyone could sign with it", i)
		}
		loaded.receivers[platform.Identity()] = receiver{platform.WebhookURL, secret}
	}
	if len(loaded.receivers) > 0 {
		loaded.client = h.NewClient(nil)
	}
	return loaded, nil
}

func (s *Sender) postToACP(ctx context.Context, owner string, order commerce.Order, delivery store.Delivery) (retryAfter time.Duration, _ error) {
	to, known := s.ACP.receivers[owner]
	if !known {
		return 0, errors.New("the configuration no longer has a webhook_url for " + owner)
	}
	body, err := s.ACP.Seller.RenderEvent(order)
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.url, bytes.NewReader(body))
	if err != nil {
		return 0, errors.New("the webhook URL is malformed")
	}
	now := s.Now()
	request.Header.Set("Merchant-Signature", signing.TimedHMAC(to.secret, now, body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("API-Version", protocol.ACPVersion)
	request.Header.Set("Timestamp", now.UTC().Format(time.RFC3339))
	// ACP's events have no id, so this is all that tells a retry.
	request.Header.Set("Request-Id", delivery.ID)
	reply, err := s.ACP.client.Do(request)
	if err != nil {
		return 0, err
	}
	return s.verdict(reply.Status, reply.Header)
}
