// Package keys keeps a shop's signing keys: which one signs, which are published, and how
// one follows another.
package keys

import (
	"context"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Ring is one shop's keys.
type Ring struct {
	Store *store.Shop
	// Seal and Unseal are nil unless keys are encrypted at rest.
	Seal, Unseal func(string) (string, error)
	Now          func() time.Time
}

// Set is the keys that are in use for a while.
type Set struct {
	Signing *signing.Key
	// Published has Signing first.
	Published []*signing.Key
	// Cursors and Stamps are secrets that are derived from Signing.
	Cursors, Stamps []byte
	// Until is when the set changes by itself, or zero.
	Until time.Time
}

// Key is what the operator is shown of one.
type Key struct {
	ID        string    `json:"id"`
	Role      Role      `json:"role"`
	CreatedAt time.Time `json:"created_at"`
	// SignsFrom is set for the next key, and PublishedUntil for one that has a successor.
	SignsFrom      time.Time `json:"signs_from,omitzero"`
	PublishedUntil time.Time `json:"published_until,omitzero"`
}

// Role is what a published key does.
type Role string

// The roles.
const (
	Retiring Role = "retiring"
	Signing  Role = "signing"
	Next     Role = "next"
)

// Why a wish had no effect.
var (
	ErrNoSuchKey = errors.New("the shop publishes no key with this id")
	ErrRotating  = errors.New("a new key is already waiting to sign; let it take over, or revoke it")
)

// Load returns the keys in use, and makes the first on a shop's first start.
func (r Ring) Load(ctx context.Context) (set Set, _ error) {
	now := r.Now()
	stored, err := r.published(ctx, now)
	if err != nil {
		return set, err
	}
	signer := signerOf(stored, now)
	for i, one := range stored {
		key, der, err := r.parse(one)
		if err != nil {
			return set, err
		}
		for _, change := range []time.Time{one.SignsFrom, one.PublishedUntil} {
			if change.After(now) && (set.Until.IsZero() || change.Before(set.Until)) {
				set.Until = change
			}
		}
		if i != signer {
			set.Published = append(set.Published, key)
			continue
		}
		set.Signing, set.Published = key, slices.Insert(set.Published, 0, key)
		if set.Cursors, err = hkdf.Key(sha256.New, der, nil, "catalog cursors", 32); err != nil {
			return set, err
		}
		if set.Stamps, err = hkdf.Key(sha256.New, der, nil, "page stamps", 32); err != nil {
			return set, err
		}
	}
	return set, nil
}

// List returns the published keys, oldest first.
func (r Ring) List(ctx context.Context) (listed []Key, _ error) {
	now := r.Now()
	stored, err := r.published(ctx, now)
	if err != nil {
		return nil, err
	}
	for i, one := range stored {
		key, _, err := r.parse(one)
		if err != nil {
			return nil, err
		}
		shown := Key{ID: key.ID, Role: Retiring, CreatedAt: one.CreatedAt, PublishedUntil: one.PublishedUntil}
		if signer := signerOf(stored, now); i == signer {
			shown.Role = Signing
		} else if i > signer {
			shown.Role, shown.SignsFrom = Next, one.SignsFrom
		}
		listed = append(listed, shown)
	}
	return listed, nil
}

// Rotate publishes a new key, which signs after the lead. The present one stays published
// for the overlap after that.
func (r Ring) Rotate(ctx context.Context, lead, overlap time.Duration) error {
	return r.edit(ctx, func(stored []store.SigningKey, now time.Time) ([]store.SigningKey, error) {
		if len(stored) == 0 {
			return nil, nil
		}
		last := len(stored) - 1
		if signerOf(stored, now) != last {
			return nil, ErrRotating
		}
		stored[last].PublishedUntil = now.Add(lead + overlap)
		next, err := r.generate(now.Add(lead))
		return append(stored, next), err
	})
}

// Revoke deletes a key. If it signed, the next one or else a new one does so at once.
func (r Ring) Revoke(ctx context.Context, id string) error {
	return r.edit(ctx, func(stored []store.SigningKey, now time.Time) ([]store.SigningKey, error) {
		for i, one := range stored {
			key, _, err := r.parse(one)
			if err != nil {
				return nil, err
			}
			if key.ID == id {
				return r.without(stored, i, now)
			}
		}
		return nil, fmt.Errorf("%w: %q", ErrNoSuchKey, id)
	})
}

func (r Ring) without(stored []store.SigningKey, i int, now time.Time) (_ []store.SigningKey, err error) {
	switch signer := signerOf(stored, now); {
	case i > signer:
		stored[signer].PublishedUntil = time.Time{}
	case i < signer:
	case i < len(stored)-1:
		stored[i+1].SignsFrom = time.Time{}
	default:
		stored[i], err = r.generate(time.Time{})
		return stored, err
	}
	return slices.Delete(stored, i, i+1), nil
}

// edit drops the keys whose time is up, and leaves the shop with at least one.
func (r Ring) edit(ctx context.Context, change func([]store.SigningKey, time.Time) ([]store.SigningKey, error)) error {
	return r.Store.EditKeys(ctx, func(stored []store.SigningKey) ([]store.SigningKey, error) {
		now := r.Now()
		stored, err := change(unexpired(stored, now), now)
		if err != nil || len(stored) > 0 {
			return stored, err
		}
		first, err := r.generate(time.Time{})
		return []store.SigningKey{first}, err
	})
}

func (r Ring) published(ctx context.Context, now time.Time) ([]store.SigningKey, error) {
	stored, err := r.Store.SigningKeys(ctx)
	if err == nil && len(stored) == 0 {
		if err = r.edit(ctx, func(stored []store.SigningKey, _ time.Time) ([]store.SigningKey, error) { return stored, nil }); err == nil {
			stored, err = r.Store.SigningKeys(ctx)
		}
	}
	if stored = unexpired(stored, now); err == nil && len(stored) == 0 {
		err = store.ErrTenantChanged // only removal takes a shop's last key
	}
	return stored, err
}

func unexpired(stored []store.SigningKey, now time.Time) []store.SigningKey {
	return slices.DeleteFunc(stored, func(key store.SigningKey) bool {
		return !key.PublishedUntil.IsZero() && !now.Before(key.PublishedUntil)
	})
}

func signerOf(stored []store.SigningKey, now time.Time) int {
	for i, key := range slices.Backward(stored) {
		if !key.SignsFrom.After(now) {
			return i
		}
	}
	return 0 // this node's clock is behind that of the one which rotated
}

func (r Ring) generate(signsFrom time.Time) (store.SigningKey, error) {
	der, err := signing.GenerateKey()
	key := store.SigningKey{Private: base64.StdEncoding.EncodeToString(der), CreatedAt: r.Now(), SignsFrom: signsFrom}
	if err == nil && r.Seal != nil {
		key.Private, err = r.Seal(key.Private)
	}
	return key, err
}

func (r Ring) parse(stored store.SigningKey) (key *signing.Key, der []byte, err error) {
	if r.Unseal != nil {
		if stored.Private, err = r.Unseal(stored.Private); err != nil {
			return nil, nil, err
		}
	}
	if der, err = base64.StdEncoding.DecodeString(stored.Private); err != nil {
		return nil, nil, fmt.Errorf("reading the signing key: %w", err)
	}
	key, err = signing.ParseKey(der)
	return key, der, err
}
