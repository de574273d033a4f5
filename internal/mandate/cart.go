package mandate

import (
	"context"
	"encoding/json/v2"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/sdjwt"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/translate/ap2"
)

// SignCart makes a CartMandate for a platform, in JSON.
func (a *Authority) SignCart(contents ap2.CartContents, platform string) ([]byte, error) {
	hash, err := hashOf(contents)
	if err != nil {
		return nil, err
	}
	authorization, err := a.signJWT(map[string]any{
		"iss": a.Merchant.Origin, "sub": a.Merchant.CNPJ, "aud": platform, "iat": a.Now().Unix(), "exp": contents.Expiry.At.Unix(), "jti": contents.ID, "cart_hash": hash,
	})
	if err != nil {
		return nil, err
	}
	return ap2.Marshal(ap2.CartMandate{Contents: contents, Authorization: authorization})
}

func hashOf(object any) (string, error) {
	encoded, err := ap2.Marshal(object)
	if err != nil {
		return "", err
	}
	return ap2.Hash(encoded)
}

// ReadPaymentMandate verifies that a buyer, for whom a trusted issuer vouches, has signed a
// payment together with the cart that was offered. The cart may have come back in another
// spelling, as echo. Its error is a *protocol.Error, for keys that cannot be had now.
func (a *Authority) ReadPaymentMandate(ctx context.Context, payment ap2.PaymentMandate, offered, echo []byte) (*Presented, error) {
	presented := &Presented{Token: payment.Authorization, Reference: payment.Contents.ID}
	refuse := func(fault *ap2.Fault) (*Presented, error) {
		presented.Fault = fault
		return presented, nil
	}
	if payment.Authorization == "" {
		return refuse(ap2.Faultf(commerce.CodeMandateRequired, "the PaymentMandate has no user_authorization"))
	}
	token, fault := Parse(payment.Authorization)
	if fault != nil {
		return refuse(fault)
	}
	cart, err := ap2.ReadCart(offered)
	if err != nil {
		return refuse(ap2.Faultf(ap2.AuthorizationMissing, "no CartMandate has been issued for this task"))
	}
	if fault := payment.Contents.Answers(cart.Contents, a.Now()); fault != nil {
		return refuse(fault)
	}
	if echoed, err := ap2.ReadCart(echo); echo == nil {
		echo = offered
	} else if err != nil || !echoed.IsSame(cart) {
		return refuse(ap2.Faultf(ap2.AuthorizationInvalid, "the CartMandate that was sent back is not the latest one that this shop signed"))
	}
	keys, _, err := a.issuerKeys(ctx, token)
	if err != nil {
		return nil, err
	}
	presented.Consent, presented.Fault = a.verifier(keys).Payment(token, echo, payment.Sent)
	return presented, nil
}

// Payment verifies a user_authorization for a CartMandate, and for the contents of a
// PaymentMandate unless those are nil: evidence lacks them, since they hold a credential.
func (v Verifier) Payment(token sdjwt.Token, cart, payment []byte) (consent Consent, fault *ap2.Fault) {
	links, key, fault := v.verify(token)
	if fault != nil {
		return consent, fault
	}
	if len(links) != 2 || !isCredential(links[0]) {
		return consent, ap2.Faultf(ap2.InvalidSignature, "user_authorization must be a buyer's credential, with a vct that is not a mandate's, and one key binding")
	}
	consent.IssuerKey, consent.Signed = key, cart
	var contentsHash string
	if contentsHash, consent.MerchantKey, fault = v.ownCart(cart); fault != nil {
		return consent, fault
	}
	hashes, _ := links[1].Claims["transaction_data"].([]any)
	covers := func(object []byte) bool {
		hash, err := ap2.Hash(object)
		return err == nil && slices.Contains(hashes, any(hash))
	}
	// AP2 asks for the hash of the CartMandate, and defines only that of its contents.
	if !covers(cart) && !slices.Contains(hashes, any(contentsHash)) || (payment != nil && !covers(payment)) {
		return consent, ap2.Faultf(ap2.ScopeMismatch,
			"transaction_data must have the hashes of the CartMandate and of payment_mandate_contents, each the base64url of the SHA-256 of its JCS form")
	}
	return consent, nil
}

func (v Verifier) ownCart(encoded []byte) (hash string, key signing.PublicKey, fault *ap2.Fault) {
	cart, readErr := ap2.ReadCart(encoded)
	payload, key, fault := v.ownSignature(cart.Authorization)
	var claims struct {
		Hash string `json:"cart_hash"`
	}
	if hash, err := hashOf(cart.Contents); readErr == nil && err == nil && fault == nil && json.Unmarshal(payload, &claims) == nil && claims.Hash == hash {
		return hash, key, nil
	}
	return "", key, ap2.Faultf(ap2.AuthorizationInvalid, "the CartMandate is not one that this shop has signed")
}
