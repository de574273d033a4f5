package legacyshop

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"time"
)

var webhookClient = &http.Client{
	Timeout: 5 * time.Second,
	// With no retry, a kept connection that has gone stale would lose a webhook.
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// SetWebhookURL replaces Options.WebhookURL, for a gateway that starts after
// the shop.
func (s *Shop) SetWebhookURL(url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.webhookURL = url
}

// notify tells of a changed order once, in the background, and never learns
// whether anyone heard. The caller holds the lock.
func (s *Shop) notify(orderID string) {
	if s.webhookURL == "" || s.open.Err() != nil {
		return
	}
	body := fmt.Appendf(nil, `{"pedido":%q}`, orderID)
	request, err := http.NewRequestWithContext(s.open, http.MethodPost, s.webhookURL, bytes.NewReader(body))
	if err != nil {
		return
	}
	signature := hmac.New(sha256.New, []byte(s.webhookSecret))
	signature.Write(body)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Assinatura", hex.EncodeToString(signature.Sum(nil)))

	s.webhooks.Go(func() {
		if response, err := webhookClient.Do(request); err == nil {
			response.Body.Close()
		}
	})
}
