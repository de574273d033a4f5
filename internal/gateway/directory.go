package gateway

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

// directory is a node's copy of which tenants there are. Storefronts are routed by it, and
// so need no database.
type directory struct {
	// refreshing keeps an older reading from being applied after a newer one.
	refreshing sync.Mutex
	latest     int64

	mu sync.RWMutex
	// revisions has the last change of each shop's tenant or keys.
	revisions map[string]int64
	// What these hold is never modified.
	byID, byHost, byLogin map[string]*store.Tenant
}

func (d *directory) refresh(ctx context.Context, db *store.DB) error {
	d.refreshing.Lock()
	defer d.refreshing.Unlock()
	changes, err := db.ChangesSince(ctx, d.latest)
	if err != nil || len(changes) == 0 {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.revisions == nil {
		d.revisions, d.byID, d.byHost, d.byLogin = map[string]int64{}, map[string]*store.Tenant{}, map[string]*store.Tenant{}, map[string]*store.Tenant{}
	}
	// All old names go before any new one comes, since tenants may have swapped them.
	for _, change := range changes {
		if old := d.byID[change.ShopID]; old != nil {
			for _, name := range old.Hosts {
				delete(d.byHost, name)
			}
			for _, name := range old.Logins {
				delete(d.byLogin, name)
			}
		}
	}
	for _, change := range changes {
		d.latest, d.revisions[change.ShopID] = change.Revision, change.Revision
		if t := change.Tenant; t != nil {
			d.byID[t.ID] = t
			for _, name := range t.Hosts {
				d.byHost[name] = t
			}
			for _, name := range t.Logins {
				d.byLogin[name] = t
			}
		}
	}
	return nil
}

func (d *directory) revision(shopID string) int64 {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.revisions[shopID]
}

// tenant, tenantAt and tenantOf return nil if there is none. Only the first finds one that
// has been removed.
func (d *directory) tenant(id string) *store.Tenant      { return d.find(&d.byID, id) }
func (d *directory) tenantAt(host string) *store.Tenant  { return d.find(&d.byHost, host) }
func (d *directory) tenantOf(login string) *store.Tenant { return d.find(&d.byLogin, login) }

func (d *directory) find(index *map[string]*store.Tenant, name string) *store.Tenant {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return (*index)[name]
}

func isHosted(t *store.Tenant) bool { return t != nil && t.State != store.TenantRemoved }

// hosted lists, by id, the tenants that have not been removed.
func (d *directory) hosted() []*store.Tenant {
	d.mu.RLock()
	all := slices.Collect(maps.Values(d.byID))
	d.mu.RUnlock()
	all = slices.DeleteFunc(all, func(t *store.Tenant) bool { return !isHosted(t) })
	slices.SortFunc(all, func(a, b *store.Tenant) int { return strings.Compare(a.ID, b.ID) })
	return all
}
