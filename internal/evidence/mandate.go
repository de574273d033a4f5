package evidence

import (
	"cmp"
	"errors"
	"net/url"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mandate"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/translate/ap2"
)

// checkMandate judges a mandate as the gateway did, at the time of the request.
func (v *verification) checkMandate(r Record) {
	issuer, own := keyOf(r.Mandate.IssuerKey), keyOf(r.Mandate.MerchantKey)
	merchant := ap2.Merchant{Origin: v.file.Seller.URL, LegalName: v.file.Seller.Name, CNPJ: v.file.Seller.CNPJ}
	// The gateway may have moved since.
	if target, err := url.Parse(r.Request.URL); err == nil {
		merchant.Origin = target.Scheme + "://" + target.Host
	}
	verifier := mandate.Verifier{Merchant: merchant, Own: []signing.PublicKey{own}, Issuer: []signing.PublicKey{issuer}, Now: r.TakenAt}
	consent, fault := consentIn(verifier, r.Mandate)
	if !v.add("mandate", issuer, cmp.Or(issuer.Unusable, own.Unusable, asError(fault)), "this key vouches for it, and it was in force at the time that the file gives") {
		return
	}
	order := v.file.Order
	if r.Mandate.Cart != "" {
		v.add("mandate_terms", own, order.matchesCart(consent.Signed), "it is bound to a cart that this key signed, with the order's checkout and total")
		v.unproven("mandate_payment", "the PaymentMandate's contents may hold a credential, so their hash is not compared")
		return
	}
	v.add("mandate_terms", own, cmp.Or(order.matches(consent.Signed), asError(consent.Covers(r.Terms, order.items(), merchant))),
		"it holds a checkout that this key signed, with the order's id, items and total, and the terms shown")
}

func consentIn(verifier mandate.Verifier, m Mandate) (mandate.Consent, *ap2.Fault) {
	token, fault := mandate.Parse(m.Token)
	switch {
	case fault != nil:
		return mandate.Consent{}, fault
	case m.Cart != "":
		return verifier.Payment(token, []byte(m.Cart), nil)
	}
	return verifier.Checkout(token)
}

func (o Order) matchesCart(encoded []byte) error {
	cart, err := ap2.ReadCart(encoded)
	if err != nil {
		return errors.New("the cart cannot be read")
	}
	details := cart.Contents.Request.Details
	return o.is(ap2.CheckoutOf(details.ID), commerce.Money(details.Total.Amount.Value))
}

// asError keeps a nil pointer from becoming an error.
func asError(fault *ap2.Fault) error {
	if fault == nil {
		return nil
	}
	return fault
}
