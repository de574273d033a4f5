// Package mandate signs what the merchant offers under AP2, and verifies the buyer's
// consent to it.
package mandate

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/sdjwt"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/translate/ap2"
)

const (
	closedType = "mandate.checkout.1"
	openType   = "mandate.checkout.open.1"
)

// Verifier checks mandates as of one instant. It calls nobody, so it also serves for
// evidence, years later.
type Verifier struct {
	Merchant ap2.Merchant
	// Own are the gateway's keys, and Issuer those that may have signed the first link.
	Own, Issuer []signing.PublicKey
	Now         time.Time
}

// Consent is a mandate whose signatures and times are good.
type Consent struct {
	IssuerKey, MerchantKey signing.PublicKey
	// Signed is the gateway's own JSON inside it: a checkout, or a CartMandate.
	Signed []byte
	// Open is the digest of the open mandate that it closes, or empty.
	Open        string
	constraints []ap2.Constraints
}

// Covers compares a checkout mandate with what is to be bought.
func (c Consent) Covers(present []byte, items []commerce.Item, merchant ap2.Merchant) *ap2.Fault {
	if fault := ap2.Covers(c.Signed, present); fault != nil {
		return fault
	}
	for _, constraints := range c.constraints {
		if fault := constraints.Check(merchant, items); fault != nil {
			return fault
		}
	}
	return nil
}

// Parse takes a mandate apart.
func Parse(text string) (sdjwt.Token, *ap2.Fault) {
	token, err := sdjwt.Parse(text)
	if err != nil {
		return token, ap2.Faultf(ap2.InvalidSignature, "%v", err)
	}
	return token, nil
}

// verify tries the keys that have the token's kid, or all if it names none.
func (v Verifier) verify(token sdjwt.Token) (links []sdjwt.Link, key signing.PublicKey, fault *ap2.Fault) {
	issuer, keyID := token.Issuer()
	fault = ap2.Faultf(ap2.MissingKey, "no trusted key has the kid %.100q, for the iss %.200q", keyID, issuer)
	for _, key := range v.Issuer {
		if key.Unusable != nil && keyID != "" && key.ID == keyID {
			fault = ap2.Faultf(ap2.MissingKey, "the key %.100q cannot be used: %v", keyID, key.Unusable)
		}
		if key.Unusable != nil || (keyID != "" && key.ID != keyID) {
			continue
		}
		links, err := token.Verify(key, v.Now)
		switch last := len(links) - 1; {
		case errors.Is(err, sdjwt.ErrExpired):
			return nil, key, ap2.Faultf(ap2.Expired, "%v", err)
		case err != nil:
			fault = ap2.Faultf(ap2.InvalidSignature, "%v", err)
		default:
			return links, key, v.checkAudience(links[last].Claims)
		}
	}
	return nil, key, fault
}

// checkAudience passes claims with no aud, which only a key binding must have.
func (v Verifier) checkAudience(claims sdjwt.Object) *ap2.Fault {
	if audience := claims["aud"]; audience != nil && !v.Merchant.IsAudience(audience) {
		return ap2.Faultf(ap2.ScopeMismatch, "its aud must be %s", v.Merchant.Origin)
	}
	return nil
}

// Checkout verifies a checkout mandate: closed, or open and then closed.
func (v Verifier) Checkout(token sdjwt.Token) (consent Consent, fault *ap2.Fault) {
	links, key, fault := v.verify(token)
	if fault != nil {
		return consent, fault
	}
	consent.IssuerKey = key
	// A plain key binding only presents the link before it.
	at := len(links) - 1
	if at > 0 && !links[at].Delegates && !isClosed(links[at].Claims) {
		at--
	}
	i := slices.IndexFunc(links[at].Contents, isClosed)
	if i < 0 {
		if slices.ContainsFunc(links[at].Contents, func(content sdjwt.Object) bool { return content["vct"] == openType }) {
			return consent, ap2.Faultf(ap2.ScopeMismatch, "it is still open; close it with a %s for this checkout", closedType)
		}
		return consent, ap2.Faultf(ap2.AuthorizationMissing, "it discloses neither checkout_jwt nor checkout")
	}
	closed := links[at].Contents[i]
	if fault := v.checkAudience(closed); fault != nil {
		return consent, fault
	}
	for i, link := range links[:at] {
		if fault := consent.narrow(link, closed, i == 0); fault != nil {
			return consent, fault
		}
	}
	consent.Signed, consent.MerchantKey, fault = v.checkoutIn(closed, links[at])
	return consent, fault
}

func isClosed(content sdjwt.Object) bool {
	return content["vct"] == closedType || content["checkout_jwt"] != nil || content["checkout"] != nil
}

// isCredential is true of a link that vouches for the buyer's own key, which may then buy
// anything. It goes by the vct, since an agent can withhold a mandate's constraints.
func isCredential(link sdjwt.Link) bool {
	kind, _ := link.Claims["vct"].(string)
	return !link.Delegates && kind != "" && !strings.HasPrefix(kind, "mandate.") && link.Claims["constraints"] == nil && !isClosed(link.Claims)
}

// ownClaims are about a link itself, and so do not carry over from an open mandate.
var ownClaims = []string{"vct", "constraints", "cnf", "iss", "sub", "aud", "iat", "nbf", "exp", "jti", "nonce", "sd_hash", "issuer_jwt_hash"}

// narrow takes on what a link before the closed mandate allows.
func (c *Consent) narrow(link sdjwt.Link, closed sdjwt.Object, isFirst bool) *ap2.Fault {
	content := link.Contents[0]
	kind, _ := content["vct"].(string)
	if isFirst && isCredential(link) {
		return nil
	}
	if kind != openType {
		return ap2.Faultf(ap2.ScopeMismatch, "only a buyer's credential or a %s can delegate a checkout, and a link has the vct %.100q", openType, kind)
	}
	for name, value := range content {
		if !slices.Contains(ownClaims, name) && !reflect.DeepEqual(value, closed[name]) {
			return ap2.Faultf(ap2.ScopeMismatch, "the closed mandate changes the claim %.100q of the open one", name)
		}
	}
	constraints, fault := ap2.ReadConstraints(content["constraints"])
	if c.constraints = append(c.constraints, constraints); c.Open == "" {
		c.Open = link.ID()
	}
	return fault
}

// checkoutIn finds our own signature in a closed mandate. AP2 has it as a whole JWT, and BCP
// as a checkout that holds its detached one.
func (v Verifier) checkoutIn(closed sdjwt.Object, link sdjwt.Link) (signed []byte, key signing.PublicKey, fault *ap2.Fault) {
	kind, _ := closed["vct"].(string)
	compact, isJWT := closed["checkout_jwt"].(string)
	switch {
	case kind != closedType && (isJWT || strings.HasPrefix(kind, "mandate.") || closed["constraints"] != nil):
		return nil, key, ap2.Faultf(ap2.ScopeMismatch, "its vct must be %s", closedType)
	case closed["constraints"] != nil:
		return nil, key, ap2.Faultf(ap2.ScopeMismatch, "only an open mandate can have constraints")
	case isJWT && closed["checkout_hash"] != link.Hash(compact):
		return nil, key, ap2.Faultf(ap2.ScopeMismatch, "its checkout_hash is not the hash of its checkout_jwt")
	}
	embedded, _ := json.Marshal(closed["checkout"]) // it has just been decoded
	if whole, err := signing.ParseJWS(compact); isJWT && err != nil {
		return nil, key, ap2.Faultf(ap2.AuthorizationInvalid, "checkout_jwt: %v", err)
	} else if len(whole.Payload) > 0 {
		if signed, key, fault = v.ownSignature(compact); fault == nil {
			return signed, key, nil
		}
		embedded = whole.Payload // a platform may wrap the reply in a JWT of its own
	}
	var members map[string]jsontext.Value
	var extension struct {
		Authorization string `json:"merchant_authorization"`
	}
	if json.Unmarshal(embedded, &members) != nil || json.Unmarshal(members["ap2"], &extension) != nil || extension.Authorization == "" {
		if fault == nil {
			fault = ap2.Faultf(ap2.AuthorizationMissing, "it discloses no checkout with ap2.merchant_authorization")
		}
		return nil, key, fault
	}
	delete(members, "ap2")
	payload, err := json.Marshal(members)
	if err == nil {
		payload, err = ap2.Canonical(payload)
	}
	if err != nil {
		return nil, key, ap2.Faultf(ap2.AuthorizationInvalid, "the checkout in it has no canonical form")
	}
	return v.ownSignature(signing.Attach(extension.Authorization, payload))
}

func (v Verifier) ownSignature(compact string) ([]byte, signing.PublicKey, *ap2.Fault) {
	signed, err := signing.ParseJWS(compact)
	for _, key := range v.Own {
		if err == nil && key.ID == signed.Header.KeyID && key.VerifyJWS(signed) == nil {
			return signed.Payload, key, nil
		}
	}
	return nil, signing.PublicKey{}, ap2.Faultf(ap2.AuthorizationInvalid, "the checkout in it is not one that this shop has signed, or was changed since")
}
