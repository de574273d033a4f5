package evidence

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"

	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Report is what a file's checks came to.
type Report struct {
	// Valid is true if no check failed.
	Valid  bool    `json:"valid"`
	Checks []Check `json:"checks"`
	// Absent is the file's own list, and Limits what no check can prove.
	Absent []string `json:"absent"`
	Limits []string `json:"limits"`
}

// Check is one finding.
type Check struct {
	// Step is that of the request, or empty for the file as a whole.
	Step   string `json:"step,omitempty"`
	Name   string `json:"name"`
	Result Result `json:"result"`
	// Key is the RFC 7638 thumbprint of the key that was used.
	Key    string `json:"key,omitempty"`
	Detail string `json:"detail"`
}

// Result is how a check ended.
type Result string

// The results. What is unproven could not be checked, and is the seller's word.
const (
	Passed   Result = "ok"
	Failed   Result = "failed"
	Unproven Result = "unproven"
)

var limits = []string{
	"Every key comes from the file, so the checks show only that it is consistent: anyone can make keys. " +
		"Compare each thumbprint with a key that its owner publishes, or confirms having used at the time.",
	"The times, the terms shown, the signals, the consent, the payment and the events are the seller's word, unless a signed body or mandate has them. " +
		"The PSP can confirm a payment by its id.",
	"A platform's signature shows what it asked for, not that a person agreed. A mandate shows that, as far as its issuer is trusted.",
}

// verification collects the checks of one file.
type verification struct {
	file   File
	step   string
	checks []Check
}

// Verify checks a file, and calls nobody. Its error is for what is no such file at all.
func Verify(document []byte) (Report, error) {
	var v verification
	if err := json.Unmarshal(document, &v.file); err != nil {
		return Report{}, fmt.Errorf("it cannot be read as a file of evidence: %w", err)
	}
	if v.file.Format != format {
		return Report{}, fmt.Errorf("its format is %.40q, and this build knows only %s", v.file.Format, format)
	}
	seller, key := v.file.Seller, keyOf(v.file.Seller.Key)
	v.add("seal", key, checkSeal(document, v.file.Seal, key), fmt.Sprintf("unchanged since this key sealed it; the file says it is that of %s, at %s", seller.Name, seller.URL))
	if len(v.file.Requests) == 0 {
		v.unproven("signature", "the file has no request")
	}
	for _, record := range v.file.Requests {
		v.step = record.Step
		v.checkRecord(record)
	}
	failed := slices.ContainsFunc(v.checks, func(c Check) bool { return c.Result == Failed })
	return Report{Valid: !failed, Checks: v.checks, Absent: v.file.Absent, Limits: limits}, nil
}

func (v *verification) checkRecord(r Record) {
	switch {
	case len(r.Signatures) > 0:
	case r.Proof == string(store.BySignature):
		v.add("signature", signing.PublicKey{}, errors.New("the request is said to be signed, and has no signature"), "")
	default:
		v.unproven("signature", "the request was not signed")
	}
	for _, signature := range r.Signatures {
		v.checkSignature(r, signature)
	}
	v.add("terms", signing.PublicKey{}, v.file.Order.matches(r.Terms), "the terms that the seller says it showed agree with the order")
	if r.Mandate.Token != "" {
		v.checkMandate(r)
	}
}

// add notes a check, and reports whether it passed.
func (v *verification) add(name string, key signing.PublicKey, fault error, proves string) bool {
	check := Check{v.step, name, Passed, key.Thumbprint, proves}
	if fault != nil {
		check.Result, check.Detail = Failed, fault.Error()
	}
	v.checks = append(v.checks, check)
	return fault == nil
}

func (v *verification) unproven(name, why string) {
	v.checks = append(v.checks, Check{Step: v.step, Name: name, Result: Unproven, Detail: why})
}

func keyOf(jwk jsontext.Value) signing.PublicKey {
	key, forSignatures := signing.ParsePublicKey(jwk)
	if !forSignatures {
		key.Unusable = errors.New("the key is missing, or not one for signatures")
	}
	return key
}
