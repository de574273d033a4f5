package store

import (
	"errors"
	"testing"
	"time"
)

func TestKeysAreEachShopsOwnAndOnlyAnEditOfSomeIsAnnounced(t *testing.T) {
	r := newRig(t)
	add := func(shop string, key SigningKey, err error) error {
		return r.db.Shop(shop).EditKeys(t.Context(), func(keys []SigningKey) ([]SigningKey, error) { return append(keys, key), err })
	}
	first, second := SigningKey{Private: "first", CreatedAt: epoch}, SigningKey{"second", epoch, epoch.Add(time.Minute), epoch.Add(time.Hour)}
	broken := errors.New("no entropy")
	wantError(t, add("loja", second, broken), broken)
	check(t, add("loja", first, nil))
	check(t, add("outra", second, nil))
	r.restart()
	check(t, add("loja", second, nil))

	keys, err := r.SigningKeys(t.Context())
	check(t, err)
	equal(t, keys, []SigningKey{first, second})
	changes, err := r.db.ChangesSince(t.Context(), 0)
	check(t, err)
	equal(t, changes, []Change{{ShopID: "loja", Revision: epoch.UnixMilli()}})
}
