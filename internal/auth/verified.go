package auth

import (
	"slices"

	"github.com/dunglas/httpsfv"

	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// Verified is a valid signature of a request.
type Verified struct {
	Key       signing.PublicKey
	signature signature
	base      []byte
}

// Value is the signature itself.
func (v Verified) Value() []byte { return v.signature.Value }

var secretHeaders = []any{"authorization", "proxy-authorization", "x-api-key", "cookie"}

// Base is what was signed, or nothing if a secret is a part of that.
func (v Verified) Base() string {
	if slices.ContainsFunc(v.signature.Input.Items, func(item httpsfv.Item) bool { return slices.Contains(secretHeaders, item.Value) }) {
		return ""
	}
	return string(v.base)
}
