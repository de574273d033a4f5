package store

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

// tenantNow is a tenant as it is stored, or a new one, with these hosts.
func (r *rig) tenantNow(id string, hosts ...string) TenantWrite {
	r.t.Helper()
	stored, err := r.db.Tenant(r.t.Context(), id)
	if errors.Is(err, ErrNotFound) {
		stored, err = Tenant{ID: id, State: TenantActive, URL: "https://" + id, Sealed: "sealed", KeyID: "11111111"}, nil
	}
	check(r.t, err)
	stored.Hosts = hosts
	return TenantWrite{Tenant: stored}
}

func (r *rig) writeTenants(dryRun bool, objections string, writes ...TenantWrite) {
	r.t.Helper()
	got, err := r.db.WriteTenants(r.t.Context(), writes, dryRun)
	check(r.t, err)
	equal(r.t, strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(got), "map["), "]"), objections)
}

func (r *rig) expectChanges(since int64, want ...string) (latest int64) {
	r.t.Helper()
	changes, err := r.db.ChangesSince(r.t.Context(), since)
	check(r.t, err)
	got := map[string]bool{}
	for _, change := range changes {
		got[fmt.Sprint(change.ShopID, " ", change.Tenant.State, " ", change.Tenant.Hosts, change.Tenant.Sealed)], latest = true, change.Revision
	}
	wanted := map[string]bool{}
	for _, text := range want {
		wanted[text] = true
	}
	equal(r.t, got, wanted)
	return latest
}

func TestTenantsAreWrittenAllOrNoneAndShareNoName(t *testing.T) {
	r := newRig(t)
	a, b := r.tenantNow("a", "one"), r.tenantNow("b", "two")
	a.Logins, a.Upstream = []string{"two"}, "10.0.0.5:80"
	r.writeTenants(true, "", a, b)
	r.writeTenants(false, "c:the host one belongs to tenant a", a, b, r.tenantNow("c", "one"))
	r.expectChanges(0)
	r.writeTenants(false, "", a, b)
	seen := r.expectChanges(0, "a active [one]", "b active [two]")
	r.restart()
	a.Revision = seen
	equal(t, r.tenantNow("a", "one").Tenant, a.Tenant)

	r.writeTenants(false, "b:"+ErrTenantChanged.Error(), b)
	b = r.tenantNow("b", "two")
	b.Logins = a.Logins
	r.writeTenants(false, "b:the login two belongs to tenant a", b)
	r.writeTenants(false, "", r.tenantNow("a", "two"), r.tenantNow("b", "one"))
	seen = r.expectChanges(seen, "a active [two]", "b active [one]")
	r.writeTenants(false, "a:"+ErrTenantChanged.Error(), a)

	r.now = epoch.Add(-time.Hour)
	r.writeTenants(false, "", TenantWrite{Tenant: Tenant{ID: "a", Revision: seen, State: TenantRemoved}}, r.tenantNow("c", "two"))
	r.expectChanges(seen, "a removed []", "c active [two]")
}

func TestATenantsSigningKeysFollowItsEncryptionKeyAndGoWithIt(t *testing.T) {
	r := newRig(t)
	expectKeys := func(want map[string]int) {
		t.Helper()
		got, err := r.db.TenantsByKey(t.Context())
		check(t, err)
		equal(t, got, want)
	}
	r.writeTenants(false, "", r.tenantNow("loja", "one"), r.tenantNow("b", "two"))
	for shop, private := range map[string]string{"loja": "22222222.key", "b": "11111111.key", "of-a-block": "MIGHAgEAMBMG"} {
		check(t, r.db.Shop(shop).EditKeys(t.Context(), func([]SigningKey) ([]SigningKey, error) { return []SigningKey{{Private: private}}, nil }))
	}
	expectKeys(map[string]int{"11111111": 2, "22222222": 1})

	w := r.tenantNow("loja", "one")
	w.Reseal = func(string) (string, error) { return "", errors.New("its key is gone") }
	r.writeTenants(false, "loja:a signing key: its key is gone", w)
	w.KeyID, w.Reseal = "33333333", func(private string) (string, error) { return "33333333" + private[8:], nil }
	r.writeTenants(false, "", w)
	expectKeys(map[string]int{"11111111": 1, "33333333": 1})

	check(t, r.Commit(t.Context(), &Checkout{ID: "followed"}, Commit{DueAt: epoch.Add(time.Hour)}))
	r.writeTenants(false, "", TenantWrite{Tenant: Tenant{ID: "loja", Revision: r.tenantNow("loja").Revision, State: TenantRemoved}})
	expectKeys(map[string]int{"11111111": 1})
	keys, err := r.SigningKeys(t.Context())
	check(t, err)
	equal(t, len(keys), 0)
	equal(t, r.get("followed").JobAt, time.Time{})
}

func TestNoAttemptStartsUnderATenantsEarlierRevision(t *testing.T) {
	r := newRig(t)
	r.writeTenants(false, "", r.tenantNow("loja", "one"))
	start := func(shop *Shop, id string) error {
		checkout := &Checkout{ID: id, Attempts: []*Attempt{{Reference: id, Number: 1, Phase: Starting, StartedAt: epoch}}}
		return shop.Commit(t.Context(), checkout, Commit{Admit: func(Usage) bool { return true }})
	}
	stale := r.db.ShopOf(r.tenantNow("loja").Tenant)
	check(t, start(stale, "first"))
	r.writeTenants(false, "", r.tenantNow("loja", "two"))
	wantError(t, start(stale, "second"), ErrTenantChanged)
	check(t, stale.Commit(t.Context(), r.lease("first"), Commit{}))
	check(t, start(r.db.ShopOf(r.tenantNow("loja").Tenant), "second"))
}

func TestARefundOutlastsATenantsChangeAndCannotFollowItsRemoval(t *testing.T) {
	r := newRig(t)
	r.writeTenants(false, "", r.tenantNow("loja", "one"))
	stale := r.db.ShopOf(r.tenantNow("loja").Tenant)
	refund := func(id string) error {
		r.create(id, &Attempt{Reference: id, Number: 1, Phase: Settled})
		c := r.lease(id)
		c.Attempts[0].Refunds = []*Refund{{ID: id, Amount: 5, Status: RefundPending}}
		return stale.Commit(t.Context(), c, Commit{})
	}
	r.writeTenants(false, "", r.tenantNow("loja", "two"))
	check(t, refund("first"))
	removed := r.tenantNow("loja")
	removed.State = TenantRemoved
	r.writeTenants(false, "", removed)
	wantError(t, refund("second"), ErrTenantChanged)
}

func TestRemovalWaitsForTheCasesOfPurchasesAlone(t *testing.T) {
	r := newRig(t)
	r.writeTenants(false, "", r.tenantNow("loja", "one"))
	check(t, r.Raise(t.Context(), Attention{Kind: "certificate_expiring"}))
	check(t, r.Raise(t.Context(), Attention{CheckoutID: "chk", Kind: "refund_failed"}))
	removed := r.tenantNow("loja")
	removed.State, removed.Allow = TenantRemoved, func(open OpenMoney) error { return fmt.Errorf("%d", open.Cases) }
	r.writeTenants(false, "loja:1", removed)
}

func TestOpenMoneyIsWhatAWriteWouldLeaveBehind(t *testing.T) {
	r := newRig(t)
	due := Schedule{DueAt: epoch.Add(time.Minute)}
	refunded := func(id string, status RefundStatus) Attempt {
		return Attempt{
			Phase: Settled, Account: "bank", Payments: []Payment{{ID: id, Amount: 5}},
			Refunds: []*Refund{{ID: id, PaymentID: id, Amount: 5, Status: status}},
		}
	}
	for i, a := range []Attempt{
		{Phase: Open, Account: "bank"}, {Phase: Paid, Account: "bank"}, {Phase: Releasing, Account: "card"}, {Phase: Starting},
		{Phase: Void, Account: "bank"}, {Phase: Settled, Account: "bank", OrderPoll: due},
		{Phase: Void, Account: "bank", ChargePoll: due}, {Phase: Settled, Account: "card", ChargePoll: due, StartedAt: epoch},
		{Phase: Settled, Account: "card", ChargePoll: due, StartedAt: epoch.Add(-25 * time.Hour)},
		refunded("r1", RefundPending), refunded("r2", RefundDone),
	} {
		a.Reference, a.Number = fmt.Sprint("a", i), 1
		check(t, r.Commit(t.Context(), &Checkout{ID: a.Reference, Attempts: []*Attempt{&a}}, Commit{DueAt: due.DueAt}))
	}
	check(t, r.Commit(t.Context(), r.lease("a5"), Commit{
		DueAt: due.DueAt, Deliveries: []Delivery{{ID: "d", CheckoutID: "a5", Events: 1, Status: DeliveryPending}},
		Attention: []Attention{{CheckoutID: "a5", Kind: "stuck"}},
	}))
	for _, test := range []struct {
		shop, kept string
		state      TenantState
		want       OpenMoney
	}{
		{"loja", "bank card", TenantActive, OpenMoney{}},
		{"loja", "card other", TenantActive, OpenMoney{Attempts: 2, Refunds: 1, Watched: 1}},
		{"loja", "bank", TenantSuspended, OpenMoney{Attempts: 1, Watched: 1}},
		{"loja", "", TenantRemoved, OpenMoney{Attempts: 4, Refunds: 1, Watched: 2, Cases: 1, Webhooks: 1}},
		{"outra", "", TenantRemoved, OpenMoney{}},
	} {
		w := r.tenantNow(test.shop)
		w.State, w.Accounts = test.state, strings.Fields(test.kept)
		w.Allow = func(open OpenMoney) error { return fmt.Errorf("%+v", open) }
		r.writeTenants(false, fmt.Sprintf("%s:%+v", test.shop, test.want), w)
	}
	r.expectChanges(0)
}
