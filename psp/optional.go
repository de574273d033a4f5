package psp

import (
	"context"
	"errors"
	"time"
)

// Lister is a Provider that can list its account's money. Without it, a
// reconciliation reads only the charges that the gateway knows of.
type Lister interface {
	// Receipts lists every payment that arrived from one time up to another, for
	// charges whose reference has the form of the gateway's.
	Receipts(ctx context.Context, from, to time.Time) ([]Receipt, error)
}

// Receipt is a payment and the charge that it paid.
type Receipt struct {
	Charge ChargeKey
	Payment
}

// WebhookKeeper is a Provider whose notifications are ordered through its API.
// Only an operator's command calls it.
type WebhookKeeper interface {
	// Webhooks lists the URLs that the PSP now notifies.
	Webhooks(ctx context.Context) ([]string, error)

	// RegisterWebhook has the PSP notify the host's WebhookURL, and changes nothing if
	// it already does. Where that would displace another URL, it does so only if told
	// to, and otherwise returns an error that wraps ErrWebhookTaken.
	RegisterWebhook(ctx context.Context, displace bool) error
}

// CertificateHolder is a Provider that may prove who it is with a client certificate.
type CertificateHolder interface {
	// CertificateExpiry is when the certificate ends, or zero if there is none. It makes no call.
	CertificateExpiry() time.Time
}

// ErrWebhookTaken says that the PSP's one webhook belongs to another system.
var ErrWebhookTaken = errors.New("the PSP notifies another URL")
