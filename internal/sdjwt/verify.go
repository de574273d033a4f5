package sdjwt

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/signing"
)

const (
	// clockSkew is how far ahead of ours a signer's clock may be.
	clockSkew = 5 * time.Minute
	// longestPresentation is how old the last key binding may be.
	longestPresentation = 24 * time.Hour
)

// ErrExpired marks a token whose signatures are good and whose time is up.
var ErrExpired = errors.New("it has expired")

var (
	lastTypes   = []string{"kb+jwt", "kb+sd-jwt", "kb-sd-jwt"}
	middleTypes = []string{"kb+sd-jwt+kb", "kb-sd-jwt+kb"}
)

// Verify checks the first link with the issuer's key, each other with the key that the one
// before confirms, and all their times. Audiences are left to the caller.
func (t Token) Verify(issuer signing.PublicKey, now time.Time) ([]Link, error) {
	if err := issuer.VerifyJWS(t.links[0].jws); err != nil {
		return nil, inLink(0, err)
	}
	if len(t.links) == 1 && slices.ContainsFunc(t.links[0].Contents, func(content Object) bool { return t.links[0].confirmation(content) != nil }) {
		return nil, errors.New("it confirms a key in cnf, and lacks the key binding by that key")
	}
	for i := 1; i < len(t.links); i++ {
		if err := t.links[i].follows(t.links[i-1], i == len(t.links)-1); err != nil {
			return nil, inLink(i, err)
		}
	}
	for i, link := range t.links {
		for _, claims := range append([]Object{link.Claims}, link.Contents...) {
			if err := checkTimes(claims, now); err != nil {
				return nil, inLink(i, err)
			}
		}
	}
	if last := len(t.links) - 1; last > 0 {
		if made, _ := t.links[last].Claims["iat"].(float64); made < float64(now.Add(-longestPresentation).Unix()) {
			return nil, inLink(last, fmt.Errorf("%w: its iat is over a day old", ErrExpired))
		}
	}
	return t.links, nil
}

func (l Link) confirmation(content Object) any {
	if own := content["cnf"]; own != nil {
		return own
	}
	return l.Claims["cnf"]
}

func (l Link) holder() (signing.PublicKey, error) {
	if len(l.Contents) > 1 {
		return signing.PublicKey{}, errors.New("the link before it discloses more than one delegate_payload")
	}
	confirmation, _ := l.confirmation(l.Contents[0]).(Object)
	published, err := json.Marshal(confirmation["jwk"])
	key, forSignatures := signing.ParsePublicKey(published)
	if err != nil || confirmation["jwk"] == nil || !forSignatures {
		return key, errors.New("the link before it has no cnf.jwk for signatures")
	}
	return key, nil
}

func (l Link) follows(before Link, isLast bool) error {
	key, err := before.holder()
	if err != nil {
		return err
	}
	if err := key.VerifyJWS(l.jws); err != nil {
		return err
	}
	types := middleTypes
	if isLast {
		types = lastTypes
	}
	nonce, _ := l.Claims["nonce"].(string)
	whole, ofJWT := l.Claims["sd_hash"], l.Claims["issuer_jwt_hash"]
	switch {
	case !slices.Contains(types, l.jws.Header.Type):
		return fmt.Errorf("its typ must be one of %v", types)
	case l.Claims["iat"] == nil || l.Claims["aud"] == nil || nonce == "":
		return errors.New("it needs iat, aud and nonce")
	case (whole == nil) == (ofJWT == nil):
		return errors.New("it needs either sd_hash or issuer_jwt_hash")
	case whole != before.sdHash() && ofJWT != before.hash(before.text):
		return errors.New("its hash is not that of the link before it")
	}
	return nil
}

func checkTimes(claims Object, now time.Time) error {
	for _, name := range []string{"exp", "nbf", "iat"} {
		switch at, isNumber := claims[name].(float64); {
		case claims[name] == nil:
		case !isNumber:
			return fmt.Errorf("its %s is not a number", name)
		case name == "exp" && at <= float64(now.Unix()):
			return ErrExpired
		case name != "exp" && at > float64(now.Add(clockSkew).Unix()):
			return fmt.Errorf("its %s is in the future; it counts seconds since 1970", name)
		}
	}
	return nil
}
