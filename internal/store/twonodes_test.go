package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

// twoNodes have one PostgreSQL database.
func twoNodes(t *testing.T) (a, b *rig) {
	t.Helper()
	testdb.OnlyPostgres(t)
	a = newRig(t)
	return a, rigAt(t, a.path)
}

// waitUntil waits far longer than anything takes: it is no measure of speed.
func waitUntil(t *testing.T, what string, done func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func (r *rig) number(query string, args ...any) (n int) {
	r.t.Helper()
	check(r.t, r.db.readers.QueryRowContext(r.t.Context(), query, args...).Scan(&n))
	return n
}

// overlap halts first at its write to a table, and lets it go on once second has either
// ended or come to wait. So the two meet at the worst moment, every time.
func (r *rig) overlap(table string, first, second func() error) (firstErr, secondErr error) {
	r.t.Helper()
	gate, err := r.db.writer.BeginTx(r.t.Context(), nil)
	check(r.t, err)
	_, err = gate.ExecContext(r.t.Context(), `LOCK TABLE `+table+` IN SHARE MODE`)
	check(r.t, err)
	waiting := func() int {
		return r.number(`SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`)
	}
	firstEnded, secondEnded := make(chan error, 1), make(chan error, 1)
	go func() { firstEnded <- first() }()
	waitUntil(r.t, "the first write to halt", func() bool { return waiting() == 1 })
	go func() { secondEnded <- second() }()
	waitUntil(r.t, "the second write", func() bool { return len(secondEnded) == 1 || waiting() == 2 })
	check(r.t, gate.Commit())
	return <-firstEnded, <-secondEnded
}

// overlapCommit has second happen while a commit has written all but its case.
func (r *rig) overlapCommit(c *Checkout, commit Commit, second func() error) error {
	r.t.Helper()
	commit.Attention = []Attention{{CheckoutID: c.ID, Kind: "odd"}}
	firstErr, secondErr := r.overlap("attention", func() error { return r.Commit(r.t.Context(), c, commit) }, second)
	check(r.t, firstErr)
	return secondErr
}

func TestTwoNodesCannotBothSpendTheLastOfABudget(t *testing.T) {
	for name, admit := range map[string]func(Usage) bool{
		"open orders":  func(u Usage) bool { return u.Unpaid < 1 },
		"open mandate": func(u Usage) bool { return !u.MandateSpent },
	} {
		t.Run(name, func(t *testing.T) {
			a, b := twoNodes(t)
			start := func() *Checkout {
				return &Checkout{ID: rand.Text(), Attempts: []*Attempt{{Reference: rand.Text(), Phase: Starting, StartedAt: epoch, OpenMandate: "once"}}}
			}
			wantError(t, a.overlapCommit(start(), Commit{Admit: admit}, func() error {
				return b.Commit(t.Context(), start(), Commit{Admit: admit})
			}), ErrOverBudget)
			equal(t, b.number(`SELECT COUNT(*) FROM attempts`), 1)
		})
	}
}

func TestTwoNodesCannotBothAnswerOneClaim(t *testing.T) {
	a, b := twoNodes(t)
	wantError(t, a.overlapCommit(&Checkout{ID: "chk"}, Commit{Claim: claim("body", "first", "key")}, func() error {
		return b.stake(claim("body", "second", "key"))
	}), ErrClaimTaken)
	b.wantReplay(claim("body", "", "key"), "first")
	equal(t, b.number(`SELECT COUNT(*) FROM checkouts`), 1)
}

func TestADeliveryAddedWhileTheOneBeforeEndsIsSent(t *testing.T) {
	a, b := twoNodes(t)
	a.create("chk")
	a.announce("chk", 0, "before")
	before := b.delivery("before")
	check(t, a.overlapCommit(a.lease("chk"), Commit{Deliveries: []Delivery{{ID: "added", CheckoutID: "chk", Events: 1}}}, func() error {
		return b.RecordTry(t.Context(), before, Try{Status: Delivered})
	}))
	a.wantSends("before0", "added0")
}

func TestANodeThatStartsLeavesAnothersLeaseAlone(t *testing.T) {
	a, b := twoNodes(t)
	a.create("chk")
	held := a.lease("chk")
	b.restart()
	b.wantLeased("chk")
	check(t, a.Commit(t.Context(), held, Commit{}))
}

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	url := testdb.OnlyPostgres(t).NewOwner(t, "p@ss/w?rd#100%")
	bare, err := openPostgres(t.Context(), url)
	check(t, err)
	r := &rig{t: t, Shop: (&DB{backend: bare}).Shop("loja")}
	defer r.db.Close()
	// With goose's own table there, the first node can be halted within a migration.
	r.exec(`CREATE TABLE goose_db_version (id SERIAL PRIMARY KEY, version_id BIGINT, is_applied BOOLEAN, tstamp TIMESTAMP DEFAULT now());
		INSERT INTO goose_db_version (version_id, is_applied) VALUES (0, TRUE)`)
	start := func() error { return connectError(t, url) }
	check(t, errors.Join(r.overlap("goose_db_version", start, start)))
	equal(t, r.number(`SELECT COUNT(*) - COUNT(DISTINCT version_id) FROM goose_db_version`), 0)
	rigAt(t, url).create("chk")
}

func TestNodesThatStartTogetherMakeOneKey(t *testing.T) {
	a, b := twoNodes(t)
	var signsWith [2]string
	ensure := func(r *rig, node int) func() error {
		return func() error {
			return r.EditKeys(t.Context(), func(keys []SigningKey) ([]SigningKey, error) {
				if len(keys) == 0 {
					keys = []SigningKey{{Private: fmt.Sprint("key of ", node)}}
				}
				signsWith[node] = keys[0].Private
				return keys, nil
			})
		}
	}
	check(t, errors.Join(a.overlap("signing_keys", ensure(a, 0), ensure(b, 1))))
	equal(t, signsWith, [2]string{"key of 0", "key of 0"})
	keys, err := b.SigningKeys(t.Context())
	check(t, err)
	equal(t, keys, []SigningKey{{Private: "key of 0"}})
}
