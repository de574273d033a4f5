package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// No index leads from a buyer to their rows, since it would be one more copy of their data
// and a cost on every write. A search reads the shop's rows, a page to a transaction.
const searchPage = 500

// Sieve tells cheaply, from a stored document's text, whether it is worth decoding.
type Sieve func(text []byte) bool

// inPages runs a query until it gives a short page. scan must move on the keys that after points to.
func (s *Shop) inPages(ctx context.Context, query string, scan func(*sql.Rows) error, after ...*string) error {
	for {
		args, count := []any{s.id, searchPage}, 0
		for _, key := range after {
			args = append(args, *key)
		}
		err := s.db.read(ctx, func(tx *sql.Tx) error {
			return eachRow(ctx, tx, func(rows *sql.Rows) error { count++; return scan(rows) }, query, args...)
		})
		if err != nil || count < searchPage {
			return err
		}
	}
}

// SearchCheckouts returns the ids of the checkouts and carts that pass a sieve.
func (s *Shop) SearchCheckouts(ctx context.Context, sieve Sieve) ([]string, error) {
	return s.searchCheckouts(ctx, sieve, ``)
}

// SearchCarts is SearchCheckouts for carts alone.
func (s *Shop) SearchCarts(ctx context.Context, sieve Sieve) ([]string, error) {
	return s.searchCheckouts(ctx, sieve, `AND `+whereCart)
}

func (s *Shop) searchCheckouts(ctx context.Context, sieve Sieve, condition string) (ids []string, err error) {
	var id string
	err = s.inPages(ctx, `SELECT id, document FROM checkouts WHERE shop_id = $1 AND id > $3 `+condition+` ORDER BY id LIMIT $2`, func(rows *sql.Rows) error {
		var text []byte
		err := rows.Scan(&id, &text)
		if err == nil && sieve(text) {
			ids = append(ids, id)
		}
		return err
	}, &id)
	return ids, err
}

// SearchEvidence returns the references of the attempts whose evidence has terms or a request
// that passes a sieve. One may come twice.
func (s *Shop) SearchEvidence(ctx context.Context, sieve Sieve) (references []string, err error) {
	var reference, step string
	err = s.inPages(ctx, `SELECT reference, step, document FROM evidence WHERE shop_id = $1 AND (reference, step) > ($3, $4)
		ORDER BY reference, step LIMIT $2`, func(rows *sql.Rows) error {
		var encoded []byte
		if err := rows.Scan(&reference, &step, &encoded); err != nil {
			return err
		}
		doc, err := decode[evidenceDoc](encoded)
		if sieve([]byte(doc.Terms)) || sieve(doc.Request.Body) {
			references = append(references, reference)
		}
		return err
	}, &reference, &step)
	return references, err
}

// KeptReply is the reply under one idempotency key.
type KeptReply struct {
	Owner, Operation, Key string
	Body                  []byte
	WrittenAt             time.Time
}

// SearchReplies returns the stored replies whose bodies pass a sieve.
func (s *Shop) SearchReplies(ctx context.Context, sieve Sieve) (replies []KeptReply, err error) {
	var last KeptReply
	err = s.inPages(ctx, `SELECT owner, operation, idempotency_key, body, written_at FROM claims
		WHERE shop_id = $1 AND (owner, operation, idempotency_key) > ($3, $4, $5) ORDER BY owner, operation, idempotency_key LIMIT $2`, func(rows *sql.Rows) error {
		var writtenAt millis
		err := rows.Scan(&last.Owner, &last.Operation, &last.Key, &last.Body, &writtenAt)
		if last.WrittenAt = writtenAt.time(); err == nil && sieve(last.Body) {
			replies = append(replies, last)
		}
		return err
	}, &last.Owner, &last.Operation, &last.Key)
	return replies, err
}

// ErrReplyErased is returned for the repetition of a request whose reply has been erased.
var ErrReplyErased = fmt.Errorf("%w: the reply was erased with its buyer's data", ErrNotFound)

// statusErased is no HTTP status.
const statusErased = -1

// EraseReply keeps the key taken. If the request is harmless to run again, its repetition
// is answered anew; otherwise it gets ErrReplyErased.
func (s *Shop) EraseReply(ctx context.Context, reply KeptReply, harmless bool) error {
	status := statusErased
	if harmless {
		status = 0
	}
	_, err := s.db.writer.ExecContext(ctx, `
		UPDATE claims SET status = $5, body = '' WHERE shop_id = $1 AND owner = $2 AND operation = $3 AND idempotency_key = $4`,
		s.id, reply.Owner, reply.Operation, reply.Key, status)
	return err
}

// EraseBeside erases what Commit does not write of a checkout: its attempts' buyer keys,
// and what mask takes out of its cases.
func (s *Shop) EraseBeside(ctx context.Context, checkoutID string, mask func(string) string) error {
	return s.db.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE attempts SET buyer_key = '' WHERE shop_id = $1 AND checkout_id = $2`, s.id, checkoutID); err != nil {
			return err
		}
		cases, err := readCaseRecords(ctx, tx, `shop_id = $1 AND checkout_id = $2`, s.id, checkoutID)
		if err != nil {
			return err
		}
		for _, c := range cases {
			c.Detail = mask(c.Detail)
			c.Notes = each(c.Notes, func(n CaseNote) CaseNote { return CaseNote{n.At, mask(n.Text)} })
			if err := s.writeCaseTexts(ctx, tx, c); err != nil {
				return err
			}
		}
		return nil
	})
}

// EraseBuyerKey takes a key off void attempts, whose checkouts may since have got another buyer.
func (s *Shop) EraseBuyerKey(ctx context.Context, key string) error {
	_, err := s.db.writer.ExecContext(ctx, `UPDATE attempts SET buyer_key = '' WHERE shop_id = $1 AND buyer_key = $2 AND phase = 'void'`, s.id, key)
	return err
}

// Remains is where erased data may still be found on a disk.
type Remains int

// The places.
const (
	// InSlack is the unused parts of SQLite's pages, which it mostly overwrites.
	InSlack Remains = iota
	// InLog is SQLite's write-ahead log, which a reader kept from being emptied.
	InLog
	// InPostgres is dead rows and the server's log.
	InPostgres
)

// FlushErased has SQLite write the erasure over the old pages, and empty its log.
func (s *Shop) FlushErased(ctx context.Context) (Remains, error) {
	if s.db.shared {
		return InPostgres, nil
	}
	var busy, frames, moved int
	if err := s.db.writer.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved); err != nil || busy != 0 {
		return InLog, err
	}
	return InSlack, nil
}
