package gateway

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/tenant"
)

func (s Shop) accounts() []string {
	return (&checkout.Engine{Pix: s.Pix, PixInShop: s.PixInShop, Sandbox: s.Sandbox, Cards: s.Cards}).Accounts()
}

// checkAccounts refuses a reload whose defaults take away a PSP account on which a tenant has
// money open. A start is never refused for that, since every storefront would wait with it.
func (s *Shops) checkAccounts(ctx context.Context) error {
	running := s.node.configurations()
	if s.hosting == nil || len(running) == 0 || running[0].hosting == nil || bytes.Equal(running[0].hosting.Defaults, s.hosting.Defaults) {
		return nil
	}
	db, err := s.node.store()
	if err != nil {
		return err
	}
	inUse, err := db.TenantsAccountsInUse(ctx)
	if err != nil {
		return err
	}
	var stranded []string
	for _, id := range slices.Sorted(maps.Keys(inUse)) {
		stored, err := db.Tenant(ctx, id)
		if err != nil {
			return err
		}
		before, loaded := running[0].hosting.accountsOf(stored)
		after, loads := s.hosting.accountsOf(stored)
		if loaded && loads && slices.ContainsFunc(inUse[id], func(a string) bool { return slices.Contains(before, a) && !slices.Contains(after, a) }) {
			stranded = append(stranded, id)
		}
	}
	if stranded == nil {
		return nil
	}
	return fmt.Errorf("defaults: they take away a PSP account on which %d tenants have a purchase or a refund under way, among them %s; "+
		"suspend those and reload once that has ended, or put the account in their own settings", len(stranded), strings.Join(stranded[:min(len(stranded), 20)], ", "))
}

func (h *Hosting) accountsOf(stored store.Tenant) (accounts []string, loads bool) {
	t, err := tenant.Unseal(stored, h.Vault)
	if err != nil {
		return nil, false
	}
	shop, err := h.Load(t)
	if err != nil {
		return nil, false
	}
	return shop.accounts(), true
}
