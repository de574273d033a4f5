package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/books"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/tenant"
)

// Operator does for one shop what its operator's commands ask.
type Operator struct {
	engine  *checkout.Engine
	gateway *Gateway
	shops   *Shops
}

// Fault is why a wish of the operator's had no effect.
type Fault int

// The faults. After any other error, the effect is unknown.
const (
	// Mistaken is a wish that is malformed, or names no one thing.
	Mistaken Fault = iota
	// Denied is a wish that the gateway, the shop or the PSP stands in the way of.
	Denied
)

// OperatorError is the error of a wish that had no effect.
type OperatorError struct {
	Fault Fault
	error
}

func (f Fault) errorf(format string, args ...any) error {
	return &OperatorError{f, fmt.Errorf(format, args...)}
}

// Operator finds a shop by its id, which may be empty if there is only one, or a tenant by
// a host name.
func (s *Shops) Operator(ctx context.Context, name string) (Operator, error) {
	id, err := s.shopNamed(ctx, name)
	if err != nil {
		return Operator{}, err
	}
	g, err := s.Gateway(ctx, id)
	if err != nil {
		return Operator{}, Denied.errorf("shop %s: %w", id, err)
	}
	return Operator{g.engine, g, s}, nil
}

// Records finds a shop as Operator does, but also one that has been removed or cannot be
// loaded, for what needs nothing but the database.
func (s *Shops) Records(ctx context.Context, name string) (*store.Shop, error) {
	id, err := s.shopNamed(ctx, name)
	if err != nil {
		return nil, err
	}
	return s.node.db.Load().Shop(id), nil
}

func (s *Shops) shopNamed(ctx context.Context, name string) (id string, _ error) {
	if _, err := s.caughtUp(ctx); err != nil {
		return "", err
	}
	ids, tenants := slices.Sorted(maps.Keys(s.sites)), &s.node.directory
	switch t := cmp.Or(tenants.tenant(tenant.TidyID(name)), tenants.tenantAt(tenant.HostName(name))); {
	case s.sites[name] != nil:
		return name, nil
	case t != nil:
		return t.ID, nil
	case s.hosting != nil:
		return "", Mistaken.errorf("choose a shop with --shop: %s", strings.Join(append(ids, "a tenant's id or host name"), ", "))
	case len(ids) == 0:
		return "", Mistaken.errorf("the running configuration has no shop")
	case name == "" && len(ids) == 1:
		return ids[0], nil
	}
	return "", Mistaken.errorf("choose a shop with --shop: %s", strings.Join(ids, ", "))
}

// caughtUp has an operator see what was done on any node a moment ago.
func (s *Shops) caughtUp(ctx context.Context) (*store.DB, error) {
	db, err := s.node.store()
	if err == nil {
		err = s.node.directory.refresh(ctx, db)
	}
	if err != nil {
		return nil, Denied.errorf("the database cannot be used: %w", err)
	}
	return db, nil
}

// find returns the one attempt that a name can mean.
func (o Operator) find(ctx context.Context, name string) (store.Named, error) {
	found, err := o.engine.Store.AttemptsNamed(ctx, name)
	switch {
	case err != nil:
		return store.Named{}, err
	case len(found) == 1:
		return found[0], nil
	case len(found) == 0:
		if _, err := o.engine.Store.Checkout(ctx, name); err == nil {
			return store.Named{}, Denied.errorf("checkout %s has no order and no charge", name)
		}
		return store.Named{}, Mistaken.errorf("shop %s has no order or checkout %q that went through the gateway", o.engine.Config.ID, name)
	}
	var list strings.Builder
	for _, named := range found {
		a := named.Attempt
		fmt.Fprintf(&list, "\n  %s  %s  %s, %s, with the shop's id %q and number %q", a.Reference, books.LocalTime(a.StartedAt), a.Amount, a.Phase, a.ShopOrderID, a.ShopOrderLabel)
	}
	return store.Named{}, Mistaken.errorf("%q names %d orders; give the reference of one:%s", name, len(found), &list)
}

// deniedIf marks an error as one of no effect, if it has one of the causes or the
// checkout was busy.
func deniedIf(err error, causes ...error) error {
	if errors.Is(err, checkout.ErrBusy) {
		return Denied.errorf("%w; try again in a moment", err)
	}
	if slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) }) {
		return &OperatorError{Denied, err}
	}
	return err
}
