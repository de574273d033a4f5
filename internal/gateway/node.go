package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/catalog"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/negotiation"
)

// Node is a process's hold on one database. It outlives any one configuration:
// each attaches its shops, and a job goes to the newest that has its shop.
type Node struct {
	db       *store.DB
	products *catalog.Cache
	logger   *slog.Logger

	startJobs    func() error
	stopUpkeep   context.CancelFunc
	upkeepWorker sync.WaitGroup

	mu       sync.RWMutex
	attached []*Shops
}

// Shops are the gateways of one configuration, by shop id.
type Shops struct {
	node     *Node
	gateways map[string]*Gateway
}

// OpenNode opens the database. Jobs start with the first Attach.
func OpenNode(ctx context.Context, database string, logger *slog.Logger) (*Node, error) {
	db, err := store.OpenFile(ctx, database, time.Now, logger)
	if err != nil {
		return nil, err
	}
	n := &Node{db: db, logger: logger}
	if n.products, err = catalog.NewCache(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	n.startJobs = sync.OnceValue(func() error { return db.StartJobs(worker{n}) })
	upkeep, stop := context.WithCancel(context.Background())
	n.stopUpkeep = stop
	n.upkeepWorker.Go(func() { n.keepUp(upkeep) })
	return n, nil
}

// Attach makes the gateways of a configuration and gives them the jobs.
func (n *Node) Attach(ctx context.Context, profiles *negotiation.Cache, shops []Shop) (*Shops, error) {
	attached := &Shops{node: n, gateways: make(map[string]*Gateway, len(shops))}
	for _, shop := range shops {
		g, err := newGateway(ctx, shop, n.db, profiles, n.products)
		if err == nil {
			err = g.engine.Store.ResolveAll(ctx, kindShopMissing)
		}
		if err != nil {
			return nil, fmt.Errorf("shop %s: %w", shop.Config.ID, err)
		}
		attached.gateways[shop.Config.ID] = g
	}
	if err := n.startJobs(); err != nil {
		return nil, fmt.Errorf("starting the job queue: %w", err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.attached = append(n.attached, attached)
	return attached, nil
}

// Gateway returns the gateway of a shop that was attached.
func (s *Shops) Gateway(id string) *Gateway { return s.gateways[id] }

// Detach takes the jobs away from these gateways. They can still answer requests.
func (s *Shops) Detach() {
	s.node.mu.Lock()
	defer s.node.mu.Unlock()
	s.node.attached = slices.DeleteFunc(s.node.attached, func(other *Shops) bool { return other == s })
}

// gateway finds a shop. With no configuration attached, which is so for a moment
// at start and at exit, it cannot tell whether the shop is gone.
func (n *Node) gateway(id string) (g *Gateway, certain bool) {
	n.mu.RLock()
	defer n.mu.RUnlock()
	for _, shops := range slices.Backward(n.attached) {
		if g := shops.gateways[id]; g != nil {
			return g, true
		}
	}
	return nil, len(n.attached) > 0
}

// Close ends the jobs that are running and closes the database.
func (n *Node) Close() error {
	n.stopUpkeep()
	n.upkeepWorker.Wait()
	n.products.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Second)
	defer cancel()
	return errors.Join(n.db.StopJobs(ctx), n.db.Close())
}

func (n *Node) keepUp(ctx context.Context) {
	for {
		if err := errors.Join(n.db.PurgeClaims(ctx), n.db.PurgeSignals(ctx), n.db.PurgeEvidence(ctx)); err != nil && ctx.Err() == nil {
			n.logger.Warn("could not delete old idempotency records, signals and evidence", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Hour):
		}
	}
}
