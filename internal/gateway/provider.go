package gateway

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"

	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/tenant"
)

// Provider does what a hosting provider's commands ask.
type Provider struct {
	*Hosting
	shops *Shops
	db    *store.DB
}

// Provider is that of the running configuration.
func (s *Shops) Provider(ctx context.Context) (Provider, error) {
	if s.hosting == nil {
		return Provider{}, Mistaken.errorf("the running configuration has no bcp_tenants block")
	}
	db, err := s.caughtUp(ctx)
	return Provider{s.hosting, s, db}, err
}

// Terms go with every wish that writes tenants.
type Terms struct {
	// DryRun checks everything, and changes nothing.
	DryRun bool `json:"dry_run,omitzero"`
	// StopWatching gives up the charges that have ended and are watched for a late payment.
	StopWatching bool `json:"stop_watching,omitzero"`
	// SameShop vouches that a new address or adapter leads to the shop that has the tenant's orders.
	SameShop bool `json:"same_shop,omitzero"`
}

// TenantWish has a tenant to add, or a JSON merge patch with the id of one to change.
type TenantWish struct {
	Terms
	Tenant jsontext.Value `json:"tenant"`
}

// RemoveWish names a tenant to remove.
type RemoveWish struct {
	Terms
	ID string `json:"id"`
}

// ApplyWish has tenants as they are to be. Secrets, files and suspended stay as they are
// unless they are given, so that a list of tenants need hold no secret.
type ApplyWish struct {
	Terms
	Tenants []jsontext.Value `json:"tenants"`
	// Prune removes all others.
	Prune bool `json:"prune,omitzero"`
}

// AddTenant adds one.
func (p Provider) AddTenant(ctx context.Context, wish TenantWish) (TenantsReport, error) {
	b := p.newBatch(wish.Terms)
	return b.end(ctx, b.put(ctx, wish.Tenant, func(stored *tenant.Tenant) (tenant.Tenant, error) {
		if stored != nil {
			return tenant.Tenant{}, errors.New("a tenant has this id already")
		}
		return tenant.Tenant{}.Replaced(wish.Tenant)
	}))
}

var errNoSuchTenant = errors.New("no tenant has this id")

// ChangeTenant patches one, which is also how it is suspended and resumed.
func (p Provider) ChangeTenant(ctx context.Context, wish TenantWish) (TenantsReport, error) {
	b := p.newBatch(wish.Terms)
	return b.end(ctx, b.put(ctx, wish.Tenant, func(stored *tenant.Tenant) (tenant.Tenant, error) {
		if stored == nil {
			return tenant.Tenant{}, errNoSuchTenant
		}
		return stored.Patched(wish.Tenant)
	}))
}

// RemoveTenant deletes one's settings, secrets and keys, and frees its names. Its orders stay.
func (p Provider) RemoveTenant(ctx context.Context, wish RemoveWish) (TenantsReport, error) {
	b := p.newBatch(wish.Terms)
	b.remove(tenant.TidyID(wish.ID))
	return b.end(ctx, nil)
}

// ApplyTenants makes all the changes, or none.
func (p Provider) ApplyTenants(ctx context.Context, wish ApplyWish) (TenantsReport, error) {
	if len(wish.Tenants) == 0 {
		return TenantsReport{}, Mistaken.errorf("the list has no tenant")
	}
	b := p.newBatch(wish.Terms)
	for _, described := range wish.Tenants {
		if err := b.put(ctx, described, func(stored *tenant.Tenant) (tenant.Tenant, error) {
			if stored == nil {
				stored = new(tenant.Tenant)
			}
			return stored.Replaced(described)
		}); err != nil {
			return b.end(ctx, err)
		}
	}
	for _, t := range p.shops.node.directory.hosted() {
		if wish.Prune && !b.named[t.ID] {
			b.remove(t.ID)
		}
	}
	return b.end(ctx, nil)
}

// ResealTenants encrypts under the first key all that is under another.
func (p Provider) ResealTenants(ctx context.Context, wish Terms) (TenantsReport, error) {
	b := p.newBatch(wish)
	for _, t := range p.shops.node.directory.hosted() {
		if err := b.reseal(ctx, t.ID); err != nil {
			return b.end(ctx, err)
		}
	}
	return b.end(ctx, nil)
}

// ListWish asks for all tenants, or for the one with an id or a host name.
type ListWish struct {
	ID string `json:"id,omitempty"`
	// Check loads each, under the provider's settings as they are now.
	Check bool `json:"check,omitzero"`
}

// ListTenants tells of each by itself, so that any number fits.
func (p Provider) ListTenants(ctx context.Context, wish ListWish, emit func(tenant.Listed) error) error {
	directory := &p.shops.node.directory
	var all []*store.Tenant
	switch withID, atHost := directory.tenant(tenant.TidyID(wish.ID)), directory.tenantAt(tenant.HostName(wish.ID)); {
	case wish.ID == "":
		all = directory.hosted()
	case isHosted(withID):
		all = append(all, withID)
	case atHost != nil:
		all = append(all, atHost)
	default:
		return Mistaken.errorf("no tenant has the id or host name %q", wish.ID)
	}
	for _, known := range all {
		stored, err := p.db.Tenant(ctx, known.ID)
		if err != nil {
			return err
		}
		if stored.State == store.TenantRemoved {
			continue
		}
		t, problem := tenant.Unseal(stored, p.Vault)
		if problem == nil && wish.Check {
			_, _, problem = p.validate(t)
		}
		listed := t.Listed()
		if problem != nil {
			listed.Problem = problem.Error()
		}
		if err := emit(listed); err != nil {
			return err
		}
	}
	return nil
}

// idOf is empty if a description has none, which checking it will then say.
func idOf(described jsontext.Value) string {
	var named struct {
		ID string `json:"id"`
	}
	_ = json.Unmarshal(described, &named)
	return tenant.TidyID(named.ID)
}
