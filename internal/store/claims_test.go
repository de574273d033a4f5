package store

import (
	"crypto/rand"
	"fmt"
	"testing"
	"time"
)

// claim makes a claim, which has no reply if answer is empty.
func claim(fingerprint, answer string, keys ...string) *Claim {
	made := &Claim{Owner: "agent", Operation: "create_checkout", Keys: keys, Fingerprint: fingerprint}
	if answer != "" {
		made.Reply = &Reply{Status: 201, Body: []byte(answer)}
	}
	return made
}

func (r *rig) stake(claim *Claim) error {
	return r.Commit(r.t.Context(), &Checkout{ID: rand.Text()}, Commit{Claim: claim})
}

func (r *rig) wantReplay(asked *Claim, answer string) {
	r.t.Helper()
	reply, err := r.Replay(r.t.Context(), asked)
	check(r.t, err)
	want := claim("", answer).Reply
	if want != nil {
		want.Replayed = true
	}
	equal(r.t, reply, want)
}

func TestAClaimIsAnsweredOnce(t *testing.T) {
	r := newRig(t)
	asked := claim("body", "", "key")
	check(t, r.stake(asked))
	r.wantReplay(asked, "")
	check(t, r.stake(asked)) // a retry takes up the work that was cut short
	check(t, r.stake(claim("body", "ação", "key")))
	wantError(t, r.stake(claim("body", "second", "key")), ErrClaimTaken)
	wantError(t, r.stake(asked), ErrClaimTaken)
	r.restart()
	r.wantReplay(asked, "ação")
}

func TestAKeyServesOneRequest(t *testing.T) {
	r := newRig(t)
	for key, answer := range map[string]string{"unanswered": "", "answered": "done"} {
		check(t, r.stake(claim("body", answer, key)))
		other := claim("other body", "other", key)
		_, err := r.Replay(t.Context(), other)
		wantError(t, err, ErrKeyReused)
		wantError(t, r.stake(other), ErrClaimTaken)
	}
}

func TestAKeyBelongsToItsOwnerAndOperation(t *testing.T) {
	r := newRig(t)
	check(t, r.stake(claim("body", "done", "key")))
	otherOwner, otherOperation := claim("other", "", "key"), claim("other", "", "key")
	otherOwner.Owner, otherOperation.Operation = "rival", "cancel_checkout"
	for _, other := range []*Claim{otherOwner, otherOperation} {
		r.wantReplay(other, "")
		check(t, r.stake(other))
	}
}

func TestAnyOfAClaimsKeysMakesARepetition(t *testing.T) {
	r := newRig(t)
	check(t, r.stake(claim("body", "done", "a", "b")))
	r.wantReplay(claim("body", "", "new", "b"), "done")
	wantError(t, r.stake(claim("body", "again", "new", "b")), ErrClaimTaken)
	r.wantReplay(claim("body", "", "new"), "")
}

func TestClaimsAreKeptFor48HoursAfterTheirAnswer(t *testing.T) {
	r := newRig(t)
	var keys []string
	for i := range 1100 { // more than two batches of the purge
		keys = append(keys, fmt.Sprint(i))
	}
	check(t, r.stake(claim("body", "old", keys...)))
	check(t, r.stake(claim("body", "", "slow")))
	r.now = epoch.Add(time.Hour)
	check(t, r.stake(claim("body", "late", "slow")))

	r.now = epoch.Add(48 * time.Hour)
	check(t, r.db.PurgeClaims(t.Context()))
	r.wantReplay(claim("body", "", "0"), "old")

	r.now = r.now.Add(time.Millisecond)
	check(t, r.db.PurgeClaims(t.Context()))
	r.wantReplay(claim("other body", "", keys...), "")
	r.wantReplay(claim("body", "", "slow"), "late")
}
