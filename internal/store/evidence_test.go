package store

import (
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func (r *rig) steps(reference string) []Step {
	r.t.Helper()
	kept, err := r.Evidence(r.t.Context(), reference)
	check(r.t, err)
	return each(kept, func(e Evidence) Step { return e.Step })
}

func TestEvidenceKeepsItsStoredSpelling(t *testing.T) {
	r := newRig(t)
	whole := Evidence{
		Reference: "a", Step: StepStart, TakenAt: epoch, KeepUntil: minute(1),
		Identity: "https://agent.example/profile", Proof: BySignature, Protocol: "bcp", CustomerID: "c7",
		Request:    SeenRequest{Method: "POST", URL: "https://loja.example/x", Header: map[string]string{"Request-Id": "r"}, Body: []byte("{}"), Redacted: true},
		Signatures: []SeenSigning{{Base: "base", Value: []byte{1}, Key: "key"}},
		Terms:      "terms", Mandate: SeenMandate{Token: "t", IssuerKey: "i", MerchantKey: "m", Cart: "c"},
		Signals: map[string]string{"s": "1"}, Consent: map[commerce.Purpose]bool{commerce.Marketing: false}, Approved: true,
		Authentication: SeenAuthentication{Outcome: "authenticated", ECI: "05", TransactionID: "ds"},
	}
	check(t, r.Commit(t.Context(), &Checkout{ID: "chk"}, Commit{Evidence: []Evidence{whole}}))
	kept, err := r.Evidence(t.Context(), "a")
	check(t, err)
	equal(t, kept, []Evidence{whole})

	stored, err := encode(evidenceDoc{versioned{documentVersion}, whole})
	check(t, err)
	equal(t, stored, `{"v":1,"identity":"https://agent.example/profile","proof":"signature","protocol":"bcp","customer_id":"c7",`+
		`"request":{"method":"POST","url":"https://loja.example/x","header":{"Request-Id":"r"},"body":"e30=","redacted":true},`+
		`"signatures":[{"base":"base","value":"AQ==","key":"key"}],"terms":"terms","mandate":{"token":"t","issuer_key":"i","merchant_key":"m","cart":"c"},`+
		`"signals":{"s":"1"},"consent":{"marketing":false},"approved":true,"authentication":{"outcome":"authenticated","eci":"05","transaction_id":"ds"}}`)
	equal(t, []any{StepStart, StepComplete, ByCredential, ByLink}, []any{Step("start"), Step("complete"), Proof("credential"), Proof("link")})
}

func TestEvidenceIsPurgedOnlyWhenItsTimeIsUp(t *testing.T) {
	r := newRig(t)
	check(t, r.Commit(t.Context(), &Checkout{ID: "chk"}, Commit{Evidence: []Evidence{
		{Reference: "a", Step: StepComplete, TakenAt: epoch, KeepUntil: minute(2)},
		{Reference: "a", Step: StepStart, TakenAt: epoch, KeepUntil: minute(1)},
		{Reference: "a", Step: StepStart, TakenAt: epoch, KeepUntil: minute(9)}, // the first stands
	}}))
	others, err := r.db.Shop("outra").Evidence(t.Context(), "a")
	check(t, err)
	equal(t, len(others), 0)
	for i, want := range [][]Step{{StepStart, StepComplete}, {StepComplete}} {
		r.now = minute(i)
		check(t, r.db.PurgeEvidence(t.Context()))
		equal(t, r.steps("a"), want)
	}
	r.now = minute(2)
	check(t, r.db.PurgeEvidence(t.Context()))
	equal(t, len(r.steps("a")), 0)
}
