package gateway

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/console"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// SiteLogins has the id of the site that each login sees in the console.
type SiteLogins map[string]string

// SiteNamed finds the id that is meant. One is by default a host name, which people write in any case.
func SiteNamed(name string, ids []string) (id string, found bool) {
	if !slices.Contains(ids, name) {
		name = strings.ToLower(name)
	}
	return name, slices.Contains(ids, name)
}

// ShopsOfLogins finds a login's shop by nothing but the login.
func (s *Shops) ShopsOfLogins(named SiteLogins) console.Finder {
	return func(ctx context.Context, login string) (console.Shop, error) {
		// This answers at once, where a server that has gone silent would be waited for.
		if err := s.Ready(); err != nil {
			return console.Shop{}, err
		}
		// A login that was taken away on another node a moment ago sees nothing here either.
		db, err := s.caughtUp(ctx)
		if err != nil {
			return console.Shop{}, err
		}
		id, err := s.shopOfLogin(login, named)
		if err != nil {
			return console.Shop{}, err
		}
		shop := console.Shop{ID: id, Name: id, Overview: db.Shop(id).Overview}
		if t := s.node.directory.tenant(id); t != nil {
			shop.Suspended = t.State == store.TenantSuspended
		}
		// A shop that cannot be loaded still has its figures.
		if g, err := s.Gateway(ctx, id); err == nil {
			shop.Name = g.engine.Config.Pages.Name
		}
		return shop, nil
	}
}

func (s *Shops) shopOfLogin(login string, named SiteLogins) (id string, _ error) {
	sites := slices.Sorted(maps.Keys(s.sites))
	if site, isNamed := named[login]; isNamed {
		id, _ := SiteNamed(site, sites) // a configuration with no such site does not start
		return id, nil
	}
	if id := s.TenantOfLogin(login); id != "" {
		return id, nil
	}
	// Whoever has listed a site's logins means the others to stay out.
	if len(sites) == 1 && s.hosting == nil && len(named) == 0 {
		return sites[0], nil
	}
	return "", fmt.Errorf("%w: add it to a tenant's logins, or write `site ID LOGIN` in the block of bcp_console", console.ErrNoShop)
}
