package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Evidence is what shows that one request asked for an attempt. It holds no payment
// credential. Its JSON is the stored format, under the rules of documents.go.
type Evidence struct {
	Reference string    `json:"-"`
	Step      Step      `json:"-"`
	TakenAt   time.Time `json:"-"`
	KeepUntil time.Time `json:"-"`

	// Identity owns the checkout, and is empty if anonymous. Proof is how the sender was known.
	Identity string `json:"identity"`
	Proof    Proof  `json:"proof"`
	// Protocol is bcp, ucp, acp or ap2, or empty for the checkout's page.
	Protocol string `json:"protocol"`
	// CustomerID is that of a buyer who had signed in.
	CustomerID string        `json:"customer_id"`
	Request    SeenRequest   `json:"request"`
	Signatures []SeenSigning `json:"signatures"`
	// Terms is the checkout as its sender had been shown it, in JSON.
	Terms   string                    `json:"terms"`
	Mandate SeenMandate               `json:"mandate"`
	Signals map[string]string         `json:"signals"`
	Consent map[commerce.Purpose]bool `json:"consent"`
	// Approved is true if the order had been approved on the checkout's page.
	Approved bool `json:"approved"`
	// Authentication is what the platform said of 3-D Secure, without the cryptogram.
	Authentication SeenAuthentication `json:"authentication"`
}

// Step is which of an attempt's requests some evidence is of.
type Step string

// The steps.
const (
	StepStart Step = "start"
	// StepComplete is the first request to complete an attempt that an earlier one started.
	StepComplete Step = "complete"
)

// Proof is how the sender of a request was known.
type Proof string

// The proofs. An anonymous sender has none.
const (
	BySignature  Proof = "signature"
	ByCredential Proof = "credential"
	// ByLink is whoever had the link of the checkout's page.
	ByLink Proof = "link"
)

// SeenRequest is an HTTP request, with only the headers that hold no secret.
type SeenRequest struct {
	Method string            `json:"method"`
	URL    string            `json:"url"`
	Header map[string]string `json:"header"`
	// Body is as it came, unless Redacted says that credentials were taken out.
	Body     []byte `json:"body"`
	Redacted bool   `json:"redacted"`
}

// SeenSigning is a valid RFC 9421 signature of the request.
type SeenSigning struct {
	// Base is what was signed. It is empty if that includes a secret header.
	Base  string `json:"base"`
	Value []byte `json:"value"`
	// Key is the JWK that verified it.
	Key string `json:"key"`
}

// SeenMandate is a mandate that was accepted, or zero.
type SeenMandate struct {
	// Token is the SD-JWT: a checkout mandate, or AP2 v0.1's user_authorization.
	Token string `json:"token"`
	// IssuerKey is the JWK that verified its first link, and MerchantKey the gateway's
	// that had signed the terms.
	IssuerKey   string `json:"issuer_key"`
	MerchantKey string `json:"merchant_key"`
	// Cart is the CartMandate, in AP2 v0.1.
	Cart string `json:"cart"`
}

// SeenAuthentication is part of a commerce.Authentication.
type SeenAuthentication struct {
	Outcome       string `json:"outcome"`
	ECI           string `json:"eci"`
	TransactionID string `json:"transaction_id"`
}

type evidenceDoc struct {
	versioned
	Evidence
}

// Evidence lists what is kept of an attempt, oldest first.
func (s *Shop) Evidence(ctx context.Context, reference string) (all []Evidence, err error) {
	err = s.db.read(ctx, func(tx *sql.Tx) error {
		return eachRow(ctx, tx, func(rows *sql.Rows) error {
			var (
				step               Step
				takenAt, keepUntil millis
				encoded            []byte
			)
			if err := rows.Scan(&step, &takenAt, &keepUntil, &encoded); err != nil {
				return err
			}
			doc, err := decode[evidenceDoc](encoded)
			doc.Reference, doc.Step, doc.TakenAt, doc.KeepUntil = reference, step, takenAt.time(), keepUntil.time()
			all = append(all, doc.Evidence)
			return err
		}, `SELECT step, taken_at, keep_until, document FROM evidence WHERE shop_id = $1 AND reference = $2 ORDER BY taken_at, step DESC`, s.id, reference)
	})
	return all, err
}

func (s *Shop) writeEvidence(ctx context.Context, tx *sql.Tx, commit Commit) error {
	for _, evidence := range commit.Evidence {
		document, err := encode(evidenceDoc{versioned{documentVersion}, evidence})
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `
			INSERT INTO evidence (shop_id, reference, step, taken_at, keep_until, document) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (shop_id, reference, step) DO NOTHING`,
			s.id, evidence.Reference, evidence.Step, toMillis(evidence.TakenAt), toMillis(evidence.KeepUntil), document); err != nil {
			return err
		}
	}
	for _, reference := range commit.Unsold {
		if _, err := tx.ExecContext(ctx, `DELETE FROM evidence WHERE shop_id = $1 AND reference = $2`, s.id, reference); err != nil {
			return err
		}
	}
	return nil
}

// PurgeEvidence deletes the evidence whose time is up.
func (db *DB) PurgeEvidence(ctx context.Context) error {
	return db.purge(ctx, `DELETE FROM evidence WHERE (shop_id, reference, step) IN (
		SELECT shop_id, reference, step FROM evidence WHERE keep_until <= $1 LIMIT 500)`, db.now())
}
