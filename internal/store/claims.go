package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// ClaimLifetime is how long an idempotency key is remembered, at least.
const ClaimLifetime = 48 * time.Hour

var (
	// ErrKeyReused is returned for a key that was sent with another request.
	ErrKeyReused = errors.New("the idempotency key was used for a different request")
	// ErrClaimTaken is returned by Commit when another request with the key got
	// there first. Replay then tells which kind it was.
	ErrClaimTaken = errors.New("the idempotency key has been claimed meanwhile")
)

// Claim ties idempotency keys to one request, and in the end to its reply. It
// is written with the first change that the request makes.
type Claim struct {
	Owner     string
	Operation string
	// Keys are alternatives: a request with any of them is a repetition.
	Keys        []string
	Fingerprint string
	// Inferred is true if the keys were not chosen by the caller, so that a new
	// request can have those of an old one. It is not stored.
	Inferred bool
	// Reply is nil until the request has an outcome to repeat.
	Reply *Reply
}

// Request is the same for all claims that ask for the same thing. It is empty
// for a nil claim.
func (c *Claim) Request() string {
	if c == nil {
		return ""
	}
	return c.Operation + " " + c.Fingerprint
}

// Reply is a stored answer.
type Reply struct {
	Status int
	Body   []byte
	// Replayed is true of one that was read back.
	Replayed bool
	// Offer, if the reply has a signed one, is kept with the checkout and not with the claim.
	Offer []byte
}

// Replay returns the reply to an earlier request with the same claim. It is
// nil if there was none, or if that request never came to an outcome.
func (s *Shop) Replay(ctx context.Context, claim *Claim) (*Reply, error) {
	for _, key := range claim.Keys {
		var (
			fingerprint string
			reply       Reply
		)
		err := s.db.readers.QueryRowContext(brief(ctx), `
			SELECT fingerprint, status, body FROM claims
			WHERE shop_id = $1 AND owner = $2 AND operation = $3 AND idempotency_key = $4`,
			s.id, indexed(claim.Owner), claim.Operation, key).Scan(&fingerprint, &reply.Status, &reply.Body)
		switch {
		case errors.Is(err, sql.ErrNoRows):
		case err != nil:
			return nil, err
		case fingerprint != claim.Fingerprint:
			return nil, ErrKeyReused
		case reply.Status == statusErased:
			return nil, ErrReplyErased
		case reply.Status != 0:
			reply.Replayed = true
			return &reply, nil
		}
	}
	return nil, nil
}

func (s *Shop) writeClaim(ctx context.Context, tx *sql.Tx, claim *Claim) error {
	var reply Reply
	if claim.Reply != nil {
		reply = *claim.Reply
	}
	for _, key := range claim.Keys {
		written, err := changed(tx.ExecContext(ctx, `
			INSERT INTO claims (shop_id, owner, operation, idempotency_key, fingerprint, status, body, written_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (shop_id, owner, operation, idempotency_key) DO UPDATE
			SET status = excluded.status, body = excluded.body, written_at = excluded.written_at
			WHERE claims.fingerprint = excluded.fingerprint AND claims.status = 0`,
			s.id, indexed(claim.Owner), claim.Operation, key, claim.Fingerprint, reply.Status, string(reply.Body), toMillis(s.db.now())))
		if err != nil {
			return err
		}
		if !written {
			return ErrClaimTaken
		}
	}
	return nil
}

// PurgeClaims deletes the claims that have outlived ClaimLifetime.
func (db *DB) PurgeClaims(ctx context.Context) error {
	return db.purge(ctx, `DELETE FROM claims WHERE (shop_id, owner, operation, idempotency_key) IN (
		SELECT shop_id, owner, operation, idempotency_key FROM claims WHERE written_at < $1 LIMIT 500)`, db.now().Add(-ClaimLifetime))
}
