package store

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

func (r *rig) wantLeased(id string) {
	r.t.Helper()
	c, err := r.Lease(r.t.Context(), id, r.now.Add(time.Minute))
	wantError(r.t, err, ErrLeased)
	equal(r.t, c, nil)
}

func TestOneOfManyGetsTheLease(t *testing.T) {
	r := newRig(t)
	r.create("chk")
	var (
		writers sync.WaitGroup
		winners atomic.Int32
	)
	for range 16 {
		writers.Go(func() {
			if _, err := r.Lease(t.Context(), "chk", epoch.Add(time.Minute)); err == nil {
				winners.Add(1)
			} else if !errors.Is(err, ErrLeased) {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	equal(t, winners.Load(), 1)
}

func TestALeaseThatRanOutFencesItsHolder(t *testing.T) {
	r := newRig(t)
	r.create("chk")
	slow := r.lease("chk")
	r.now = epoch.Add(time.Minute - time.Millisecond)
	r.wantLeased("chk")
	r.now = epoch.Add(time.Minute)
	next := r.lease("chk")

	slow.Canceled = true
	wantError(t, r.Commit(t.Context(), slow, Commit{}), ErrFenced)
	check(t, r.Release(t.Context(), slow))
	r.wantLeased("chk")
	check(t, r.Commit(t.Context(), next, Commit{}))
	wantError(t, r.Commit(t.Context(), slow, Commit{}), ErrFenced)
	equal(t, r.get("chk").Canceled, false)
}

func TestAHolderWhomNobodyReplacedMayCommitLate(t *testing.T) {
	r := newRig(t)
	r.create("chk")
	c := r.lease("chk")
	r.now, c.Canceled = epoch.Add(time.Hour), true
	check(t, r.Commit(t.Context(), c, Commit{}))
	equal(t, r.get("chk").Canceled, true)
}

func TestACommitKeepsOrEndsTheLease(t *testing.T) {
	r := newRig(t)
	r.create("chk")
	c := r.lease("chk")
	check(t, r.Commit(t.Context(), c, Commit{LeaseUntil: epoch.Add(time.Hour)}))
	r.now = epoch.Add(59 * time.Minute)
	r.wantLeased("chk")
	check(t, r.Commit(t.Context(), c, Commit{}))
	check(t, r.Release(t.Context(), r.lease("chk")))
	r.lease("chk")
	r.wantLeased("chk")
}

func TestAReaderCannotWrite(t *testing.T) {
	r := newRig(t)
	r.create("chk")
	held := r.lease("chk")
	read := r.get("chk")
	wantError(t, r.Commit(t.Context(), read, Commit{}), ErrFenced)
	check(t, r.Release(t.Context(), read))
	r.wantLeased("chk")
	check(t, r.Commit(t.Context(), held, Commit{}))
}

func TestARestartFreesTheLeases(t *testing.T) {
	testdb.OnlySQLite(t)
	r := newRig(t)
	r.create("chk")
	r.lease("chk")
	r.restart()
	equal(t, r.lease("chk").ID, "chk")
}
