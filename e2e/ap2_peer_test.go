package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/nodesig"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

// ap2Site is a site, and the Node program that holds its buyers' keys.
type ap2Site struct {
	*site
	wallet nodesig.Wallet
	// shopKeys is the JWK Set in the shop's profile.
	shopKeys object
	// The issuer, whom the demo trusts, vouches for the buyer's key. The agent's closes open mandates.
	issuerKey, buyerKey, agentKey nodesig.Key
}

func startAP2Site(t *testing.T, edits ...string) *ap2Site {
	t.Helper()
	t.Parallel()
	s := &ap2Site{wallet: nodesig.StartWallet(t), site: newSite(t, edits...)}
	s.start()
	response, err := client.Get(s.URLs.Gateway + "/.well-known/bcp")
	check(t, err)
	defer response.Body.Close()
	profile, err := io.ReadAll(response.Body)
	check(t, err)
	s.shopKeys = object{"keys": parse(t, 0, nil, profile).object()["keys"]}
	s.issuerKey, s.buyerKey, s.agentKey = s.wallet.ImportKey(t, s.IssuerKey), s.wallet.NewKey(t, "ES256"), s.wallet.NewKey(t, "EdDSA")
	return s
}

// object is a copy of the document, to be changed at will.
func (r reply) object() (copied object) {
	check(r.t, json.Unmarshal(r.body, &copied))
	return copied
}

// expectNothingSold is true of a site that has made no order and no charge.
func (s *ap2Site) expectNothingSold(t testing.TB) {
	t.Helper()
	if s.orders() != "" || len(s.Bank.Charges()) > 0 {
		t.Fatalf("the shop has the orders %q, and the bank %d charges", s.orders(), len(s.Bank.Charges()))
	}
}

func (s *ap2Site) claimsOf(t testing.TB, jwt string) reply {
	t.Helper()
	claims, err := s.wallet.VerifyJWT(t, s.shopKeys, jwt)
	check(t, err)
	return parse(t, 0, nil, claims)
}

func confirming(key nodesig.Key) object { return object{"jwk": key.PublicJWK} }

func secondsFromNow(d time.Duration) int64 { return time.Now().Add(d).Unix() }

func digestOfText(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// binding has the claims of a key binding for the shop.
func (s *ap2Site) binding() object {
	return object{"aud": s.URLs.Gateway, "nonce": newKey(), "iat": secondsFromNow(0)}
}

// credential is the issuer's word for the buyer's key.
func (s *ap2Site) credential(t testing.TB, key nodesig.Key, changes object) string {
	t.Helper()
	claims := object{"iss": backends.Issuer, "vct": "com.example.buyer", "name": "Ana", "cnf": confirming(s.buyerKey), "exp": secondsFromNow(time.Hour)}
	return s.wallet.Issue(t, key, nodesig.Issuance{Type: "dc+sd-jwt", Claims: with(claims, changes), Frame: object{"_sd": []string{"name"}}})
}

// withholding drops the disclosures that have some text.
func withholding(t testing.TB, token, text string) string {
	t.Helper()
	shorter := strings.Join(slices.DeleteFunc(strings.Split(token, "~"), func(part string) bool {
		decoded, err := base64.RawURLEncoding.DecodeString(part)
		return err == nil && strings.Contains(string(decoded), text)
	}), "~")
	if shorter == token {
		t.Fatalf("no disclosure has %q", text)
	}
	return shorter
}

// mandator is a platform that has agreed on the AP2 extension. It has jose verify the
// shop's signature on every checkout.
type mandator struct {
	shopper
	*ap2Site
	t *testing.T
	// mandateKey is in its profile.
	mandateKey nodesig.Key
}

func (s *ap2Site) newMandator(e edition, transport string) mandator {
	m := mandator{s.newShopper(s.t, e, transport), s, s.t, s.wallet.NewKey(s.t, "ES256")}
	m.takeCards(demoCardName, "https://example.com/card.json")
	if e.version == protocol.UCPCurrent {
		m.declare(protocol.MovedAP2Mandate)
	} else {
		m.declare(protocol.AP2Mandate)
	}
	for _, name := range []string{"keys", "signing_keys"} {
		if m.platform.profile[name] != nil {
			m.platform.profile[name] = []jsontext.Value{m.key.PublicJWK, m.mandateKey.PublicJWK}
		}
	}
	return m
}

func startMandator(t *testing.T, edits ...string) mandator {
	t.Helper()
	return startAP2Site(t, edits...).newMandator(everyEdition[0], "REST")
}

func (m mandator) checkoutJWT(checkout reply) string {
	m.t.Helper()
	jwt, err := m.wallet.VerifyCheckout(m.t, m.shopKeys, checkout.body)
	if err != nil {
		m.t.Fatalf("jose refuses the checkout: %v\n%s", err, checkout.body)
	}
	return jwt
}

func (m mandator) on(id string, operation protocol.Operation, payload object) reply {
	m.t.Helper()
	checkout := m.shopper.on(id, operation, payload)
	m.checkoutJWT(checkout)
	return checkout
}

func (m mandator) create(payload object) reply {
	m.t.Helper()
	return m.on("", protocol.CreateCheckout, payload)
}

func payingByCard(token string) object {
	return object{"payment": object{"instruments": []object{byCard(demoCard, token)}}}
}

func (m mandator) buy(checkout reply, mandate string, payment object) reply {
	m.t.Helper()
	return m.on(checkout.text("id"), protocol.CompleteCheckout, with(payment, object{"ap2": object{"checkout_mandate": mandate}}))
}

func (m mandator) receipt(checkout reply) reply {
	m.t.Helper()
	claims := m.claimsOf(m.t, checkout.text("ap2/checkout_receipt")).expect("iss", m.URLs.Gateway)
	conforms(m.t, oracle.CheckoutReceipt, claims.body)
	return claims
}

func refusedMandate(code string) string { return code + " recoverable $.ap2.checkout_mandate" }

// embedding is BCP's form, not yet presented: the whole checkout, and the key that is to present it.
func (m mandator) embedding(key nodesig.Key, checkout, changes object) string {
	m.t.Helper()
	claims := object{"iss": m.profileURL, "checkout": checkout, "cnf": confirming(m.buyerKey), "exp": secondsFromNow(time.Hour)}
	return m.wallet.Issue(m.t, key, nodesig.Issuance{Type: "dc+sd-jwt", Claims: with(claims, changes), Frame: object{"_sd": []string{"checkout"}}})
}

func (m mandator) presenting(token string) string {
	m.t.Helper()
	return m.wallet.Present(m.t, m.buyerKey, token, m.binding())
}

func (m mandator) mandateFor(checkout reply) string {
	m.t.Helper()
	return m.presenting(m.embedding(m.mandateKey, checkout.object(), nil))
}

// closed is the content of a mandate in AP2 v0.2's form.
func (m mandator) closed(checkout reply) object {
	m.t.Helper()
	jwt := m.checkoutJWT(checkout)
	return m.judged(oracle.ClosedMandate, object{"vct": "mandate.checkout.1", "checkout_jwt": jwt, "checkout_hash": digestOfText(jwt)})
}

func (m mandator) judged(judge func([]byte) error, content object) object {
	m.t.Helper()
	encoded, err := json.Marshal(content)
	check(m.t, err)
	conforms(m.t, judge, encoded)
	return content
}

// delegation is one link of a chain, whose content has the disclosure frame given.
func (m mandator) delegation(key nodesig.Key, kind string, claims, content, frame object) string {
	m.t.Helper()
	return m.wallet.Issue(m.t, key, nodesig.Issuance{
		Type: kind, Claims: with(claims, object{"delegate_payload": []object{content}}), Frame: object{"delegate_payload": object{"_sd": []int{0}, "0": frame}},
	})
}

// closing adds the last link to a chain.
func (m mandator) closing(chain string, key nodesig.Key, content object) string {
	m.t.Helper()
	claims := with(m.binding(), object{"sd_hash": digestOfText(lastLink(chain))})
	return chain + "~" + m.delegation(key, "kb+sd-jwt", claims, content, object{"_sd": []string{"checkout_jwt"}})
}

func lastLink(chain string) string {
	links := strings.Split(chain, "~~")
	return links[len(links)-1]
}
