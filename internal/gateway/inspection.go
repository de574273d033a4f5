package gateway

import (
	"context"
	"errors"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/doctor"
	"github.com/caddybcp/caddy-bcp/internal/keys"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Unstarted is as much of a configuration as could be loaded, outside any running Caddy.
type Unstarted struct {
	// Database is empty if its setting is unusable.
	Database string
	// Sites may lack their Adapter or, if UnloadedPSPs has their id, a PSP.
	Sites        []Shop
	UnloadedPSPs map[string]bool
	// Hosting is nil if there are no tenants, or if their block cannot be loaded.
	Hosting *Hosting
	// MayRun is true if a Caddy that cannot be asked may be serving it.
	MayRun bool
	// Findings are those of loading it.
	Findings []doctor.Finding
}

// inspection has the database open for reading alone.
type inspection struct {
	Unstarted
	db       *store.Inspected
	unopened error
}

// Examine is an Examiner's, with no gateway made, no job run, and nothing written.
func (u Unstarted) Examine(ctx context.Context, name string, wish ExamWish) (doctor.Report, error) {
	shops := &Shops{node: &Node{database: u.Database}, sites: map[string]*slot{}, hosting: u.Hosting}
	for _, site := range u.Sites {
		shops.sites[site.Config.ID] = &slot{site: &site}
	}
	i := &inspection{Unstarted: u}
	if u.Database != "" {
		i.db, i.unopened = store.Inspect(ctx, u.Database)
	}
	if i.db != nil {
		defer i.db.Close()
		shops.node.db.Store(i.db.DB)
	}
	return Examiner{shops, name, i}.Examine(ctx, wish)
}

func (i *inspection) prepare(ctx context.Context, exam *doctor.Exam, shops *Shops) {
	exam.Stopped, exam.Known = !i.MayRun, i.Findings
	switch {
	case i.Database == "":
		exam.Health = nil
	case i.db == nil:
		exam.Health = func(context.Context) (store.Health, error) { return store.Health{}, i.unopened }
	default:
		exam.Health = i.db.Health
	}
	if i.db == nil || i.Hosting == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	// What keeps the tenants from being read at all is the database's finding.
	if _, unreadable := i.db.TenantsByKey(ctx); unreadable == nil {
		if err := shops.checkVault(ctx); err != nil {
			exam.Known = append(exam.Known, doctor.Topic{Check: doctor.CheckConfiguration}.Fail("Put the former key back in encryption_keys.", "%v", err))
		}
	}
}

// storedKeys does not make the first one, as loading a ring would.
func (x Examiner) storedKeys(ctx context.Context, id string, ring keys.Ring) (keys.Set, error) {
	if ring.Store == nil && x.inspection.db != nil {
		ring = keys.Ring{Store: x.inspection.db.Shop(id), Now: time.Now}
	}
	if ring.Store != nil {
		if stored, err := ring.Store.SigningKeys(ctx); err == nil && len(stored) > 0 {
			return ring.Load(ctx)
		}
	}
	return keys.Set{}, errors.New("none of this shop's can be read from the database")
}
