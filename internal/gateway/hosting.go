package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/caddybcp/caddy-bcp/internal/keys"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/tenant"
)

// Hosting is how a configuration runs tenants.
type Hosting struct {
	tenant.Provider
	// Load makes a tenant's shop, loaded. It calls nobody.
	Load func(tenant.Tenant) (Shop, error)
}

// ErrNoTenant is returned for a host name that leads to none.
var ErrNoTenant = errors.New("no tenant has this host name")

// Route is where a request's host leads.
type Route struct {
	// Upstream is empty if there is none, or if the provider no longer allows it.
	ID, URL, Upstream string
	Suspended         bool
}

// Route finds a tenant by a request's Host. It reads no database.
func (s *Shops) Route(host string) (Route, error) {
	if _, err := s.node.store(); err != nil {
		return Route{}, err
	}
	t := s.node.directory.tenantAt(tenant.HostName(host))
	if t == nil || s.hosting == nil {
		return Route{}, ErrNoTenant
	}
	upstream, _ := s.hosting.UpstreamOf(t.Upstream) // listing tenants with a check tells of it
	return Route{t.ID, t.URL, upstream, t.State == store.TenantSuspended}, nil
}

// TenantOfLogin returns the id of the tenant that lists a user, or else "".
func (s *Shops) TenantOfLogin(login string) string {
	if t := s.node.directory.tenantOf(login); t != nil && s.hosting != nil {
		return t.ID
	}
	return ""
}

func (s *Shops) loadTenant(ctx context.Context, db *store.DB, id string, ring *keys.Ring) (*Shop, error) {
	stored, err := db.Tenant(ctx, id)
	if err != nil {
		return nil, err
	}
	if stored.State == store.TenantRemoved {
		return nil, errNoSuchShop
	}
	vault := s.hosting.Vault
	t, err := tenant.Unseal(stored, vault)
	if err != nil {
		return nil, err
	}
	ring.Store = db.ShopOf(stored)
	ring.Seal = func(private string) (string, error) { return vault.SealKey(id, private) }
	ring.Unseal = func(sealed string) (string, error) { return vault.OpenKey(id, sealed) }
	shop, err := s.hosting.Load(t)
	shop.Suspended = t.Suspended
	return &shop, err
}

// checkVault refuses a configuration that has let go of a key too soon.
func (s *Shops) checkVault(ctx context.Context) error {
	db, err := s.node.store()
	if err != nil || s.hosting == nil {
		return err
	}
	counts, err := db.TenantsByKey(ctx)
	for keyID, count := range counts {
		if !s.hosting.Vault.Has(keyID) {
			return fmt.Errorf("encryption_keys: %d tenants are encrypted under a key that is not listed; put it back after the new one, and run caddy bcp tenants reseal", count)
		}
	}
	return err
}

// siteAt returns the id of the shop whose own block has a host name, or else "".
func (s *Shops) siteAt(host string) string {
	for id, holder := range s.sites {
		if public, err := url.Parse(holder.site.Config.URL); err == nil && tenant.HostName(public.Host) == host {
			return id
		}
	}
	return ""
}
