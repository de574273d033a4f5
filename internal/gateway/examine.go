package gateway

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/doctor"
	"github.com/caddybcp/caddy-bcp/internal/keys"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/tenant"
)

// ExamWish asks for all that a gateway depends on to be tried.
type ExamWish struct {
	// Item is the one to quote. Default: the first in the catalog that is in stock.
	Item string `json:"item,omitempty"`
	// Timeout bounds the whole. Default: DefaultExamTime.
	Timeout config.Duration `json:"timeout,omitzero"`
}

// DefaultExamTime fits a search and a quote that each take all of timeouts.shop.
const DefaultExamTime = 45 * time.Second

// Examiner tries one shop or else all sites. Unlike an Operator, it needs no database.
type Examiner struct {
	shops *Shops
	name  string
	// inspection is nil for a configuration that runs.
	inspection *inspection
}

// Examiner takes a site's id, a tenant's id or host name, or nothing.
func (s *Shops) Examiner(_ context.Context, name string) (Examiner, error) {
	return Examiner{shops: s, name: name}, nil
}

// Examine has no lasting effect. Its only error is for a name that is no shop's.
func (x Examiner) Examine(ctx context.Context, wish ExamWish) (doctor.Report, error) {
	limit := cmp.Or(wish.Timeout.Std(), DefaultExamTime)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	exam := &doctor.Exam{Database: store.Describe(x.shops.node.database), Health: x.shops.node.health, Item: wish.Item, AllCases: x.name == ""}
	if x.inspection != nil {
		x.inspection.prepare(ctx, exam, x.shops)
	}
	sites := slices.Sorted(maps.Keys(x.shops.sites))
	switch {
	case x.shops.sites[x.name] != nil:
		sites = []string{x.name}
	case x.name == "" && x.shops.hosting != nil:
		exam.Known = append(exam.Known, doctor.Topic{Check: doctor.CheckShop}.Skip("a tenant is tried only when --shop names it"))
	case x.name == "":
	case x.shops.siteAt(tenant.HostName(x.name)) != "":
		sites = []string{x.shops.siteAt(tenant.HostName(x.name))}
	case x.shops.hosting == nil && (doctor.Report{Findings: exam.Known}).Count(doctor.Failure) > 0:
		sites = nil
		exam.Known = append(exam.Known, doctor.Topic{Shop: x.name, Check: doctor.CheckShop}.Skip("no shop of this name could be loaded"))
	case x.shops.hosting == nil:
		return doctor.Report{}, Mistaken.errorf("no shop is named %q; there are: %s", x.name, strings.Join(sites, ", "))
	default:
		sites = nil
		// A database that hangs must leave time for saying so.
		finding, cancel := context.WithTimeout(ctx, limit/3)
		defer cancel()
		if err := x.addTenant(finding, exam); err != nil {
			return doctor.Report{}, err
		}
	}
	for _, id := range sites {
		exam.Shops = append(exam.Shops, x.subjectOf(*x.shops.sites[id].site, keys.Ring{}))
	}
	return exam.Run(ctx), nil
}

func (x Examiner) addTenant(ctx context.Context, exam *doctor.Exam) error {
	s, topic := x.shops, doctor.Topic{Shop: x.name, Check: doctor.CheckConfiguration}
	db, outage := s.caughtUp(ctx)
	t := cmp.Or(s.node.directory.tenant(tenant.TidyID(x.name)), s.node.directory.tenantAt(tenant.HostName(x.name)))
	if !isHosted(t) && outage == nil {
		return Mistaken.errorf("no site or tenant has the id or host name %q", x.name)
	}
	var (
		shop *Shop
		ring = keys.Ring{Now: time.Now}
		err  error
	)
	if isHosted(t) {
		topic.Shop, shop = t.ID, s.tenantAtWork(t.ID)
	}
	if shop == nil && outage == nil {
		shop, err = s.loadTenant(ctx, db, t.ID, &ring)
	}
	switch {
	case err != nil:
		exam.Known = append(exam.Known, topic.Fail("Mend the tenant with `caddy bcp tenants`, or the bcp_tenants block that it inherits from.", "%v", err))
	case shop == nil:
		exam.Known = append(exam.Known, topic.Skip("a tenant's settings are in the database, which cannot be read"))
	default:
		if shop.Suspended {
			exam.Known = append(exam.Known, topic.Warn("Resume it with `caddy bcp tenants`, unless that is meant.", "the tenant is suspended, and takes no new checkout"))
		}
		subject := x.subjectOf(*shop, ring)
		subject.Tenant = true
		exam.Shops = append(exam.Shops, subject)
	}
	return nil
}

// tenantAtWork is nil unless a tenant is loaded as it now stands.
func (s *Shops) tenantAtWork(id string) *Shop {
	if holder, known := s.tenants.Load(id); known {
		if m := holder.(*slot).current.Load(); m.holds(s.node.directory.revision(id), time.Now()) && m.gateway != nil {
			return &m.gateway.shop
		}
	}
	return nil
}

// subjectOf uses the ring, which is zero for a site, only where no gateway runs.
func (x Examiner) subjectOf(shop Shop, ring keys.Ring) doctor.Shop {
	settings := shop.Config
	subject := doctor.Shop{Config: settings, Host: shop.Host, Adapter: shop.Adapter, WithoutPSP: "there is none: buyers pay in the shop's own checkout"}
	if shop.Pix != nil {
		subject.PSPs = append(subject.PSPs, doctor.PSP{Provider: shop.Pix, Handler: commerce.PixHandlerID, WebhookURL: settings.URL + protocol.PixHookPath})
	}
	for _, c := range shop.Cards {
		if c.Processor != nil {
			subject.PSPs = append(subject.PSPs, doctor.PSP{Provider: c.Processor, Handler: c.Handler.ID, WebhookURL: settings.URL + protocol.CardHookPath})
		}
	}
	switch {
	case x.inspection != nil && x.inspection.UnloadedPSPs[settings.ID]:
		subject.WithoutPSP = "it cannot be loaded"
	case shop.Sandbox != nil:
		subject.WithoutPSP = "`pix sandbox` has none, and no real money moves"
	case shop.PixInShop || len(shop.Cards) > 0:
		subject.WithoutPSP = "the shop's own gateway takes the payments"
	}
	var (
		once      sync.Once
		published doctor.Published
		err       error
	)
	subject.Published = func(ctx context.Context) (doctor.Published, error) {
		once.Do(func() { published, err = x.published(ctx, settings.ID, ring) })
		return published, err
	}
	return subject
}

func (x Examiner) published(ctx context.Context, id string, ring keys.Ring) (published doctor.Published, err error) {
	var inUse keys.Set
	if x.inspection != nil {
		inUse, err = x.storedKeys(ctx, id, ring)
	} else if g, unloaded := x.shops.Gateway(ctx, id); unloaded != nil {
		err = unloaded
	} else {
		inUse, published.Documents = g.keys, map[string][]byte{}
		for path, document := range g.documents {
			published.Documents[path] = document.body
		}
	}
	for _, key := range inUse.Published {
		published.Keys = append(published.Keys, key.Public)
	}
	return published, err
}

// health goes by the node's own connections, so that a pool which is used up shows.
func (n *Node) health(ctx context.Context) (store.Health, error) {
	if db := n.db.Load(); db != nil {
		return db.Health(ctx)
	}
	if outage := n.outage.Load(); outage != nil {
		return store.Health{}, *outage
	}
	return store.Health{}, errNoDatabase
}
