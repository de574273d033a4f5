package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/catalog"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Node is a process's hold on one database. It outlives any one configuration:
// each attaches its shops, and a job goes to the newest that has its shop.
type Node struct {
	database string
	// db is nil until the database has been reached.
	db        atomic.Pointer[store.DB]
	directory directory
	products  *catalog.Cache
	logger    *slog.Logger
	// largeBodies has a place for each that is being read or served.
	largeBodies *places

	// outage is why the last look at the database failed, or nil.
	outage atomic.Pointer[error]

	// closing keeps work from being added to upkeep while Close waits for it.
	closing    sync.RWMutex
	lifetime   context.Context
	stopUpkeep context.CancelFunc
	upkeep     sync.WaitGroup

	jobsMu      sync.Mutex
	jobsStarted bool

	mu       sync.RWMutex
	attached []*Shops
}

// followEvery is how soon a node takes up another's change of a tenant or a key.
const followEvery = time.Second

// OpenNode opens the database or, if its server is down, goes on trying: the storefronts
// must not wait for it. Jobs start with the first Attach.
func OpenNode(ctx context.Context, database string, logger *slog.Logger) (_ *Node, err error) {
	n := &Node{database: database, logger: logger, largeBodies: newPlaces(mostLargeBodies)}
	if n.products, err = catalog.NewCache(); err != nil {
		return nil, err
	}
	upkeep, stop := context.WithCancel(context.Background())
	n.lifetime, n.stopUpkeep = upkeep, stop
	if err = n.catchUp(ctx); err != nil && !store.IsOutage(err) {
		return nil, errors.Join(err, n.Close())
	}
	n.report(err)
	n.repeat(upkeep, followEvery, n.follow)
	n.repeat(upkeep, time.Minute, n.dropIdleTenants)
	n.repeat(upkeep, certificatesEvery, (&certificateWatch{node: n}).look)
	n.repeat(upkeep, countExpiredEvery, n.countExpired)
	n.upkeep.Go(func() { n.keepTidy(upkeep) })
	return n, nil
}

func (n *Node) repeat(ctx context.Context, every time.Duration, do func(context.Context)) {
	n.upkeep.Go(func() {
		for ticks := time.Tick(every); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				do(ctx)
			}
		}
	})
}

// inBackground starts work that ends before the database closes.
func (n *Node) inBackground(work func(context.Context)) {
	n.closing.RLock()
	defer n.closing.RUnlock()
	if n.lifetime.Err() == nil {
		n.upkeep.Go(func() { work(n.lifetime) })
	}
}

func (n *Node) follow(ctx context.Context) {
	err := n.catchUp(ctx)
	if err == nil {
		err = n.startJobs()
	}
	if err == nil {
		err = n.db.Load().CheckDisk(ctx)
	}
	if ctx.Err() == nil {
		n.report(err)
	}
}

func (n *Node) catchUp(ctx context.Context) (err error) {
	db := n.db.Load()
	if db != nil {
		return n.directory.refresh(ctx, db)
	}
	if db, err = store.Connect(ctx, n.database, time.Now, n.logger); err != nil {
		return err
	}
	// Nobody may take an empty directory to mean that there are no tenants.
	if err := n.directory.refresh(ctx, db); err != nil {
		return errors.Join(err, db.Close())
	}
	n.db.Store(db)
	return nil
}

// report logs an outage when it begins, when its kind changes, and when it ends.
func (n *Node) report(err error) {
	if err == nil {
		if n.outage.Swap(nil) != nil {
			n.logger.Info("the database answers again")
		}
	} else if before := n.outage.Swap(&err); before == nil || store.IsOutage(*before) != store.IsOutage(err) {
		n.logger.Error("the database cannot be used, so agents get 503", "error", err)
	}
}

// store returns the database, once it has been reached.
func (n *Node) store() (*store.DB, error) {
	if db := n.db.Load(); db != nil {
		return db, nil
	}
	return nil, errNoDatabase
}

var errNoDatabase = errors.New("the database has not been reached since Caddy started; the log says why")

// startJobs does so once there are a database and a configuration.
func (n *Node) startJobs() error {
	n.jobsMu.Lock()
	defer n.jobsMu.Unlock()
	db := n.db.Load()
	if n.jobsStarted || db == nil || len(n.configurations()) == 0 {
		return nil
	}
	if err := db.StartJobs(worker{n}); err != nil {
		return fmt.Errorf("starting the job queue: %w", err)
	}
	n.jobsStarted = true
	return nil
}

// configurations are those that are attached, newest first.
func (n *Node) configurations() []*Shops {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.attached
}

func (n *Node) attach(shops *Shops) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.attached = append([]*Shops{shops}, n.attached...)
}

func (n *Node) detach(shops *Shops) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.attached = slices.DeleteFunc(slices.Clone(n.attached), func(other *Shops) bool { return other == shops })
}

func (n *Node) dropIdleTenants(context.Context) {
	for _, shops := range n.configurations() {
		shops.dropIdleTenants(time.Now())
	}
}

// Close ends the jobs that are running and closes the database.
func (n *Node) Close() error {
	n.closing.Lock()
	n.stopUpkeep()
	n.closing.Unlock()
	n.upkeep.Wait()
	n.products.Close()
	db := n.db.Load()
	if db == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Second)
	defer cancel()
	return errors.Join(db.StopJobs(ctx), db.Close())
}
