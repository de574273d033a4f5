// Package catalog answers agents' searches and lookups, by the same rules for
// every shop, from a short cache of what its adapter returns. No price of a cart
// or checkout passes through it.
package catalog

import (
	"context"
	"crypto/cipher"
	"crypto/rand"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/config"
)

// Catalog is one shop's products. The error of a failed call to the shop is a
// [*commerce.Failure], and has been logged.
type Catalog struct {
	shop              adapters.Abilities
	cache             *Cache
	lifetime, timeout time.Duration
	cursors           cipher.AEAD
	logger            *slog.Logger
	// shelf starts this catalog's keys in the cache. It is new with each
	// configuration, which may have given the same shop id another shop.
	shelf string
}

// New makes a catalog. The 32 bytes of cursorKey seal its cursors.
func New(shop adapters.Abilities, settings config.Shop, cache *Cache, cursorKey []byte, logger *slog.Logger) (*Catalog, error) {
	cursors, err := newSealer(cursorKey)
	return &Catalog{
		shop: shop, cache: cache, lifetime: settings.Catalog.Cache.Std(), timeout: settings.Timeouts.Shop.Std(),
		cursors: cursors, logger: logger, shelf: rand.Text(),
	}, err
}

// ask makes one call to the shop for all who want it now, so it outlives the one
// who asked first. A refusal is the shop's way of having nothing.
func ask[T any](ctx context.Context, c *Catalog, operation adapters.Operation, key string, call func(context.Context) (T, error)) (answer T, err error) {
	if err := ctx.Err(); err != nil {
		return answer, commerce.Fail(commerce.NothingHappened, err)
	}
	flight := c.cache.flights.DoChan(key, func() (answer any, err error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.timeout)
		defer cancel()
		err = contained(func() (err error) {
			answer, err = call(ctx)
			return err
		})
		if err == nil || commerce.FailureOf(err).Kind == commerce.Refused {
			return answer, nil
		}
		failure, log := commerce.FailureOf(err), c.logger.WarnContext
		if failure.Kind == commerce.Misconfigured {
			log = c.logger.ErrorContext
		}
		log(ctx, "call failed", "error", "shop: "+string(operation)+": "+failure.Error())
		return nil, failure
	})
	select {
	case result := <-flight:
		answer, _ = result.Val.(T)
		return answer, result.Err
	case <-ctx.Done():
		return answer, commerce.Fail(commerce.NothingHappened, ctx.Err())
	}
}

// contained turns an adapter's panic into an error. Outside a request's own
// goroutine it would end the process, storefront and all.
func contained(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = commerce.Fail(commerce.Misconfigured, fmt.Errorf("the adapter panicked: %v\n%s", cause, debug.Stack()))
		}
	}()
	return call()
}

// fit drops what cannot be shown, so that one broken product hides no other.
func (c *Catalog) fit(ctx context.Context, products []commerce.Product) (fit []commerce.Product) {
	for _, product := range products {
		if err := product.Check(); err != nil {
			c.logger.WarnContext(ctx, "a product is left out of the catalog", "error", err)
		} else {
			fit = append(fit, product)
		}
	}
	return fit
}
