package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"time"
)

// ResolvedCaseLifetime is how long a case is kept, with its notes, once it is resolved.
const ResolvedCaseLifetime = 365 * 24 * time.Hour

// mostCaseNotes bounds those of a case that is resolved and raised again without end.
const mostCaseNotes = 20

// CaseRecord is a case as an operator finds it, open or resolved.
type CaseRecord struct {
	ShopID, CheckoutID, Subject, Kind, Detail string
	RaisedAt                                  time.Time
	// ResolvedAt is zero while it is open.
	ResolvedAt time.Time
	// Notes outlast the case's being raised again.
	Notes []CaseNote
}

// CaseNote is what an operator wrote on resolving a case.
type CaseNote struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

// notesDoc is under the rules of documents.go.
type notesDoc struct {
	versioned
	Notes []noteDoc `json:"notes"`
}

type noteDoc struct {
	At   millis `json:"at"`
	Text string `json:"text"`
}

// ID is short enough to type, and the same whenever the case is raised.
func (c CaseRecord) ID() string {
	return fmt.Sprintf("case_%.6x", sha256.Sum256(fmt.Appendf(nil, "%q%q%q%q", c.ShopID, c.CheckoutID, c.Subject, c.Kind)))
}

// OpenCaseRecords lists, oldest first, the open cases of a shop or, given "", of all.
func (db *DB) OpenCaseRecords(ctx context.Context, shopID string) ([]CaseRecord, error) {
	const order = ` ORDER BY raised_at, shop_id, checkout_id, subject, kind`
	if shopID == "" {
		return db.caseRecords(ctx, `resolved_at IS NULL`+order)
	}
	return db.caseRecords(ctx, `shop_id = $1 AND resolved_at IS NULL`+order, shopID)
}

// ResolvedCaseRecords lists the cases resolved last, of a shop or, given "", of all.
func (db *DB) ResolvedCaseRecords(ctx context.Context, shopID string, most int) ([]CaseRecord, error) {
	return db.caseRecords(ctx, `resolved_at IS NOT NULL AND (shop_id = $1 OR $1 = '') ORDER BY resolved_at DESC LIMIT $2`, shopID, most)
}

// CaseRecordsOf lists all of a checkout's cases, oldest first.
func (s *Shop) CaseRecordsOf(ctx context.Context, checkoutID string) ([]CaseRecord, error) {
	return s.db.caseRecords(ctx, `shop_id = $1 AND checkout_id = $2 ORDER BY raised_at, subject, kind`, s.id, checkoutID)
}

func (db *DB) caseRecords(ctx context.Context, where string, args ...any) (cases []CaseRecord, err error) {
	err = db.read(ctx, func(tx *sql.Tx) error {
		cases, err = readCaseRecords(ctx, tx, where, args...)
		return err
	})
	return cases, err
}

func readCaseRecords(ctx context.Context, tx *sql.Tx, where string, args ...any) (cases []CaseRecord, err error) {
	err = eachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			c                    CaseRecord
			raisedAt, resolvedAt millis
			notes                []byte
		)
		if err := rows.Scan(&c.ShopID, &c.CheckoutID, &c.Subject, &c.Kind, &c.Detail, &raisedAt, &resolvedAt, &notes); err != nil {
			return err
		}
		if c.RaisedAt, c.ResolvedAt = raisedAt.time(), resolvedAt.time(); len(notes) > 0 {
			doc, err := decode[notesDoc](notes)
			if err != nil {
				return err
			}
			c.Notes = each(doc.Notes, func(n noteDoc) CaseNote { return CaseNote{n.At.time(), n.Text} })
		}
		cases = append(cases, c)
		return nil
	}, `SELECT shop_id, checkout_id, subject, kind, detail, raised_at, COALESCE(resolved_at, 0), notes FROM attention WHERE `+where, args...)
	return cases, err
}

// ResolveWithNote closes a case and returns it. One that is not open is ErrNotFound.
func (s *Shop) ResolveWithNote(ctx context.Context, c CaseRecord, note string) (CaseRecord, error) {
	now := toMillis(s.db.now())
	err := s.db.write(ctx, func(tx *sql.Tx) error {
		open, err := changed(tx.ExecContext(ctx, `UPDATE attention SET resolved_at = $5 WHERE resolved_at IS NULL AND `+theCase,
			s.id, c.CheckoutID, c.Subject, c.Kind, now))
		if err != nil {
			return err
		}
		if !open {
			return ErrNotFound
		}
		stored, err := readCaseRecords(ctx, tx, theCase, s.id, c.CheckoutID, c.Subject, c.Kind)
		if err != nil {
			return err
		}
		c = stored[0]
		c.Notes = append(c.Notes[max(len(c.Notes)+1-mostCaseNotes, 0):], CaseNote{now.time(), note})
		return s.writeCaseTexts(ctx, tx, c)
	})
	return c, err
}

func (s *Shop) writeCaseTexts(ctx context.Context, tx *sql.Tx, c CaseRecord) (err error) {
	var notes string
	if len(c.Notes) > 0 {
		notes, err = encode(notesDoc{versioned{documentVersion}, each(c.Notes, func(n CaseNote) noteDoc { return noteDoc{toMillis(n.At), n.Text} })})
	}
	if err == nil {
		_, err = tx.ExecContext(ctx, `UPDATE attention SET detail = $5, notes = $6 WHERE `+theCase, s.id, c.CheckoutID, c.Subject, c.Kind, c.Detail, notes)
	}
	return err
}

// PurgeResolvedCases deletes those that have outlived ResolvedCaseLifetime.
func (db *DB) PurgeResolvedCases(ctx context.Context) error {
	// The condition is repeated for a case that is raised again while this waits for its row.
	return db.purge(ctx, `DELETE FROM attention WHERE resolved_at < $1 AND (shop_id, checkout_id, subject, kind) IN (
		SELECT shop_id, checkout_id, subject, kind FROM attention WHERE resolved_at IS NOT NULL AND resolved_at < $1 LIMIT 500)`, db.now().Add(-ResolvedCaseLifetime))
}
