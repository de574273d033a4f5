package gateway

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/keys"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/negotiation"
)

// Shops are the gateways of one configuration, by shop id. Each is made when it is
// needed, and again when its tenant or its keys have changed.
type Shops struct {
	node     *Node
	profiles *negotiation.Cache
	// sites are the shops that have a block of their own.
	sites map[string]*slot
	// hosting is nil unless the configuration has tenants.
	hosting *Hosting
	// tenants has a *slot for each one that has been at work lately.
	tenants sync.Map
}

// slot holds one shop's gateway.
type slot struct {
	// site is nil for a tenant.
	site    *Shop
	current atomic.Pointer[made]
	// usedAt is in seconds since 1970.
	usedAt atomic.Int64
	making sync.Mutex
}

// made is a gateway, or why there is none, as of a revision and until a time that may be zero.
type made struct {
	gateway  *Gateway
	err      error
	revision int64
	until    time.Time
}

func (m *made) holds(revision int64, now time.Time) bool {
	return m != nil && m.revision >= revision && (m.until.IsZero() || now.Before(m.until))
}

// Attach gives the jobs to a configuration. Hosting may be nil.
func (n *Node) Attach(ctx context.Context, profiles *negotiation.Cache, sites []Shop, hosting *Hosting) (*Shops, error) {
	s := &Shops{node: n, profiles: profiles, sites: make(map[string]*slot, len(sites)), hosting: hosting}
	for _, site := range sites {
		s.sites[site.Config.ID] = &slot{site: &site}
	}
	if err := s.check(ctx); err != nil && !isOutage(err) {
		return nil, err
	}
	n.attach(s)
	if err := n.startJobs(); err != nil && !isOutage(err) {
		n.detach(s)
		return nil, err
	}
	return s, nil
}

func isOutage(err error) bool { return errors.Is(err, errNoDatabase) || store.IsOutage(err) }

// check holds a configuration against the database.
func (s *Shops) check(ctx context.Context) error {
	for id := range s.sites {
		if _, err := s.Gateway(ctx, id); err != nil {
			return fmt.Errorf("shop %s: %w", id, err)
		}
	}
	if err := s.checkVault(ctx); err != nil {
		return err
	}
	return s.checkAccounts(ctx)
}

// Detach takes the jobs away from these gateways. They can still answer requests.
func (s *Shops) Detach() { s.node.detach(s) }

var errNoSuchShop = errors.New("no such shop is configured")

// Gateway returns that of a site or a tenant.
func (s *Shops) Gateway(ctx context.Context, id string) (*Gateway, error) {
	holder, isTenant := s.sites[id], isHosted(s.node.directory.tenant(id))
	switch {
	case holder != nil && isTenant:
		return nil, errors.New("a tenant has the same id, and the two would share their orders; give the bcp block another id, or take it out")
	case holder != nil:
	case !isTenant || s.hosting == nil:
		return nil, errNoSuchShop
	default:
		found, known := s.tenants.Load(id)
		if !known {
			found, _ = s.tenants.LoadOrStore(id, new(slot))
		}
		holder = found.(*slot)
	}
	revision, now := s.node.directory.revision(id), time.Now()
	holder.usedAt.Store(now.Unix())
	m := holder.current.Load()
	if !m.holds(revision, now) {
		m = s.remake(context.WithoutCancel(ctx), holder, id, revision)
	}
	return m.gateway, m.err
}

// retryFailureAfter keeps a shop that cannot be loaded from costing a load per request.
const retryFailureAfter = time.Second

func (s *Shops) remake(ctx context.Context, holder *slot, id string, revision int64) *made {
	holder.making.Lock()
	defer holder.making.Unlock()
	before := holder.current.Load()
	if before.holds(revision, time.Now()) {
		return before
	}
	m := &made{revision: revision}
	if m.gateway, m.err = s.make(ctx, holder.site, id); m.err == nil {
		m.until = m.gateway.keys.Until
	} else {
		m.gateway, m.until = nil, time.Now().Add(retryFailureAfter)
		if !isOutage(m.err) && (before == nil || before.err == nil || before.err.Error() != m.err.Error()) {
			s.node.logger.Error("a shop cannot be loaded, so its agents get 503", "shop", id, "error", m.err)
		}
	}
	holder.current.Store(m)
	return m
}

func (s *Shops) make(ctx context.Context, shop *Shop, id string) (*Gateway, error) {
	db, err := s.node.store()
	if err != nil {
		return nil, err
	}
	ring := keys.Ring{Store: db.Shop(id), Now: time.Now}
	if shop == nil {
		if shop, err = s.loadTenant(ctx, db, id, &ring); err != nil {
			return nil, err
		}
	}
	g, err := s.newGateway(ctx, *shop, ring)
	if err != nil {
		return nil, err
	}
	return g, ring.Store.ResolveAll(ctx, kindShopMissing)
}

// idleAfter is longer than any request or job, so that no shop has two gateways at work.
const idleAfter = 10 * time.Minute

func (s *Shops) dropIdleTenants(now time.Time) {
	s.tenants.Range(func(id, holder any) bool {
		if now.Sub(time.Unix(holder.(*slot).usedAt.Load(), 0)) > idleAfter {
			s.tenants.Delete(id)
		}
		return true
	})
}

// Ready is nil if the node can serve agents and run jobs.
func (s *Shops) Ready() error {
	if outage := s.node.outage.Load(); outage != nil {
		return *outage
	}
	return nil
}
