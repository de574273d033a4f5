package evidence

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"

	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// sealType tells a seal from all else that the shop's key signs.
const sealType = "evidence+json"

// Sealed is the file's JSON, with the key and its signature.
func (f File) Sealed(key *signing.Key) (jsontext.Value, error) {
	f.Seller.Key, f.Seal = key.PublicJWK, ""
	// A shop's or a PSP's text may be in any encoding.
	options := json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	unsealed, err := json.Marshal(f, options)
	if err != nil {
		return nil, err
	}
	payload, err := sealedPart(unsealed)
	if err != nil {
		return nil, err
	}
	compact, err := key.SignJWS(payload, sealType)
	if err != nil {
		return nil, err
	}
	f.Seal = signing.Detach(compact)
	return json.Marshal(f, options)
}

// sealedPart goes by the JSON and not by File, so that a member which was slipped in counts.
func sealedPart(document []byte) (jsontext.Value, error) {
	var members map[string]jsontext.Value
	if err := json.Unmarshal(document, &members); err != nil {
		return nil, err
	}
	delete(members, "seal")
	rest, err := json.Marshal(members)
	if err != nil {
		return nil, err
	}
	canonical := jsontext.Value(rest)
	err = canonical.Canonicalize()
	return canonical, err
}

func checkSeal(document []byte, seal string, key signing.PublicKey) error {
	payload, err := sealedPart(document)
	if err != nil {
		return err
	}
	signed, err := signing.ParseJWS(signing.Attach(seal, payload))
	if err != nil || signed.Header.Type != sealType {
		return errors.New("the file has no seal, or a malformed one")
	}
	if err := key.VerifyJWS(signed); err != nil {
		return errors.Join(errors.New("the file was changed after it was sealed"), key.Unusable)
	}
	return nil
}
