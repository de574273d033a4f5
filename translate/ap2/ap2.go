// Package ap2 translates between the commerce vocabulary and the Agent Payments Protocol:
// the objects of v0.1, and the claims of v0.2. Its functions are pure, and check no signature.
//
// It is the gateway's own, and no part of the promised API.
package ap2

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// Merchant is the shop, as mandates name it.
type Merchant struct {
	// Origin is the gateway's public URL.
	Origin, LegalName, CNPJ string
}

var cnpjMask = strings.NewReplacer(".", "", "/", "", "-", "")

// Is reports whether a name can only mean the merchant: its CNPJ, its host, or a URL on its origin.
func (m Merchant) Is(name string) bool {
	scheme, host, _ := strings.Cut(m.Origin, "://")
	if address, err := protocol.ParseURL(name); err == nil {
		return address.Scheme == scheme && address.Host == host
	}
	return strings.EqualFold(name, host) || strings.EqualFold(cnpjMask.Replace(name), m.CNPJ)
}

// IsAudience reports whether a decoded aud claim names the merchant.
func (m Merchant) IsAudience(claim any) bool {
	if several, isList := claim.([]any); isList {
		return slices.ContainsFunc(several, m.IsAudience)
	}
	name, isText := claim.(string)
	return isText && m.Is(name)
}

// Canonical is JSON in the form of RFC 8785.
func Canonical(value []byte) ([]byte, error) {
	canonical := jsontext.Value(slices.Clone(value))
	err := canonical.Canonicalize()
	return canonical, err
}

// Hash is the base64url of the SHA-256 of some JSON's canonical form.
func Hash(value []byte) (string, error) {
	canonical, err := Canonical(value)
	sum := sha256.Sum256(canonical)
	return base64.RawURLEncoding.EncodeToString(sum[:]), err
}

// The codes of a Fault.
const (
	MissingKey           = "agent_missing_key"
	InvalidSignature     = "mandate_invalid_signature"
	Expired              = "mandate_expired"
	ScopeMismatch        = commerce.CodeMandateMismatch
	AuthorizationInvalid = "merchant_authorization_invalid"
	AuthorizationMissing = "merchant_authorization_missing"
)

// Fault is why a mandate is refused.
type Fault struct {
	Code string
	// Detail is in English, for the platform's developers.
	Detail string
	// Unresolved is true if a constraint could not be evaluated.
	Unresolved bool
}

// Faultf makes a Fault.
func Faultf(code, format string, args ...any) *Fault {
	return &Fault{Code: code, Detail: fmt.Sprintf(format, args...)}
}

func (f *Fault) Error() string { return f.Code + ": " + f.Detail }

var faultWords = map[string]string{
	commerce.CodeMandateRequired: "Falta a autorização do comprador",
	MissingKey:                   "A loja não conhece a chave que assinou o mandato",
	InvalidSignature:             "A assinatura do mandato não confere",
	Expired:                      "O mandato expirou",
	ScopeMismatch:                "O mandato não cobre esta compra como ela está agora",
	AuthorizationInvalid:         "A assinatura da loja dentro do mandato não confere",
	AuthorizationMissing:         "O mandato não traz a compra assinada pela loja",
}

// Problem is what the agent is told. It is nil for a nil Fault.
func (f *Fault) Problem() *commerce.Problem {
	if f == nil {
		return nil
	}
	return &commerce.Problem{
		Code: f.Code, Field: commerce.FieldMandate, Message: fmt.Sprintf("%s, e nada foi cobrado por ele (%s).", faultWords[f.Code], f.Detail),
	}
}

// ReceiptError is v0.2's name for the fault.
func (f *Fault) ReceiptError() string {
	switch {
	case f.Unresolved:
		return "unresolved_constraint"
	case f.Code == MissingKey || f.Code == InvalidSignature || f.Code == Expired:
		return "invalid_credential"
	}
	return "invalid_mandate"
}
