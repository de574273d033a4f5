package keys

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

var epoch = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

// rig calls a ring's keys A, B, C… in the order in which it first sees them.
type rig struct {
	Ring
	t   *testing.T
	now time.Time
	ids []string
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, now: epoch}
	r.Now = func() time.Time { return r.now }
	db, err := store.Connect(t.Context(), filepath.Join(t.TempDir(), "bcp.db"), r.Now, slog.New(slog.DiscardHandler))
	r.want(err, nil)
	t.Cleanup(func() { r.want(db.Close(), nil) })
	r.Store = db.Shop("loja")
	return r
}

func (r *rig) want(got, want error) {
	r.t.Helper()
	if !errors.Is(got, want) {
		r.t.Fatalf("got the error %v; want %v", got, want)
	}
}

func (r *rig) letter(id string) string {
	if !slices.Contains(r.ids, id) {
		r.ids = append(r.ids, id)
	}
	return string(rune('A' + slices.Index(r.ids, id)))
}

// at sets the clock, and wants the keys' roles, and when they next change, counted from the epoch.
func (r *rig) at(elapsed time.Duration, roles string, until time.Duration) Set {
	r.t.Helper()
	r.now = epoch.Add(elapsed)
	listed, err := r.List(r.t.Context())
	r.want(err, nil)
	set, err := r.Load(r.t.Context())
	r.want(err, nil)
	var got []string
	for _, key := range listed {
		got = append(got, fmt.Sprint(r.letter(key.ID), " ", key.Role))
	}
	if strings.Join(got, ", ") != roles || len(set.Published) != len(listed) || set.Published[0] != set.Signing ||
		!strings.Contains(roles, r.letter(set.Signing.ID)+" signing") {
		r.t.Fatalf("at %s the keys are %q, %d are published and %s signs; want %q", elapsed, got, len(set.Published), r.letter(set.Signing.ID), roles)
	}
	if set.Until.IsZero() != (until == 0) || (until != 0 && !set.Until.Equal(epoch.Add(until))) {
		r.t.Fatalf("at %s the set holds until %s; want %s", elapsed, set.Until, until)
	}
	return set
}

func (r *rig) rotate(lead, overlap time.Duration) {
	r.t.Helper()
	r.want(r.Rotate(r.t.Context(), lead, overlap), nil)
}

const hour = time.Hour

func TestANewKeyIsPublishedBeforeItSignsAndTheOldOneAfter(t *testing.T) {
	r := newRig(t)
	first := r.at(0, "A signing", 0)
	r.rotate(hour, 2*hour)
	r.want(r.Rotate(t.Context(), 0, 0), ErrRotating)
	waiting := r.at(hour-time.Millisecond, "A signing, B next", hour)
	second := r.at(hour, "A retiring, B signing", 3*hour)
	r.at(3*hour-time.Millisecond, "A retiring, B signing", 3*hour)
	r.at(3*hour, "B signing", 0)
	r.want(r.Revoke(t.Context(), r.ids[0]), ErrNoSuchKey)
	if !bytes.Equal(first.Cursors, waiting.Cursors) || bytes.Equal(first.Cursors, second.Cursors) || bytes.Equal(first.Cursors, first.Stamps) {
		t.Error("the secrets are not each the signing key's own")
	}

	r.rotate(0, 0)
	r.at(3*hour, "C signing", 0)
	// On a node whose clock is behind, the old key still signs.
	r.at(3*hour-time.Second, "B signing, C next", 3*hour)
	if stored, _ := r.Store.SigningKeys(t.Context()); len(stored) != 2 {
		t.Errorf("%d keys are stored, where the first one's time is up", len(stored))
	}
}

func TestEachKeyKeepsItsOwnOverlap(t *testing.T) {
	r := newRig(t)
	r.at(0, "A signing", 0)
	r.rotate(0, 9*hour)
	r.rotate(0, hour)
	r.at(0, "A retiring, B retiring, C signing", hour)
	r.at(hour, "A retiring, C signing", 9*hour)
}

func TestRevoking(t *testing.T) {
	for name, test := range map[string]struct {
		revoked      []int
		now, forGood string
		until        time.Duration
	}{
		"a retiring key":              {[]int{0}, "B signing, C next", "C signing", hour},
		"the signing key":             {[]int{1}, "A retiring, C signing", "C signing", 9 * hour},
		"the next key":                {[]int{2}, "A retiring, B signing", "B signing", 9 * hour},
		"a signing key with no next":  {[]int{2, 1}, "A retiring, D signing", "D signing", 9 * hour},
		"every key, one by the other": {[]int{0, 1, 2}, "D signing", "D signing", 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.at(0, "A signing", 0)
			r.rotate(0, 9*hour)
			r.rotate(hour, hour)
			r.at(0, "A retiring, B signing, C next", hour)
			for _, i := range test.revoked {
				r.want(r.Revoke(t.Context(), r.ids[i]), nil)
				r.want(r.Revoke(t.Context(), r.ids[i]), ErrNoSuchKey)
			}
			r.at(0, test.now, test.until)
			r.at(1000*hour, test.forGood, 0)
		})
	}
}

func TestASealedRingStoresNoKeyInTheClear(t *testing.T) {
	r, lost := newRig(t), errors.New("the key is lost")
	r.Seal = func(private string) (string, error) { return "sealed." + private, nil }
	r.Unseal = func(sealed string) (string, error) { return strings.TrimPrefix(sealed, "sealed."), nil }
	r.at(0, "A signing", 0)
	r.rotate(0, hour)
	r.at(0, "A retiring, B signing", hour)
	r.want(r.Revoke(t.Context(), r.ids[1]), nil)
	stored, err := r.Store.SigningKeys(t.Context())
	if err != nil || len(stored) != 2 || slices.ContainsFunc(stored, func(key store.SigningKey) bool { return !strings.HasPrefix(key.Private, "sealed.") }) {
		t.Errorf("the store has %v, %v", stored, err)
	}
	r.Unseal = func(string) (string, error) { return "", lost }
	_, err = r.Load(t.Context())
	r.want(err, lost)
}
