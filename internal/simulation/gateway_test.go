package simulation

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

var ctx = context.Background()

// gateway is the process: the real engine and store, with requests and jobs as
// coroutines that give way inside outside calls.
type gateway struct {
	*world
	db     store.Memory
	engine *checkout.Engine
	// behind is how far its clock has been set back.
	behind time.Duration
	// lastExpiry is the latest at which a checkout was seen to have expired.
	lastExpiry time.Time

	tasks   []*task
	current *task
	dying   bool
	// jobs have been taken from the store's queue, and are as durable as it is.
	jobs []*job
	// alerted has the checkout, subject and kind of each case for which an alert was queued.
	alerted map[[3]string]bool
	// loses is for a test that breaks the queue.
	loses func(job any) bool
	// doubts counts those of the calls whose outcome the engine may not have learnt.
	calls, doubts int
	ids           int
	// consents has, by each id made for a request, what its sender had then agreed to.
	consents map[string]consent
}

type task struct {
	name   string
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	// consent is nil unless the task is an agent's or a buyer's write.
	consent func() consent
}

type job struct {
	store.QueuedJob
	running bool
}

func newGateway(w *world, db store.Memory) *gateway {
	settings, err := config.Shop{
		URL: "https://loja.example", Seller: config.Seller{Name: "Loja", CNPJ: "19131243000197"},
		Timeouts: config.Timeouts{Shop: config.Duration(callTimeout), PSP: config.Duration(callTimeout)},
		Polling:  config.Polling{Charge: config.Duration(pick(w, 2*time.Second, 5*time.Minute)), Order: config.Duration(pick(w, time.Minute, time.Hour))},
		Payments: config.Payments{RefundUndoneOrders: w.chance(50), PixDiscount: pick(w, nil, nil, nil, &config.PixDiscount{Coupon: pixCoupon})},
	}.Resolve()
	w.must(err)
	g := &gateway{world: w, db: db, loses: func(any) bool { return false }, consents: map[string]consent{}, alerted: map[[3]string]bool{}}
	g.engine = &checkout.Engine{
		Config: settings, Shop: adapters.AbilitiesOf(w.shop), Pix: w.bank, Store: db.Shop("loja"),
		Now:       g.clock,
		NewID:     g.newID,
		Jitter:    w.upTo,
		ReturnURL: func(link string) string { return settings.URL + "/" + link },
		Logger:    slog.New(slog.DiscardHandler),
	}
	return g
}

// newID is where the simulation learns who starts an attempt: any later request or job
// may be the one that carries it out.
func (g *gateway) newID() string {
	g.ids++
	id := fmt.Sprintf("%032x", g.ids)
	if g.current.consent != nil {
		g.consents[id] = g.current.consent()
	}
	return id
}

func (g *gateway) clock() time.Time { return g.now.Add(-g.behind) }

// setClockBack stops at an expiry that has been seen. A read stores nothing, so only the
// clock keeps such a checkout over.
func (g *gateway) setClockBack() {
	g.behind += min(g.upTo(time.Minute), g.clock().Sub(g.lastExpiry))
	g.log("the gateway's clock is %s behind", g.behind)
}

// killed unwinds a task of a process that has died.
type killed struct{}

// start runs work until it ends or gives way.
func (g *gateway) start(name string, work func()) {
	g.log("%s", name)
	if len(g.tasks) > 0 {
		g.reach("work that starts inside another's call")
	}
	t := &task{name: name}
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (killed{}) {
				panic(cause)
			}
		}()
		t.yield = yield
		work()
	})
	g.tasks = append(g.tasks, t)
	g.run(t)
}

func (g *gateway) resume(t *task) {
	g.log("%s goes on", t.name)
	g.run(t)
}

func (g *gateway) run(t *task) {
	g.current = t
	if _, paused := t.resume(); !paused {
		g.tasks = slices.DeleteFunc(g.tasks, func(other *task) bool { return other == t })
	}
	if g.dying {
		g.crash()
	}
	g.takeJobs()
	g.checkAlways()
}

// pause lets the schedule go on without the current task.
func (g *gateway) pause() {
	if !g.current.yield(struct{}{}) {
		panic(killed{})
	}
}

// die is crash for the current task. It does not return.
func (g *gateway) die() {
	g.dying = true
	g.pause()
}

// crash ends all tasks where they stand. A new process mostly frees their leases;
// otherwise these have to run out.
func (g *gateway) crash() {
	g.stopTasks()
	g.dying = false
	g.doubts++
	for _, j := range g.jobs {
		j.running = false
	}
	frees := g.chance(70)
	g.log("the process dies; its leases are freed: %t", frees)
	if frees {
		g.must(g.db.Restart(ctx))
	}
}

func (g *gateway) stopTasks() {
	for _, t := range g.tasks {
		t.stop()
	}
	g.tasks = nil
}

func (g *gateway) takeJobs() {
	taken, err := g.db.TakeJobs(ctx)
	g.must(err)
	for _, queued := range taken {
		if queued.At.Year() < epoch.Year() {
			queued.At = g.clock()
		}
		// An alert changes nothing in a sale, so it is enough to know that it was queued.
		if alert, isAlert := queued.Job.(store.AlertJob); isAlert {
			g.alerted[[3]string{alert.CheckoutID, alert.Subject, alert.CaseKind}] = true
		} else if !g.loses(queued.Job) {
			g.jobs = append(g.jobs, &job{QueuedJob: queued})
		}
	}
}

func (g *gateway) dueJob() *job {
	return pickWhere(g.world, g.jobs, func(j *job) bool { return !j.running && !j.At.After(g.clock()) })
}

// untilNextJob is zero if a job is due, or there is none.
func (g *gateway) untilNextJob() time.Duration {
	waiting := slices.DeleteFunc(slices.Clone(g.jobs), func(j *job) bool { return j.running })
	if len(waiting) == 0 {
		return 0
	}
	return max(slices.MinFunc(waiting, func(a, b *job) int { return a.At.Compare(b.At) }).At.Sub(g.clock()), 0)
}

// work runs a job as the queue does: again after an error, and at times twice.
func (g *gateway) work(j *job) {
	j.running = true
	var (
		name string
		do   func() error
	)
	switch args := j.Job.(type) {
	case store.ReconcileJob:
		name, do = "reconcile "+short(args.CheckoutID), func() error { return g.engine.Reconcile(ctx, args) }
	case store.WakeJob:
		name, do = "wake "+string(args.Subject)+" "+short(args.Reference), func() error { return g.engine.Wake(ctx, args) }
	case store.DeliverJob:
		name, do = "deliver "+short(args.CheckoutID), func() error { return g.deliver(args) }
	}
	g.start("job "+name, func() {
		err := do()
		j.running = false
		if g.expect(err); err != nil || g.chance(g.weather.faults/2) {
			j.At = g.clock().Add(time.Second)
			return
		}
		g.jobs = slices.DeleteFunc(g.jobs, func(other *job) bool { return other == j })
	})
}

// expect passes the errors that come of faults and races. Any other is a defect.
func (g *gateway) expect(err error) {
	if err != nil {
		g.log("  fails: %v", err)
	}
	_, callFailed := errors.AsType[*checkout.CallError](err)
	switch {
	case errors.Is(err, store.ErrFenced):
		g.doubts++
		g.reach("a write under a lost lease")
	case errors.Is(err, checkout.ErrBusy):
		g.reach("a busy checkout")
	case !callFailed:
		g.must(err)
	}
}

// notify is the shop's or the bank's webhook: lost, late, or sent several times.
func (g *gateway) notify(subject store.Subject, id string) {
	if g.chance(g.weather.lostWebhooks) {
		g.reach("a lost webhook")
		return
	}
	for range pick(g.world, 1, 1, 1, 2) {
		g.after(pick(g.world, 0, 0, g.upTo(time.Minute), g.upTo(time.Hour)), func() {
			g.log("webhook about %s %s", subject, short(id))
			g.must(g.engine.Store.Wake(ctx, subject, id))
			g.takeJobs()
		})
	}
}

func (g *gateway) cases() []store.Attention {
	cases, err := g.engine.Store.OpenAttention(ctx)
	g.must(err)
	for _, c := range cases {
		if slices.Contains(store.AlertKinds(), c.Kind) && !g.alerted[[3]string{c.CheckoutID, c.Subject, c.Kind}] {
			g.must(fmt.Errorf("the case %s of %s has had no alert", c.Kind, short(c.CheckoutID)))
		}
	}
	return cases
}

// short is enough of an id to tell it in a trace.
func short(id string) string { return id[max(len(id)-3, 0):] }
