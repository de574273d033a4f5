package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

// A job that is due is taken within a second, unless its queue's workers are all busy.
const (
	queueWarning = 30 * time.Second
	queueFailure = 5 * time.Minute
)

func (e *Exam) checkDatabase(ctx context.Context, topic Topic) []Finding {
	queue, cases := Topic{Check: CheckQueue}, Topic{Check: CheckCases}
	unread := func(finding Finding, why string) []Finding {
		return []Finding{finding, queue.Skip("%s", why), cases.Skip("%s", why)}
	}
	const unreadable, empty = "the database cannot be read", "the database has no tables yet"
	if e.Health == nil {
		return unread(topic.Skip("its setting cannot be loaded"), unreadable)
	}
	health, err := e.Health(ctx)
	switch {
	case errors.Is(err, store.ErrNotCreated):
		return unread(topic.OK("%s does not exist yet, and Caddy can make it", e.Database), empty)
	case err != nil:
		return unread(topic.Fail(e.databaseCure(err), "%s: %v", e.Database, err), unreadable)
	}
	if !health.ServerTime.IsZero() {
		e.clocks.read("PostgreSQL", health.ServerTime, health.AskedAt, health.AnsweredAt)
	}
	switch finding := e.judgeDatabase(topic, health); {
	case health.Schema == 0:
		return unread(finding, empty)
	case health.Schema > health.KnownSchema:
		return unread(finding, unreadable)
	default:
		return []Finding{finding, e.judgeQueue(queue, health.NextJobAt), e.judgeCases(cases, health.OpenCases)}
	}
}

func (e *Exam) databaseCure(err error) string {
	switch {
	case !store.IsPostgres(e.Database):
		return "Check the path in the database setting, and that Caddy's user owns the file and its folder. If the file is damaged, restore a backup."
	case store.IsOutage(err), errors.Is(err, context.DeadlineExceeded):
		return "Start PostgreSQL, or check the host and port in the database setting and any firewall between. A running gateway then recovers by itself."
	}
	return "Check the user, the password, the database's name and sslmode in the database setting, and that pg_hba.conf lets this machine in."
}

func (e *Exam) judgeDatabase(topic Topic, health store.Health) Finding {
	name := fmt.Sprintf("%s (%s)", e.Database, health.Engine)
	switch {
	case health.Schema > health.KnownSchema:
		return topic.Fail("Run the newer build that has used it.", "%s has schema version %d, and this build knows only %d", name, health.Schema, health.KnownSchema)
	case health.Unwritable != nil && store.IsPostgres(e.Database):
		return topic.Fail("Name the primary server and not a standby, and make the user the database's owner.", "%s takes no write: %v", name, health.Unwritable)
	case health.Unwritable != nil:
		return topic.Fail("Give the file and its folder to Caddy's user, on a disk that is writable and has room.", "%s takes no write: %v", name, health.Unwritable)
	case health.Locked && e.Stopped:
		return topic.Fail("Stop that process or, if it is the Caddy that you mean, name its admin endpoint with --address.", "another process uses %s, so Caddy would not start", name)
	case health.Schema < health.KnownSchema:
		return topic.OK("%s is writable; the next start migrates it from schema version %d to %d", name, health.Schema, health.KnownSchema)
	}
	return topic.OK("%s is writable, at schema version %d", name, health.Schema)
}

func (e *Exam) judgeQueue(topic Topic, nextJobAt time.Time) Finding {
	const cure = "Look in Caddy's log for a shop, a PSP or a platform that hangs, and for errors of the database. Payments and webhooks wait meanwhile."
	const overdue = "a job has been due for %s"
	switch age := time.Since(nextJobAt); {
	case nextJobAt.IsZero() || age < queueWarning:
		return topic.OK("no job has been due for %s or more", queueWarning)
	case e.Stopped:
		return topic.Warn("Start Caddy. Payments and webhooks wait meanwhile.", overdue, roughly(age))
	case age < queueFailure:
		return topic.Warn(cure, overdue, roughly(age))
	default:
		return topic.Fail(cure, overdue, roughly(age))
	}
}

func (e *Exam) judgeCases(topic Topic, byShop map[string]map[string]int) Finding {
	var (
		byKind = map[string]int{}
		shops  []string
	)
	for _, id := range slices.Sorted(maps.Keys(byShop)) {
		if e.AllCases || slices.ContainsFunc(e.Shops, func(shop Shop) bool { return shop.Config.ID == id }) {
			shops = append(shops, id)
			for kind, count := range byShop[id] {
				byKind[kind] += count
			}
		}
	}
	if len(shops) == 0 {
		return topic.OK("none needs attention")
	}
	var counts []string
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		counts = append(counts, fmt.Sprint(byKind[kind], " ", kind))
	}
	return topic.Warn("See what each needs with `caddy bcp attention`.", "open: %s; in %s", strings.Join(counts, ", "), strings.Join(shops, ", "))
}
