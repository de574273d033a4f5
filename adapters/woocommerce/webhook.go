package woocommerce

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
)

// A note changes nothing in its order, so only the action behind it can tell.
var topics = []string{"order.updated", "order.deleted", "action.woocommerce_new_customer_note"}

type webhooks struct {
	// url is empty if none are to be registered.
	url, secret string

	mu     sync.Mutex
	nextAt time.Time
}

// webhookSecret is hexadecimal, as the shop signs with another secret than it was
// given if that has a character of HTML's.
func webhookSecret(consumerSecret string) string {
	return hex.EncodeToString(sign(consumerSecret, []byte("caddy-bcp webhook")))
}

func sign(secret string, message []byte) []byte {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(message)
	return mac.Sum(nil)
}

var ping = regexp.MustCompile(`^webhook_id=\d+$`)

// ChangedOrders implements [adapters.Notifier].
func (s *Shop) ChangedOrders(notification adapters.Notification) ([]string, error) {
	// The shop signs no ping, and counts one that is refused as a failure.
	if ping.Match(notification.Body) {
		return nil, nil
	}
	signature, err := base64.StdEncoding.DecodeString(notification.Header.Get("X-WC-Webhook-Signature"))
	if err != nil || !hmac.Equal(signature, sign(s.webhooks.secret, notification.Body)) {
		return nil, errors.New("the signature is not that of a webhook which the gateway registered")
	}
	about, _ := decoded[struct {
		ID   scalar `json:"id"`
		Note struct {
			Order scalar `json:"order_id"`
		} `json:"arg"`
	}](notification.Body)
	return slices.DeleteFunc([]string{string(about.ID), string(about.Note.Order)}, func(id string) bool { return id == "" }), nil
}

// tendWebhooks fails nothing: polling finds whatever a webhook would have told.
func (s *Shop) tendWebhooks(ctx context.Context) {
	if !s.webhooks.due(s.host.Now()) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if err := s.registerWebhooks(ctx); err != nil {
		s.host.Logger.WarnContext(ctx, "the shop's webhooks could not be registered, so orders are only polled; trying again in an hour", "error", err)
	}
}

func (w *webhooks) due(now time.Time) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.url == "" || now.Before(w.nextAt) {
		return false
	}
	w.nextAt = now.Add(time.Hour)
	return true
}

type webhook struct {
	ID     int64  `json:"id,omitzero"`
	Name   string `json:"name,omitempty"`
	Status string `json:"status,omitempty"`
	Topic  string `json:"topic,omitempty"`
	URL    string `json:"delivery_url,omitempty"`
	Secret string `json:"secret,omitempty"`
}

type webhookChanges struct {
	Create []webhook `json:"create,omitempty"`
	Update []webhook `json:"update,omitempty"`
	Delete []int64   `json:"delete,omitempty"`
}

func (s *Shop) registerWebhooks(ctx context.Context) error {
	var existing []webhook
	for page := int64(1); len(existing) == int(page-1)*perPage; page++ {
		var some []webhook
		list := get(restAPI+"webhooks", "id,name,status,topic,delivery_url", "per_page", idText(perPage), "page", idText(page), "orderby", "id", "order", "asc")
		if err := s.api.do(ctx, list, &some); err != nil {
			return err
		}
		existing = append(existing, some...)
	}
	changes := s.webhooks.changesTo(existing)
	if len(changes.Create)+len(changes.Update)+len(changes.Delete) == 0 {
		return nil
	}
	var answer map[string][]struct {
		Error *objection `json:"error"`
	}
	if err := s.api.do(ctx, change(http.MethodPost, restAPI+"webhooks/batch", changes), &answer); err != nil {
		return err
	}
	for _, entry := range slices.Concat(answer["create"], answer["update"], answer["delete"]) {
		if entry.Error != nil {
			return entry.Error
		}
	}
	return nil
}

// changesTo leaves one webhook of ours for each topic. One that the shop has
// disabled is revived, and one that the merchant has paused is not.
func (w *webhooks) changesTo(existing []webhook) (changes webhookChanges) {
	const prefix = "caddy-bcp "
	// A secret cannot be read back, so the name tells which one it is.
	name := prefix + hex.EncodeToString(sign(w.secret, []byte("name"))[:4])
	for _, topic := range topics {
		ours := slices.DeleteFunc(slices.Clone(existing), func(h webhook) bool {
			return h.URL != w.url || h.Topic != topic || !strings.HasPrefix(h.Name, prefix)
		})
		if len(ours) == 0 {
			changes.Create = append(changes.Create, webhook{Name: name, Status: "active", Topic: topic, URL: w.url, Secret: w.secret})
			continue
		}
		if kept := ours[0]; kept.Name != name || kept.Status == "disabled" {
			mended := webhook{ID: kept.ID, Name: name, Secret: w.secret}
			if kept.Status == "disabled" {
				mended.Status = "active"
			}
			changes.Update = append(changes.Update, mended)
		}
		for _, double := range ours[1:] {
			changes.Delete = append(changes.Delete, double.ID)
		}
	}
	return changes
}
