package signing

import (
	"encoding/base64"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lestrrat-go/jwx/v4/jwa"
	"github.com/lestrrat-go/jwx/v4/jws"
)

// JWS is a signature in compact form that has been taken apart, and not yet verified.
type JWS struct {
	Header struct {
		Algorithm string `json:"alg"`
		KeyID     string `json:"kid"`
		Type      string `json:"typ"`
		Critical  []any  `json:"crit"`
	}
	Payload []byte
	// Input is what was signed. Unlike the signature, nobody can vary it.
	Input     string
	signature []byte
}

var segments = base64.RawURLEncoding.Strict()

// ParseJWS reads header.payload.signature.
func ParseJWS(compact string) (parsed JWS, err error) {
	parts := strings.SplitN(compact, ".", 4)
	if len(parts) != 3 || strings.ContainsAny(compact, "\r\n") {
		return parsed, errors.New("it is not a JWS of three parts")
	}
	var decoded [3][]byte
	for i, part := range parts {
		if decoded[i], err = segments.DecodeString(part); err != nil {
			return parsed, errors.New("a part of it is not base64url without padding")
		}
	}
	if json.Unmarshal(decoded[0], &parsed.Header) != nil || parsed.Header.Critical != nil {
		return parsed, errors.New("its header is malformed, or has crit")
	}
	parsed.Payload, parsed.Input, parsed.signature = decoded[1], parts[0]+"."+parts[1], decoded[2]
	return parsed, nil
}

// VerifyJWS checks a signature, whose algorithm must be the key's own.
func (k PublicKey) VerifyJWS(signed JWS) error {
	if k.Unusable == nil && !slices.Contains(k.jose, signed.Header.Algorithm) {
		return fmt.Errorf("its alg is %.20q, and the key is for %s", signed.Header.Algorithm, k.jose[0])
	}
	return k.Verify([]byte(signed.Input), signed.signature)
}

// Verify checks a signature over some bytes, in the form that JWS and RFC 9421 share.
func (k PublicKey) Verify(signed, signature []byte) error {
	if k.Unusable != nil {
		return k.Unusable
	}
	algorithm, _ := jwa.LookupSignatureAlgorithm(k.jose[0])
	verifier, err := jws.VerifierFor(algorithm)
	if err != nil {
		return err
	}
	if verifier.Verify(k.raw, signed, signature) != nil {
		return errors.New("the signature does not verify")
	}
	return nil
}

// SignJWS signs a payload. The header has alg, kid and, unless it is empty, the type.
func (k *Key) SignJWS(payload []byte, kind string) (string, error) {
	header := jws.NewHeaders()
	err := header.Set(jws.KeyIDKey, k.ID)
	if err == nil && kind != "" {
		err = header.Set(jws.TypeKey, kind)
	}
	if err != nil {
		return "", err
	}
	compact, err := jws.Sign(payload, jws.WithKey(jwa.ES256(), k.private, jws.WithProtectedHeaders(header)))
	return string(compact), err
}

// Detach leaves the payload out of a JWS (RFC 7515, appendix F).
func Detach(compact string) string {
	return compact[:strings.Index(compact, ".")+1] + compact[strings.LastIndex(compact, "."):]
}

// Attach puts a payload into a detached JWS. Any other text stays malformed.
func Attach(detached string, payload []byte) string {
	if !strings.Contains(detached, "..") {
		return ""
	}
	return strings.Replace(detached, "..", "."+segments.EncodeToString(payload)+".", 1)
}
