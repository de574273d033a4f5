package negotiation

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/bucket"
	"github.com/caddybcp/caddy-bcp/internal/outbound"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// Platforms is one shop's view of the Cache. Its errors are *protocol.Error.
type Platforms struct {
	cache    *Cache
	client   *outbound.Client
	timeout  time.Duration
	approved map[string]bool
	// ofApproved is the allowance for what this shop has approved.
	ofApproved allowance
}

// allowance is where some platforms' records are kept, and what pays for their fetches.
type allowance struct {
	shelf
	// budget is nil for the operator's, which have no limit.
	budget *bucket.Bucket
	// name keeps the flights and refreshes of one shelf from those of another.
	name string
}

// Platform is a platform whose profile is at hand. Nothing has been proved yet
// about who is calling in its name.
type Platform struct {
	// URL is that of the profile, normalised.
	URL      *url.URL
	Profile  *Profile
	Approved bool
	// justFetched spares a refresh that would bring the same document.
	justFetched bool
	// format is set where the document is not a profile but a source of keys.
	format KeyFormat
}

// For makes the view of a shop with resolved settings.
func (c *Cache) For(shop config.Shop) (*Platforms, error) {
	return c.view(shop, allowance{c.ofOperator, nil, "operator"})
}

// ForTenant is For where the settings are not the operator's own, and so may approve any
// number of URLs. Those get bounded memory, and a budget that no other tenant can spend.
func (c *Cache) ForTenant(shop config.Shop) (*Platforms, error) {
	shelf, err := c.tenantsShelf()
	if err != nil {
		return nil, err
	}
	return c.view(shop, allowance{shelf, c.newBudget(), "tenants"})
}

func (c *Cache) view(shop config.Shop, ofApproved allowance) (*Platforms, error) {
	platforms := &Platforms{
		cache: c, client: c.clients[shop.Development], timeout: shop.Timeouts.Profile.Std(), approved: map[string]bool{}, ofApproved: ofApproved,
	}
	approved := slices.Clone(shop.ApprovedPlatforms)
	for _, platform := range shop.Platforms {
		approved = append(approved, platform.Profile)
	}
	for _, text := range approved {
		address, err := protocol.ParseURL(text)
		if err != nil {
			return nil, fmt.Errorf("approved platform %q: %w", text, err)
		}
		platforms.approved[address.String()] = true
	}
	return platforms, nil
}

// Client is the guarded client by which this shop reaches platforms.
func (p *Platforms) Client() *outbound.Client { return p.client }

// ParseURL checks what can be checked of a profile URL without fetching it.
func (p *Platforms) ParseURL(text string) (*url.URL, error) {
	address, err := protocol.ParseURL(text)
	if err == nil {
		err = p.client.CheckScheme(address)
	}
	if err != nil {
		return nil, protocol.Errorf(protocol.InvalidProfileURL, "The profile URL cannot be used: %v.", err)
	}
	return address, nil
}

// Approves reports whether the shop trusts a normalised URL beforehand.
func (p *Platforms) Approves(address *url.URL) bool { return p.approved[address.String()] }

// Resolve returns the platform at a URL that ParseURL has passed.
func (p *Platforms) Resolve(ctx context.Context, address *url.URL) (Platform, error) {
	return p.resolve(ctx, Platform{URL: address, Approved: p.Approves(address)})
}

func (p *Platforms) allowanceOf(platform Platform) allowance {
	if platform.Approved {
		return p.ofApproved
	}
	return allowance{p.cache.strangers, p.cache.budget, "strangers"}
}

func (p *Platforms) resolve(ctx context.Context, platform Platform) (Platform, error) {
	known, now := p.allowanceOf(platform).load(p.key(platform)), p.cache.now()
	if known.usable(now) {
		if !now.Before(known.freshUntil) && !now.Before(known.retryAt) {
			p.renew(platform, false)
		}
		platform.Profile = known.profile
		return platform, nil
	}
	if now.Before(known.retryAt) {
		return platform, known.failure
	}
	return p.await(ctx, platform, false)
}

// Refresh fetches the profile again because a signature names a key that it
// lacks. It does so at most once a minute for each origin, and otherwise
// returns the platform as it is.
func (p *Platforms) Refresh(ctx context.Context, platform Platform) Platform {
	if platform.justFetched {
		return platform
	}
	refreshed, err := p.await(ctx, platform, true)
	if err != nil {
		return platform
	}
	return refreshed
}

func (p *Platforms) await(ctx context.Context, platform Platform, forced bool) (Platform, error) {
	select {
	case <-ctx.Done():
		return platform, protocol.Errorf(protocol.ProfileUnreachable, "The request ended before the profile had been fetched.")
	case result := <-p.renew(platform, forced):
		if result.Err != nil {
			return platform, result.Err
		}
		platform.Profile, platform.justFetched = result.Val.(*Profile), true
		return platform, nil
	}
}

// renew starts a fetch, or joins the one under way. The fetch does not end
// with the request that started it, since others may be waiting for it.
func (p *Platforms) renew(platform Platform, forced bool) <-chan singleflight.Result {
	cache, key, allowed := p.cache, p.key(platform), p.allowanceOf(platform)
	return cache.flights.DoChan(key, func() (any, error) {
		known, now := allowed.load(key), cache.now()
		switch {
		case forced:
			// An approved platform's refresh is its own, or a stranger with a
			// profile on the same host could use it up. So is each format's, or
			// the search of the profile for a key would use up its directory's.
			origin := fmt.Sprint(allowed.name, platform.format, platform.URL.Scheme, platform.URL.Host)
			if !cache.claimRefresh(origin, allowed.budget) {
				return cache.answer(known, now)
			}
		case now.Before(known.freshUntil) || now.Before(known.retryAt):
			return cache.answer(known, now) // another fetch ended a moment ago
		case !allowed.budget.Take(now):
			return cache.answer(known, now)
		}
		ctx, cancel := context.WithTimeout(context.Background(), p.timeout)
		defer cancel()
		outcome := fetch(ctx, p.client, platform.URL.String(), platform.format, cache.now)
		now = cache.now()
		known = known.after(outcome, now)
		allowed.save(key, known)
		return cache.answer(known, now)
	})
}

// key keeps from other shops what a development shop has fetched, and what an impatient
// one has failed to.
func (p *Platforms) key(platform Platform) string {
	return fmt.Sprint(p.client.AllowsLoopback(), p.allowanceOf(platform).name, platform.format, " ", p.timeout, " ", platform.URL)
}
