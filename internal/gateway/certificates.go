package gateway

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/alert"
	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/tenant"
	"github.com/caddybcp/caddy-bcp/psp"
)

func (s *Shop) certificateEnd() time.Time {
	providers := []psp.Provider{s.Pix}
	for _, card := range s.Cards {
		providers = append(providers, card.Processor)
	}
	return alert.CertificateEnd(providers...)
}

// certificateWatch notices certificates near their end, and calls nobody. A tenant is loaded,
// and let go at once, only when it or what it inherits has changed.
type certificateWatch struct {
	node *Node
	// The rest is about one configuration.
	shops     *Shops
	inherited string
	// readTo is the place up to which the tenants have been read.
	readTo   store.ChangeMark
	judgedAt time.Time
}

// Changes are looked for every certificatesEvery, and the passing of time every judgeEvery.
const (
	certificatesEvery = 2 * time.Second
	judgeEvery        = 10 * time.Minute
)

func (w *certificateWatch) look(ctx context.Context) {
	db, configurations := w.node.db.Load(), w.node.configurations()
	if db == nil || len(configurations) == 0 {
		return
	}
	if newest := configurations[0]; w.shops != newest {
		*w = certificateWatch{node: w.node, shops: newest, inherited: inheritedOf(newest.hosting)}
	}
	err := w.judge(ctx, db)
	if err == nil && w.shops.hosting != nil {
		err = w.readTenants(ctx, db)
	}
	if err != nil && ctx.Err() == nil && !isOutage(err) {
		w.node.logger.Warn("could not look at the PSP certificates", "error", err)
	}
}

func inheritedOf(hosting *Hosting) string {
	if hosting == nil {
		return ""
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%q", []byte(hosting.Defaults))
	for _, name := range slices.Sorted(maps.Keys(hosting.Files)) {
		fmt.Fprintf(digest, "%q%q", name, hosting.Files[name])
	}
	return fmt.Sprintf("%.16x", digest.Sum(nil))
}

func (w *certificateWatch) judge(ctx context.Context, db *store.DB) error {
	if time.Since(w.judgedAt) < judgeEvery {
		return nil
	}
	for id, holder := range w.shops.sites {
		if err := alert.JudgeCertificate(ctx, db.Shop(id), holder.site.certificateEnd(), w.node.logger); err != nil {
			return err
		}
	}
	ending, err := db.CertificatesEnding(ctx, time.Now().Add(calendar.CertificateNotice), w.inherited)
	for i := 0; i < len(ending) && err == nil; i++ {
		err = alert.JudgeCertificate(ctx, db.Shop(ending[i].ShopID), ending[i].ExpiresAt, w.node.logger)
	}
	if err == nil && len(ending) == 0 {
		w.judgedAt = time.Now()
	}
	return err
}

// readTenants works for a fifth of the time, since after a change of defaults all are due.
func (w *certificateWatch) readTenants(ctx context.Context, db *store.DB) error {
	for stop := time.Now().Add(certificatesEvery / 5); time.Now().Before(stop); {
		ids, next, err := db.UnreadCertificates(ctx, w.readTo, w.inherited)
		for i := 0; i < len(ids) && err == nil; i++ {
			err = w.readTenant(ctx, db, ids[i])
		}
		if err != nil {
			return err
		}
		if w.readTo = next; len(ids) == 0 {
			break
		}
	}
	return nil
}

func (w *certificateWatch) readTenant(ctx context.Context, db *store.DB, id string) error {
	stored, err := db.Tenant(ctx, id)
	if err != nil {
		return err
	}
	read := store.Certificate{ShopID: id, Revision: stored.Revision, Inherited: w.inherited}
	if stored.State == store.TenantRemoved {
		err = db.Shop(id).ResolveOwn(ctx)
	} else if shop, loads := w.load(stored); loads {
		read.ExpiresAt = shop.certificateEnd()
		err = alert.JudgeCertificate(ctx, db.Shop(id), read.ExpiresAt, w.node.logger)
	} else {
		return nil // its requests, and a listing with a check, say why
	}
	if err != nil {
		return err
	}
	return db.RecordCertificate(ctx, read)
}

func (w *certificateWatch) load(stored store.Tenant) (shop Shop, loads bool) {
	// Here no server stands ready to catch an adapter's panic.
	defer func() {
		if cause := recover(); cause != nil {
			w.node.logger.Error("an adapter panicked while its tenant was loaded", "shop", stored.ID, "error", fmt.Sprint(cause))
		}
	}()
	t, err := tenant.Unseal(stored, w.shops.hosting.Vault)
	if err == nil {
		shop, err = w.shops.hosting.Load(t)
	}
	return shop, err == nil
}
