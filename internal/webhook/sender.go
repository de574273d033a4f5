// Package webhook tells platforms of their orders.
package webhook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/dunglas/httpsfv"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/metrics"
	"github.com/caddybcp/caddy-bcp/internal/outbound"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/negotiation"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// Sender delivers one shop's webhooks.
type Sender struct {
	Store     *store.Shop
	Platforms *negotiation.Platforms
	Offers    map[protocol.Dialect]protocol.Offers
	Business  bcp.Business
	Key       *signing.Key
	ACP       ACP
	Timeout   time.Duration
	Now       func() time.Time
	Logger    *slog.Logger
}

var results = map[store.DeliveryStatus]string{
	store.Delivered: metrics.Delivered, store.DeliveryPending: metrics.Failed, store.DeliveryAbandoned: metrics.Abandoned,
}

// Deliver tries a delivery once and records how it went. A receiver's failure
// is no error here.
func (s *Sender) Deliver(ctx context.Context, job store.DeliverJob) error {
	delivery, err := s.Store.Delivery(ctx, job.DeliveryID)
	if err != nil || delivery.Status != store.DeliveryPending || delivery.Tries != job.Tries {
		return err
	}
	c, err := s.Store.Checkout(ctx, delivery.CheckoutID)
	if err != nil {
		return err
	}
	order := c.PlacedOrder()
	order.Events = order.Events[:delivery.Events]
	retryAfter, failure := s.send(ctx, c, *order, delivery)
	try := outcome(delivery, failure, retryAfter, s.Now())
	metrics.Webhook(results[try.Status])
	if failure != nil {
		s.Logger.Warn("webhook not delivered", "checkout", c.ID, "webhook", delivery.ID, "tries", delivery.Tries+1, "error", try.Result)
	}
	for _, attention := range try.Attention {
		attention.Log(s.Logger)
	}
	return s.Store.RecordTry(context.WithoutCancel(ctx), delivery, try)
}

func (s *Sender) send(ctx context.Context, c *store.Checkout, order commerce.Order, delivery store.Delivery) (retryAfter time.Duration, _ error) {
	if c.Platform.Protocol == protocol.ACP {
		return s.postToACP(ctx, c.Owner, order, delivery)
	}
	body, err := bcp.RenderOrder(order, s.agreementOf(c.Platform), s.Business)
	if err != nil {
		return 0, err
	}
	return s.post(ctx, s.address(ctx, c), dialectOf(c.Platform), delivery, body)
}

func dialectOf(platform store.Platform) protocol.Dialect {
	return cmp.Or(protocol.Dialect(platform.Protocol), protocol.BCP)
}

// agreementOf is what was negotiated when the order was bought, so that every
// try of a delivery has the same shape.
func (s *Sender) agreementOf(platform store.Platform) protocol.Agreement {
	dialect := dialectOf(platform)
	return s.Offers[dialect][dialect.Current()].Recall(platform.Version, platform.Capabilities)
}

// address is the webhook in the platform's profile today, so that a platform can
// mend, move or withdraw it. If the profile cannot be had, it is the one known at
// the purchase.
func (s *Sender) address(ctx context.Context, c *store.Checkout) string {
	profileURL, err := s.Platforms.ParseURL(c.Owner)
	if err != nil {
		return c.Platform.WebhookURL
	}
	platform, err := s.Platforms.Resolve(ctx, profileURL)
	if err != nil {
		return c.Platform.WebhookURL
	}
	agreement, err := negotiation.Agree(s.Offers[dialectOf(c.Platform)], platform.Profile)
	if err != nil {
		return c.Platform.WebhookURL
	}
	return agreement.WebhookURL
}

// beyondASCII is what net/url leaves raw in a query, and neither HTTP nor a signature can hold.
var beyondASCII = regexp.MustCompile(`[[:^ascii:]]+`)

func (s *Sender) post(ctx context.Context, address string, dialect protocol.Dialect, delivery store.Delivery, body []byte) (retryAfter time.Duration, err error) {
	// An order holds the buyer's address, and a withdrawn URL may have a new owner.
	if address == "" {
		return 0, errors.New("the platform's profile no longer names a webhook")
	}
	target, err := protocol.ParseURL(address)
	if err != nil {
		return 0, fmt.Errorf("%w: %w", outbound.ErrForbidden, err)
	}
	// Its own error would quote the query, which may hold the platform's secret.
	if _, err := url.QueryUnescape(target.RawQuery); err != nil {
		return 0, errors.New("the query of the webhook URL is malformed")
	}
	target.RawQuery = beyondASCII.ReplaceAllStringFunc(target.RawQuery, url.QueryEscape)
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	request, err := s.signedRequest(ctx, target, dialect, delivery, body)
	if err != nil {
		return 0, err
	}
	response, err := s.Platforms.Client().Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	// Reading a short answer to its end lets the connection be used again. The body
	// of a 101 is the bare connection, which no longer heeds the timeout.
	if response.StatusCode != http.StatusSwitchingProtocols {
		_, _ = io.CopyN(io.Discard, response.Body, 4<<10)
	}
	return s.verdict(response.StatusCode, response.Header)
}

func (s *Sender) verdict(status int, header http.Header) (retryAfter time.Duration, _ error) {
	if status/100 != 2 {
		return host.RetryAfter(header, s.Now()), errors.New("HTTP " + strconv.Itoa(status))
	}
	return 0, nil
}

func (s *Sender) signedRequest(ctx context.Context, target *url.URL, dialect protocol.Dialect, delivery store.Delivery, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the webhook URL is malformed")
	}
	profile := httpsfv.NewDictionary()
	profile.Add("profile", httpsfv.NewItem(s.Business.Origin+dialect.ProfilePath(dialect.Current())))
	agent, err := httpsfv.Marshal(profile)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(protocol.OldAgentHeader, agent)
	request.Header.Set("Idempotency-Key", delivery.ID)
	request.Header.Set("Webhook-Id", delivery.ID)
	request.Header.Set("Webhook-Timestamp", strconv.FormatInt(delivery.OccurredAt.Unix(), 10))
	covered := []string{"ucp-agent", "idempotency-key", "webhook-id", "webhook-timestamp"}
	if dialect == protocol.BCP {
		request.Header.Set(protocol.AgentHeader, agent)
		covered = slices.Insert(covered, 0, "bcp-agent")
	}
	return request, s.Key.SignRequest(request, body, covered...)
}
