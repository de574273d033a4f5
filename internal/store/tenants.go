package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
)

// Tenant is a shop that is kept in the database and not in the configuration.
type Tenant struct {
	ID string
	// Revision is zero until it is stored.
	Revision int64
	State    TenantState
	URL      string
	// Hosts are that of the URL, and then its aliases. They and Logins are no other tenant's.
	Hosts, Logins []string
	Upstream      string
	// Sealed is its settings, secrets and files, encrypted under the key with KeyID.
	Sealed, KeyID string
}

// TenantState is whether a tenant sells.
type TenantState string

// The states. A removed tenant keeps its id, since its orders are kept.
const (
	TenantActive    TenantState = "active"
	TenantSuspended TenantState = "suspended"
	TenantRemoved   TenantState = "removed"
)

// tenantDoc is under the rules of documents.go.
type tenantDoc struct {
	versioned
	URL      string   `json:"url"`
	Hosts    []string `json:"hosts"`
	Logins   []string `json:"logins"`
	Upstream string   `json:"upstream"`
}

func (t *Tenant) fill(encoded []byte) error {
	doc, err := decode[tenantDoc](encoded)
	t.URL, t.Hosts, t.Logins, t.Upstream = doc.URL, doc.Hosts, doc.Logins, doc.Upstream
	return err
}

// ErrTenantChanged is returned for what was decided on an earlier revision of a tenant.
var ErrTenantChanged = errors.New("the tenant has been changed meanwhile")

// Tenant reads a tenant, even a removed one.
func (db *DB) Tenant(ctx context.Context, id string) (Tenant, error) {
	t := Tenant{ID: id}
	var encoded []byte
	if err := db.readers.QueryRowContext(ctx, `SELECT revision, state, document, sealed, key_id FROM tenants WHERE shop_id = $1`, id).
		Scan(&t.Revision, &t.State, &encoded, &t.Sealed, &t.KeyID); err != nil {
		return Tenant{}, orNotFound(err)
	}
	return t, t.fill(encoded)
}

// TenantsByKey counts the tenants that need each key, for themselves or for a signing key.
// One of those starts with the key's id of eight characters, and a dot.
func (db *DB) TenantsByKey(ctx context.Context) (map[string]int, error) {
	counts := map[string]int{}
	return counts, db.read(ctx, func(tx *sql.Tx) error {
		return eachRow(ctx, tx, func(rows *sql.Rows) error {
			var (
				keyID string
				count int
			)
			err := rows.Scan(&keyID, &count)
			counts[keyID] = count
			return err
		}, `SELECT key_id, COUNT(*) FROM (
				SELECT key_id, shop_id FROM tenants WHERE key_id <> ''
				UNION
				SELECT substr(k.private_key, 1, 8), k.shop_id FROM signing_keys k JOIN tenants t ON t.shop_id = k.shop_id
				WHERE t.key_id <> '' AND substr(k.private_key, 9, 1) = '.'
			) AS needs GROUP BY key_id`)
	})
}

// ShopOf returns a tenant's part of the database, in which attempts start only for as
// long as the tenant stays as it is. A node that has yet to hear of a suspension or of
// a new PSP can therefore take no money.
func (db *DB) ShopOf(t Tenant) *Shop { return &Shop{db: db, id: t.ID, tenantRevision: t.Revision} }

// holdTenant makes a commit that opens money and a write of the tenant wait for each other,
// so that whichever comes second sees the first. A refund goes on under any revision.
func (s *Shop) holdTenant(ctx context.Context, tx *sql.Tx, c *Checkout, startsAttempt bool) error {
	refunding := slices.ContainsFunc(c.Attempts, func(a *Attempt) bool {
		return slices.ContainsFunc(a.Refunds, func(r *Refund) bool { return r.Status == RefundPending })
	})
	if s.tenantRevision == 0 || (!startsAttempt && !refunding) {
		return nil
	}
	query := `SELECT revision, state FROM tenants WHERE shop_id = $1`
	if s.db.shared {
		query += ` FOR SHARE`
	}
	var now Tenant
	err := tx.QueryRowContext(ctx, query, s.id).Scan(&now.Revision, &now.State)
	if err == nil && (now.State == TenantRemoved || (startsAttempt && now.Revision != s.tenantRevision)) {
		return ErrTenantChanged
	}
	return err
}

// TenantWrite is a tenant as it is to be, with the Revision that it was read at.
type TenantWrite struct {
	Tenant
	// Accounts are the PSP accounts that it goes on with.
	Accounts []string
	// LeavesShop is true if it may no longer reach the shop that has its orders.
	LeavesShop bool
	// Allow, if set, is told what the write would leave behind, and may object.
	Allow func(OpenMoney) error
	// Reseal, if set, is given each of its signing keys, and returns it as it is to be stored.
	Reseal func(private string) (string, error)
}

// Objections are why tenants were not written, by id.
type Objections map[string]error

var errUndo = errors.New("undo")

// WriteTenants makes all the writes or, after any objection and in a dry run, none.
func (db *DB) WriteTenants(ctx context.Context, writes []TenantWrite, dryRun bool) (Objections, error) {
	objections := Objections{}
	err := db.write(ctx, func(tx *sql.Tx) error {
		if err := db.takeTurn(unhurried(ctx), tx, changesTurn); err != nil {
			return err
		}
		revision, err := db.nextRevision(ctx, tx)
		// All names go first, so that two tenants can swap theirs.
		for i := 0; i < len(writes) && err == nil; i++ {
			_, err = tx.ExecContext(ctx, `DELETE FROM tenant_names WHERE shop_id = $1`, writes[i].ID)
		}
		for i := 0; i < len(writes) && err == nil; i++ {
			var objection error
			if objection, err = db.Shop(writes[i].ID).writeTenant(ctx, tx, writes[i], revision); objection != nil {
				objections[writes[i].ID] = objection
			}
		}
		if err == nil && (dryRun || len(objections) > 0) {
			return errUndo
		}
		return err
	})
	if errors.Is(err, errUndo) {
		err = nil
	}
	return objections, err
}

func (s *Shop) writeTenant(ctx context.Context, tx *sql.Tx, w TenantWrite, revision int64) (objection, _ error) {
	document, err := encode(tenantDoc{versioned{documentVersion}, w.URL, w.Hosts, w.Logins, w.Upstream})
	if err != nil {
		return nil, err
	}
	// This locks the row before the money is counted, and so waits for attempts that are starting.
	written, err := changed(tx.ExecContext(ctx, `
		INSERT INTO tenants (shop_id, revision, state, document, sealed, key_id) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (shop_id) DO UPDATE SET revision = excluded.revision, state = excluded.state, document = excluded.document,
			sealed = excluded.sealed, key_id = excluded.key_id WHERE tenants.revision = $7`,
		s.id, revision, w.State, document, w.Sealed, w.KeyID, w.Revision))
	if err != nil {
		return nil, err
	}
	if !written {
		return ErrTenantChanged, nil
	}
	if w.Allow != nil {
		open, err := s.openMoney(ctx, tx, w.Accounts, w.State == TenantRemoved)
		if err == nil && w.LeavesShop {
			open.Orders, err = s.countOrders(ctx, tx)
		}
		if err != nil {
			return nil, err
		}
		if objection := w.Allow(open); objection != nil {
			return objection, nil
		}
	}
	for kind, names := range map[string][]string{"host": w.Hosts, "login": w.Logins} {
		for _, name := range names {
			var owner string
			if err := tx.QueryRowContext(ctx, `
				INSERT INTO tenant_names (kind, name, shop_id) VALUES ($1, $2, $3)
				ON CONFLICT (kind, name) DO UPDATE SET name = excluded.name RETURNING shop_id`, kind, name, s.id).Scan(&owner); err != nil {
				return nil, err
			}
			if owner != s.id {
				return fmt.Errorf("the %s %s belongs to tenant %s", kind, name, owner), nil
			}
		}
	}
	if w.State == TenantRemoved {
		err = s.retire(ctx, tx)
	} else if w.Reseal != nil {
		objection, err = s.resealKeys(ctx, tx, w.Reseal)
	}
	if objection != nil || err != nil {
		return objection, err
	}
	return nil, s.announce(ctx, tx, revision)
}

// retire takes a removed tenant's keys, and calls off the polls of its old orders.
func (s *Shop) retire(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM signing_keys WHERE shop_id = $1`, s.id); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `UPDATE checkouts SET job_at = 0, revision = revision + 1 WHERE shop_id = $1 AND job_at > 0`, s.id)
	return err
}

func (s *Shop) resealKeys(ctx context.Context, tx *sql.Tx, reseal func(string) (string, error)) (objection, _ error) {
	keys, err := s.loadKeys(ctx, tx)
	for i := 0; i < len(keys) && err == nil; i++ {
		sealed, unreadable := reseal(keys[i].Private)
		if unreadable != nil {
			return fmt.Errorf("a signing key: %w", unreadable), nil
		}
		_, err = tx.ExecContext(ctx, `UPDATE signing_keys SET private_key = $3 WHERE shop_id = $1 AND private_key = $2`, s.id, keys[i].Private, sealed)
	}
	return nil, err
}
