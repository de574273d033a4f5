package gateway

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/tenant"
)

// TenantsReport is what a wish has done to tenants or, unless Applied, would have.
type TenantsReport struct {
	// Applied is false in a dry run, and if any tenant is refused.
	Applied bool            `json:"applied"`
	Tenants []TenantOutcome `json:"tenants"`
}

// TenantOutcome is one tenant's part of a report.
type TenantOutcome struct {
	ID     string       `json:"id"`
	Action TenantAction `json:"action"`
	// Changed names the members that differ.
	Changed []string `json:"changed,omitempty"`
	// Refusal is why the action cannot be taken.
	Refusal string `json:"refusal,omitempty"`
}

// TenantAction is what is done to a tenant.
type TenantAction string

// The actions.
const (
	TenantAdd    TenantAction = "add"
	TenantChange TenantAction = "change"
	TenantKeep   TenantAction = "keep"
	TenantRemove TenantAction = "remove"
	TenantReseal TenantAction = "reseal"
)

// Refused reports whether any tenant is.
func (r TenantsReport) Refused() bool {
	return slices.ContainsFunc(r.Tenants, func(outcome TenantOutcome) bool { return outcome.Refusal != "" })
}

// batch gathers writes that are made together.
type batch struct {
	Provider
	terms  Terms
	named  map[string]bool
	writes []store.TenantWrite
	report TenantsReport
}

func (p Provider) newBatch(terms Terms) *batch {
	return &batch{Provider: p, terms: terms, named: map[string]bool{}}
}

// put writes what next makes of the tenant that is stored under a description's id, or of nil.
// Its error is the database's: a refusal goes into the report.
func (b *batch) put(ctx context.Context, described jsontext.Value, next func(*tenant.Tenant) (tenant.Tenant, error)) error {
	outcome := TenantOutcome{ID: idOf(described), Action: TenantChange}
	stored, err := b.db.Tenant(ctx, outcome.ID)
	if errors.Is(err, store.ErrNotFound) {
		outcome.Action = TenantAdd
	} else if err != nil {
		return err
	}
	refusal := b.plan(&outcome, stored, next)
	b.record(outcome, refusal)
	return nil
}

func (b *batch) plan(outcome *TenantOutcome, stored store.Tenant, next func(*tenant.Tenant) (tenant.Tenant, error)) error {
	var before *tenant.Tenant
	switch {
	case b.named[outcome.ID] && outcome.ID != "":
		return errors.New("it is listed twice")
	case stored.State == store.TenantRemoved:
		return errors.New("a tenant that was removed had this id, and its orders are kept under it; choose another")
	case stored.Revision != 0:
		opened, err := tenant.Unseal(stored, b.Vault)
		if err != nil {
			return err
		}
		before = &opened
	}
	t, err := next(before)
	if err != nil {
		return err
	}
	// Loading a mapping is most of the cost, and a list of thousands is mostly as it was.
	if before != nil && b.isSame(*before, t) {
		outcome.Action = TenantKeep
		return nil
	}
	write := store.TenantWrite{Reseal: b.resealer(outcome.ID)}
	// A tenant that no longer loads, or whose money is stuck, must still be suspended.
	if before != nil && t.Suspended && slices.Equal(tenant.Differences(*before, t), []string{"suspended"}) {
		t.ID = before.ID
	} else if t, write.Accounts, err = b.validate(t); err != nil {
		return err
	} else {
		write.Allow = b.allow("on a PSP account that it would no longer have")
		write.LeavesShop = before != nil && !b.terms.SameShop && b.ShopAddress(*before) != b.ShopAddress(t)
	}
	if before != nil {
		outcome.Changed = tenant.Differences(*before, t)
	}
	return b.queue(write, t, stored.Revision)
}

func (b *batch) isSame(stored, described tenant.Tenant) bool {
	if tenant.Differences(stored, described) == nil {
		return true
	}
	tidied, err := b.Check(described)
	return err == nil && tenant.Differences(stored, tidied) == nil
}

func (b *batch) queue(write store.TenantWrite, t tenant.Tenant, revision int64) (err error) {
	if write.Tenant, err = t.Seal(b.Vault); err == nil {
		write.Revision = revision
		b.writes = append(b.writes, write)
	}
	return err
}

func (b *batch) resealer(id string) func(string) (string, error) {
	return func(stored string) (string, error) { return b.Vault.SealKey(id, stored) }
}

// validate returns the tenant tidied, and its PSP accounts.
func (p Provider) validate(t tenant.Tenant) (_ tenant.Tenant, accounts []string, err error) {
	if t, err = p.Check(t); err != nil {
		return t, nil, err
	}
	if p.shops.sites[t.ID] != nil {
		return t, nil, errors.New("id: a bcp block of the configuration has it")
	}
	for _, host := range t.Hosts() {
		if site := p.shops.siteAt(host); site != "" {
			return t, nil, fmt.Errorf("the host %s belongs to the bcp block of %s", host, site)
		}
	}
	shop, err := p.Load(t)
	if err == nil {
		_, err = p.shops.profiles.For(shop.Config)
	}
	if err != nil {
		return t, nil, err
	}
	return t, shop.accounts(), nil
}

func (b *batch) remove(id string) {
	outcome, t := TenantOutcome{ID: id, Action: TenantRemove}, b.shops.node.directory.tenant(id)
	if !isHosted(t) {
		b.record(outcome, errNoSuchTenant)
		return
	}
	b.writes = append(b.writes, store.TenantWrite{
		Tenant: store.Tenant{ID: id, Revision: t.Revision, State: store.TenantRemoved}, Allow: b.allow("in its shop"),
	})
	b.record(outcome, nil)
}

// reseal passes over no tenant, since its signing keys may be under another key than it is.
func (b *batch) reseal(ctx context.Context, id string) error {
	stored, err := b.db.Tenant(ctx, id)
	if err != nil || stored.State == store.TenantRemoved {
		return err
	}
	t, refusal := tenant.Unseal(stored, b.Vault)
	if refusal == nil {
		refusal = b.queue(store.TenantWrite{Reseal: b.resealer(id)}, t, stored.Revision)
	}
	b.record(TenantOutcome{ID: id, Action: TenantReseal}, refusal)
	return nil
}

func (b *batch) record(outcome TenantOutcome, refusal error) {
	if refusal != nil {
		outcome.Refusal = refusal.Error()
	}
	b.named[outcome.ID], b.report.Tenants = true, append(b.report.Tenants, outcome)
}

func (b *batch) allow(where string) func(store.OpenMoney) error {
	return func(open store.OpenMoney) error {
		var left []string
		add := func(count int, what string) {
			if count > 0 {
				left = append(left, fmt.Sprintf("%s: %d", what, count))
			}
		}
		add(open.Attempts, "purchases under way")
		add(open.Refunds, "refunds under way")
		add(open.Cases, "cases that need attention")
		add(open.Webhooks, "webhooks not yet delivered")
		switch {
		case open.Orders > 0:
			// An order is known by its number, which in another shop is somebody else's.
			return fmt.Errorf("it has orders (%d) in the shop at its present address; if the new one is that same shop, add --same-shop, and for another shop add a new tenant", open.Orders)
		case left != nil:
			return fmt.Errorf("money is open %s (%s); suspend the tenant, and try again once that has ended", where, strings.Join(left, "; "))
		case open.Watched > 0 && !b.terms.StopWatching:
			return fmt.Errorf("money may be open %s (charges watched for a late or second payment: %d); suspend the tenant and try again in a day, or add --stop-watching",
				where, open.Watched)
		}
		return nil
	}
}

// end makes the writes. Even after a refusal it tries them, so that the report has all objections.
func (b *batch) end(ctx context.Context, err error) (TenantsReport, error) {
	if err != nil {
		return TenantsReport{}, Denied.errorf("nothing was changed: %w", err)
	}
	dryRun := b.terms.DryRun || b.report.Refused()
	objections, err := b.db.WriteTenants(ctx, b.writes, dryRun)
	if err != nil {
		return TenantsReport{}, err
	}
	for i, outcome := range b.report.Tenants {
		if objection := objections[outcome.ID]; objection != nil && outcome.Refusal == "" {
			b.report.Tenants[i].Refusal = objection.Error()
		}
	}
	if b.report.Applied = !dryRun && len(objections) == 0; b.report.Applied {
		for _, outcome := range b.report.Tenants {
			if outcome.Action != TenantKeep {
				b.shops.node.logger.Info("tenant written", "shop", outcome.ID, "action", string(outcome.Action), "changed", strings.Join(outcome.Changed, " "))
			}
		}
	}
	// If this fails, the node takes the changes up once the database is back.
	_ = b.shops.node.directory.refresh(ctx, b.db)
	return b.report, nil
}
