package e2e

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/tls"
	"encoding/base64"
	"encoding/hex"
	"encoding/json/v2"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/testenv/stripetest"
)

const stripeName, stripeSchema = "com.example.stripe", "https://example.com/stripe.json"

// stripeCards is the edit that adds a fake Stripe.
func stripeCards(address string) []string {
	return setting("card stripe {", "base_url "+address, "account "+stripetest.Account, "secret_key "+stripetest.SecretKey,
		"publishable_key "+stripetest.PublishableKey, "webhook_secret "+stripetest.WebhookSecret, "shared_payment_tokens",
		"handler "+stripeName+" {", "version 2026-07-28", "schema "+stripeSchema, "}", "}")
}

// foundIn returns the texts that some bytes hold: as they are, in any case, in a URL,
// in hexadecimal, or anywhere inside base64.
func foundIn(content []byte, texts []string) (found []string) {
	content = lowerASCII(content)
	for _, text := range texts {
		spellings := []string{text, url.QueryEscape(text), url.PathEscape(text), hex.EncodeToString([]byte(text))}
		for skipped := range 3 {
			whole := []byte(text[skipped:][:(len(text)-skipped)/3*3])
			spellings = append(spellings, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
		}
		if slices.ContainsFunc(spellings, func(spelling string) bool { return bytes.Contains(content, lowerASCII([]byte(spelling))) }) {
			found = append(found, text)
		}
	}
	return found
}

// lowerASCII leaves alone the bytes that are no text, which bytes.ToLower would replace.
func lowerASCII(content []byte) []byte {
	content = bytes.Clone(content)
	for i, b := range content {
		if 'A' <= b && b <= 'Z' {
			content[i] += 'a' - 'A'
		}
	}
	return content
}

func TestTheSearchForLeaksSeesThroughEncodings(t *testing.T) {
	const secret = "a secret@of/some?length"
	planted := []string{strings.ToUpper(secret), url.QueryEscape(secret), url.PathEscape(secret), fmt.Sprintf("%X", secret)}
	for _, before := range []string{"", "u:", "us:", "use:"} {
		planted = append(planted, base64.StdEncoding.EncodeToString([]byte(before+secret)), base64.RawURLEncoding.EncodeToString([]byte(before+secret+"!")))
	}
	for _, text := range planted {
		if found := foundIn([]byte("\x00\xff"+text+"\n"), []string{secret, "another secret"}); !slices.Equal(found, []string{secret}) {
			t.Errorf("in %s it finds %q", text, found)
		}
	}
}

// databaseBytes includes the write-ahead log, which also has what was overwritten since.
func (s *site) databaseBytes() (all []byte) {
	for _, name := range []string{"bcp.db-wal", "bcp.db"} {
		content, err := os.ReadFile(filepath.Join(s.dir, name))
		check(s.t, err)
		all = append(all, content...)
	}
	return all
}

// moveSecretsToFiles does as the manual says, since Caddy's debug log has the configuration.
func (s *site) moveSecretsToFiles() (secrets []string) {
	inline := regexp.MustCompile(`(?m)^\s*(token|webhook_secret|client_secret|secret_key|keys) ([^{\s]+)$`)
	for i, match := range inline.FindAllStringSubmatch(s.caddyfile(), -1) {
		s.edit(match[1]+" "+match[2], match[1]+" "+s.secret(fmt.Sprint(i), match[2]))
		secrets = append(secrets, match[2])
	}
	return secrets
}

// bankSecrets are the access tokens that the bank has issued, and the client certificate's
// key: as the number that it is, and as each whole line of its file.
func (s *site) bankSecrets() []string {
	content, err := os.ReadFile(filepath.Join(s.dir, "bank-client.pem"))
	check(s.t, err)
	pair, err := tls.X509KeyPair(content, content)
	check(s.t, err)
	number, err := pair.PrivateKey.(*ecdsa.PrivateKey).Bytes()
	check(s.t, err)
	_, key, _ := strings.Cut(string(content), "PRIVATE KEY")
	tokens, lines := s.Bank.Tokens(), regexp.MustCompile(`(?m)^\S{64}$`).FindAllString(key, -1)
	if len(tokens) < 2 || len(lines) == 0 {
		s.t.Fatalf("want the demo's token, the gateway's and the key's lines; got %q and %q", tokens, lines)
	}
	return slices.Concat(tokens, lines, []string{string(number), new(big.Int).SetBytes(number).String()})
}

// startIssuer is an OAuth provider that knows one token, of the client "agent".
func (s *site) startIssuer(token string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		issuer := "http://" + r.Host
		answer := object{"issuer": issuer, "introspection_endpoint": issuer + "/introspect", "jwks_uri": issuer + "/keys"}
		if r.Method == http.MethodPost {
			answer = object{"active": r.FormValue("token") == token, "client_id": "agent", "aud": s.URLs.Gateway, "exp": time.Now().Add(time.Hour).Unix()}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.MarshalWrite(w, answer)
	}))
	s.t.Cleanup(server.Close)
	return server.URL
}

// A buyer whose every detail is unlike anything else in a log.
const (
	rareName, rareSurname, rareMailbox = "Zuleidiana", "Quixabeirense", "zq.compradora"
	rarePhone, rareCPF                 = "987650123", "52998224725"
	rareStreet, rareFlat, rareCEP      = "Travessa dos Jequitibas", "Edificio Xapuri", "04538-133"
)

var (
	rareDetails = []string{rareName, rareSurname, rareMailbox, rarePhone, rareCPF, rareStreet, rareFlat}
	rareBuyer   = object{"first_name": rareName, "last_name": rareSurname, "email": rareMailbox + "@example.com", "phone_number": "+5511" + rarePhone}
	rareHome    = with(home, object{"street_address": rareStreet + ", 77", "extended_address": rareFlat + " - Itaim", "postal_code": rareCEP})
	rareBasket  = object{
		"line_items": []object{line("cafe-500g", 1)}, "buyer": with(rareBuyer, object{"taxpayer_id": object{"kind": "cpf", "value": rareCPF}}),
		"fulfillment": shipping(object{"type": "shipping", "destinations": []object{rareHome}, "groups": []object{{"selected_option_id": "pac"}}}),
	}
)

func (p *platform) readyForRareBuyer(prove proof) string {
	p.t.Helper()
	return p.proving(prove, http.MethodPost, sessions, rareBasket).expect("status", "ready_for_complete").text("id")
}

func TestNoCredentialIsLoggedOrStoredAndNoBuyerIsLogged(t *testing.T) {
	stripe := stripetest.Start(t)
	s, f := newFrontedSite(t, append(stripeCards(stripe.URL), loggingEverything...)...)
	acp := s.addACPPlatform("chat")
	credentials := s.moveSecretsToFiles()
	if len(credentials) != 6 {
		t.Fatalf("want the shop's two secrets, the bank's, Stripe's two and the demo's ACP key; got %q", credentials)
	}
	secret := func(text string) string {
		credentials = append(credentials, text)
		return text
	}
	credentials = append(credentials, acp.key, acp.secret, acpCryptogram, "_secret_fake")
	s.start()
	p := s.newCardPlatform().takeCards(stripeName, stripeSchema)
	key, token, wrong := secret(newKey()), secret(newKey()), secret(newKey())
	s.reconfigure("oauth "+s.startIssuer(token)+" {", "client_id gateway", "client_secret "+s.secret("oauth", secret(newKey())), "}",
		p.block("api_keys "+s.secret("agent", key), "oauth_clients agent"))

	// By Pix, with each proof, and over each transport.
	for _, prove := range []proof{p.sign, byAPIKey(key), byToken(token)} {
		s.pay(p.proving(prove, http.MethodPost, sessions+"/"+p.readyForRareBuyer(prove)+"/complete", withPix))
	}
	approved := byCard(demoCard, secret(legacyshop.TokenApproved))
	overMCP := func(tool string, arguments object) reply {
		return p.mcpPost(p.mcpToolCall(1, tool, arguments, newKey())).mcpResource()
	}
	payment := object{"instruments": []object{approved}}
	overMCP("complete_checkout", object{"id": overMCP("create_checkout", object{"checkout": rareBasket}).text("id"), "checkout": object{"payment": payment}}).
		expect("status", "completed")
	a2a := p.overA2A("1.0")
	a2a.say(a2a.say("", a2aAction("create_checkout", rareBasket)).context(), a2aAction("complete_checkout"), object{a2a.checkoutKey() + ".payment": payment}).
		expect("status", "completed")

	// By card, through the shop and through Stripe.
	id := p.readyForRareBuyer(p.sign)
	p.completeWith(id, byCard(demoCard, secret(legacyshop.TokenDeclined))).expectProblems(paymentFailed)
	p.completeWith(id, byCard("stripe", secret(stripe.PaymentMethod(stripetest.Declined)))).expectProblems(paymentFailed)
	p.completeWith(id, byCard("stripe", secret("pm_thatStripeQuotesBack"))).expectProblems(paymentFailed)
	p.completeWith(id, byCard(demoCard, secret("4242424242424242"))).expectError(400, "invalid_request", "never takes")
	p.completeWith(id, byCard("stripe", secret(stripe.PaymentMethod(stripetest.Approved)))).expect("status", "completed")
	p.completeWith(p.readyForRareBuyer(p.sign), byCard(demoCard, secret(legacyshop.TokenChallenged))).expect("status", "requires_escalation")

	// In ACP.
	address := with(acpAddress, object{"name": rareName + " " + rareSurname, "line_one": rareStreet + ", 77", "line_two": rareFlat + " - Itaim", "postal_code": rareCEP})
	session := with(with(acpBasket("cafe-500g", 1), acpRuns3DS), object{"buyer": rareBuyer, "fulfillment_details": object{"address": address}})
	id = acp.update(acp.create(session).text("id"), acpShipBy("pac")).text("id")
	shared := acpPayment("stripe", secret(stripe.SharedToken(stripetest.Challenged, 5490)), nil)
	acp.complete(id, shared).expect("status", "authentication_required")
	acp.complete(id, acpAuthenticated(shared, "authenticated")).expect("status", "completed")
	acp.post(acpSessions, session, "Authorization", "Bearer "+wrong).expectHTTP(401)
	acp.post(acpSessions, with(session, object{"buyer": rareName})).expectHTTP(400)

	// On the buyer's page, with a slip first.
	answers := []string{
		"nome", rareName, "sobrenome", rareSurname, "telefone", "11" + rarePhone, "cpf", rareCPF,
		"novo_endereco", "1", "cep", rareCEP, "rua", rareStreet, "numero", "77", "complemento", rareFlat, "bairro", "Itaim", "cidade", "São Paulo", "email",
	}
	page := openPage(t, p.create(object{"line_items": []object{line("cafe-500g", 1)}}).text("continue_url"))
	page = page.submit("continuar", append(answers, rareMailbox+"@")...).expect(422).submit("continuar", append(answers, rareMailbox+"@example.com")...)
	s.payOnPage(page.submit("continuar", "frete", "pac"))
	eventually(t, "eight sales", func() bool { return strings.Count(s.orders(), "paid 5490") == 8 })

	// A bank that fails, once it has been shown the token and the certificate.
	s.Bank.Fail("create", "error", 100)
	if answer := p.complete(p.readyForRareBuyer(p.sign)); answer.text("status") == "complete_in_progress" {
		t.Error("a bank that fails has issued a charge")
	}
	s.Bank.Fail("create", "error", 0)

	// Refusals: of the proof, of the body, and by a shop or a receiver that quotes all that it was sent.
	for _, prove := range []proof{byAPIKey(wrong), byToken(wrong)} {
		p.proving(prove, http.MethodPost, sessions, rareBasket).expectError(401, "credential_invalid", "")
	}
	p.create(with(rareBasket, object{"buyer": rareName})).expectError(400, "invalid_request", "")
	p.create(`{"`+rareName+`": 1, "`+rareName+`": 2}`).expectError(400, "invalid_request", "duplicate")
	for _, hook := range []string{"pix", "card", "shop"} {
		visit(t, http.MethodPost, s.URLs.Gateway+"/bcp/hooks/"+hook, url.Values{rareName: {rareCPF}}).expect(map[bool]int{true: 401, false: 400}[hook == "shop"])
	}
	quoting := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(status)
			_ = json.MarshalWrite(w, object{"ok": false, "erro": fmt.Sprint(r.Header, rareDetails, legacyshop.TokenApproved)})
		}
	}
	for _, status := range []int{200, 400, 401, 500} {
		id = p.readyForRareBuyer(p.sign)
		f.instead.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
			charges := strings.HasSuffix(r.URL.Path, "/cartao")
			if charges {
				quoting(status)(w, r)
			}
			return charges
		}))
		if answer := p.completeWith(id, approved); answer.text("status") == "completed" {
			t.Errorf("a card that got HTTP %d has bought", status)
		}
	}
	p.awaitWebhook(7)
	p.refuse(quoting(500))
	s.pay(p.complete(p.readyForRareBuyer(p.sign)))
	s.awaitLog("webhook not delivered")
	s.awaitLog("request refused") // which only the debug level says

	credentials = append(credentials, s.bankSecrets()...)
	if found := foundIn([]byte(s.log()), slices.Concat(credentials, rareDetails, []string{rareCEP, strings.ReplaceAll(rareCEP, "-", "") + `"`})); found != nil {
		t.Errorf("the log has %q", found)
	}
	if found := foundIn(s.databaseBytes(), credentials); found != nil {
		t.Errorf("the database has %q", found)
	}

	// Both searches can fail. The database is meant to hold buyers, and Caddy logs a storefront's URLs.
	if found := foundIn(s.databaseBytes(), rareDetails); !slices.Equal(found, rareDetails) {
		t.Errorf("of the buyer, the search finds only %q in the database", found)
	}
	planted := slices.Concat(credentials, rareDetails)
	fetch(t, s.URLs.Gateway+"/?"+url.Values{"q": planted}.Encode())
	eventually(t, "all that was planted to be found in the log", func() bool { return slices.Equal(foundIn([]byte(s.log()), planted), planted) })
}
