package sdjwt

import (
	"crypto"
	_ "crypto/sha256" // for crypto.Hash
	_ "crypto/sha512"
	"encoding/base64"
	"encoding/json/v2"
	"errors"
	"fmt"
)

const deepest = 64

func hashNamed(name any) (func(string) string, error) {
	var algorithm crypto.Hash
	switch name {
	case nil, "sha-256":
		algorithm = crypto.SHA256
	case "sha-384":
		algorithm = crypto.SHA384
	case "sha-512":
		algorithm = crypto.SHA512
	default:
		return nil, errors.New("its _sd_alg must be sha-256, sha-384 or sha-512")
	}
	return func(text string) string {
		hash := algorithm.New()
		hash.Write([]byte(text))
		return base64.RawURLEncoding.EncodeToString(hash.Sum(nil))
	}, nil
}

// discloser follows RFC 9901, section 7.1, but leaves a gap where an entry of a list is
// withheld: a constraint must not vanish.
type discloser struct {
	// unused has, by digest, each disclosure without its salt.
	unused map[string][]any
	seen   map[string]bool
}

func disclose(claims Object, disclosures []string, hash func(string) string) error {
	d := discloser{unused: map[string][]any{}, seen: map[string]bool{}}
	for _, text := range disclosures {
		var parts []any
		decoded, err := base64.RawURLEncoding.DecodeString(text)
		if err != nil || json.Unmarshal(decoded, &parts) != nil || len(parts) < 2 || len(parts) > 3 {
			return errors.New("a disclosure is malformed")
		}
		digest := hash(text)
		if d.unused[digest] != nil {
			return errors.New("a disclosure is sent twice")
		}
		d.unused[digest] = parts[1:]
	}
	if err := d.walk(claims, 0); err != nil {
		return err
	}
	if len(d.unused) > 0 {
		return errors.New("a disclosure is not one that was signed")
	}
	return nil
}

// take returns a digest's disclosure, which must have so many parts, or nil if it is withheld.
func (d discloser) take(value any, parts int) ([]any, error) {
	digest, isText := value.(string)
	if !isText || d.seen[digest] {
		return nil, errors.New("a digest is malformed, or is there twice")
	}
	disclosure := d.unused[digest]
	d.seen[digest] = true
	delete(d.unused, digest)
	if disclosure != nil && len(disclosure) != parts {
		return nil, errors.New("a disclosure does not fit its place")
	}
	return disclosure, nil
}

func (d discloser) walk(value any, depth int) error {
	if depth > deepest {
		return fmt.Errorf("it is nested more than %d levels deep", deepest)
	}
	switch value := value.(type) {
	case []any:
		for i := range value {
			if gap, _ := value[i].(Object); len(gap) == 1 && gap["..."] != nil {
				disclosure, err := d.take(gap["..."], 1)
				if err != nil {
					return err
				}
				if value[i] = nil; disclosure != nil {
					value[i] = disclosure[0]
				}
			}
			if err := d.walk(value[i], depth+1); err != nil {
				return err
			}
		}
	case Object:
		if err := d.fill(value); err != nil {
			return err
		}
		for _, member := range value {
			if err := d.walk(member, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d discloser) fill(object Object) error {
	digests, isList := object["_sd"].([]any)
	if _, has := object["_sd"]; has && !isList {
		return errors.New("_sd is not a list")
	}
	for _, digest := range digests {
		disclosure, err := d.take(digest, 2)
		if err != nil {
			return err
		}
		if disclosure == nil {
			continue
		}
		name, isText := disclosure[0].(string)
		if _, taken := object[name]; !isText || taken || name == "..." {
			return errors.New("a disclosure has a name that is reserved or taken")
		}
		object[name] = disclosure[1]
	}
	delete(object, "_sd")
	return nil
}
