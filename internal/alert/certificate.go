package alert

import (
	"context"
	"log/slog"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/psp"
)

// CertificateEnd is the soonest among providers, any of which may be nil. It is zero if none has one.
func CertificateEnd(providers ...psp.Provider) (soonest time.Time) {
	for _, provider := range providers {
		if holder, holds := provider.(psp.CertificateHolder); holds {
			soonest = calendar.Earliest(soonest, holder.CertificateExpiry())
		}
	}
	return soonest
}

// JudgeCertificate opens or closes a shop's case, given when its certificate ends.
func JudgeCertificate(ctx context.Context, shop *store.Shop, end time.Time, logger *slog.Logger) error {
	if end.IsZero() || time.Until(end) > calendar.CertificateNotice {
		return shop.ResolveAll(ctx, store.KindCertificateEnding)
	}
	a := store.Attention{
		Kind:   store.KindCertificateEnding,
		Detail: "The client certificate for the PSP is valid until " + end.UTC().Format(time.RFC3339) + ". Get a new one from the PSP and load it, which closes this case.",
	}
	opened, err := shop.Open(ctx, a)
	if opened {
		a.Log(logger.With("shop", shop.ID()))
	}
	return err
}
