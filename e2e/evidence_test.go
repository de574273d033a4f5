package e2e

import (
	"crypto/ed25519"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/evidence"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

// exported returns the evidence of an order, which has verified and holds none of the secrets.
func (s *site) exported(t testing.TB, order string, secrets ...string) (file, verdict reply) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "evidence.json")
	s.operate("evidence "+order+" --out "+name, 0, "Wrote")
	content, err := os.ReadFile(name)
	check(t, err)
	for _, secret := range secrets {
		if strings.Contains(string(content), secret) {
			t.Errorf("the file holds %s:\n%s", secret, content)
		}
	}
	return parse(t, 0, nil, content), s.verdictOn(t, content).expect("valid", "true")
}

func (s *site) verdictOn(t testing.TB, file []byte) reply {
	t.Helper()
	name := filepath.Join(t.TempDir(), "evidence.json")
	check(t, os.WriteFile(name, file, 0o600))
	command := s.command("bcp", "evidence", "--json", "--verify", name)
	output, _ := command.Output()
	verdict := parse(t, command.ProcessState.ExitCode(), nil, output)
	if want := map[string]int{"true": 0, "false": 1}[verdict.text("valid")]; verdict.status != want {
		t.Errorf("exit code %d for %s", verdict.status, output)
	}
	return verdict
}

// checksThat names those of a verdict's checks that have a result.
func (r reply) checksThat(result string) string {
	var names []string
	for i, got := range strings.Fields(r.text("checks/*/result")) {
		if got == result {
			names = append(names, r.text(fmt.Sprint("checks/", i, "/name")))
		}
	}
	return strings.Join(names, " ")
}

func (r reply) expectChecks(result, want string) reply {
	r.t.Helper()
	if got := r.checksThat(result); got != want {
		r.t.Errorf("the checks that are %s are %q; want %q\n%s", result, got, want, r.body)
	}
	return r
}

func (r reply) expectAbsent(words string) reply {
	r.t.Helper()
	if !strings.Contains(r.text("absent/*"), words) {
		r.t.Errorf("%q is not among what is absent: %s", words, r.text("absent/*"))
	}
	return r
}

func newSigningKey(t testing.TB) *signing.Key {
	der, err := signing.GenerateKey()
	check(t, err)
	key, err := signing.ParseKey(der)
	check(t, err)
	return key
}

func TestEvidenceOfAPixOutlivesKeysAndCaddy(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	created := p.create(with(coffeeByPAC, object{"signals": object{buyerIP: "203.0.113.7"}}))
	charged := p.complete(created.text("id"))
	s.operate("evidence 1001", 1, "nothing was paid")
	s.pay(charged)
	order := p.awaitWebhook(1)
	s.control("orders/1001", object{"status": "shipped", "tracking": "AA123456785BR"})
	p.awaitWebhook(2)
	s.operate("refund 1001 --amount 5", 0)

	p.mu.Lock()
	p.profile["keys"] = []jsontext.Value{newSigningKey(t).PublicJWK}
	p.mu.Unlock()
	s.kill()
	s.start()
	file, verdict := s.exported(t, "1001", path.Base(created.text("continue_url")), charged.pixCode())
	total := fmt.Sprint(s.Shop.Orders()[0].Total)
	file.expect("seller/cnpj", "19131243000197", "agent", p.profileURL, "order/id", order.text("id"), "order/total", total, "order/lines/*/id", "cafe-500g",
		"order/buyer/email", "ana@example.com", "payment/method", "pix", "payment/received/*/amount", total, "payment/received/0/pays_the_order", "true",
		"refunds/*/amount", "500", "events/0/tracking_number", "AA123456785BR", "requests/*/proof", "signature", "requests/0/signals/"+buyerIP, "203.0.113.7",
	).expectAbsent("No mandate").expectAbsent("No delivery")
	if id := file.text("payment/received/0/id"); len(id) != 32 || id[0] != 'E' || file.text("payment/account") == "" || !strings.Contains(file.text("order/delivery/address"), "Rua das Flores") {
		t.Errorf("the proof of payment or the address is lacking: %s", file.body)
	}
	verdict.expectChecks("ok", "seal signature request body subject terms").
		expect("checks/0/key", fetchProfile(t, s.URLs.Gateway+"/.well-known/bcp").text("keys/0/kid"), "checks/1/key", p.key.ID)

	name := filepath.Join(s.dir, "readable.json")
	check(t, os.WriteFile(name, nil, 0o644))
	s.operateJSON("evidence 1001 --out "+name).expect("file", name)
	if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v (%v)", info, err)
	}
	s.operateJSON("evidence 1001").expect("order/id", order.text("id"))
	s.operate("evidence 1002", 2, "no order or checkout")
	s.operate("evidence 1001 --out .", 2, "not a plain file")
	s.kill()
	s.bcp("evidence --verify readable.json", 0, "key "+p.key.ID, "Compare each thumbprint", "The file is consistent: 6 ok, 0 failed")
	s.bcp("evidence --verify shop.yaml", 1, "cannot be read as a file of evidence")
	s.bcp("evidence --verify nothing.json", 2, "--verify")
	s.bcp("evidence 1001 --verify readable.json", 2, "takes no order")
	s.bcp("evidence", 2, "--help")
}

func TestEvidenceIsKeptOverEveryTransport(t *testing.T) {
	s := startSite(t)
	for _, e := range []edition{everyEdition[0], everyEdition[2]} {
		for _, transport := range []string{"REST", "MCP", "A2A-1.0"} {
			v := s.newShopper(t, e, transport)
			v.takeCards(demoCardName, "https://example.com/card.json")

			id := v.create(ebook).text("id")
			s.pay(v.on(id, protocol.CompleteCheckout, withPix))
			v.awaitWebhook(1)
			_, verdict := s.exported(t, id)
			if got := verdict.checksThat("ok"); !strings.HasPrefix(got, "seal signature request body ") {
				t.Errorf("a Pix over %s passes only %s", transport, got)
			}

			id = v.create(ebook).text("id")
			v.on(id, protocol.CompleteCheckout, object{"payment": object{"instruments": []object{byCard(demoCard, legacyshop.TokenApproved)}}}).expect("status", "completed")
			file, verdict := s.exported(t, id, legacyshop.TokenApproved)
			file.expect("payment/method", "card", "requests/0/protocol", string(e.dialect), "requests/0/request/redacted", "true").
				expectAbsent("credentials").expectAbsent("shop's own gateway")
			if !strings.HasPrefix(verdict.checksThat("ok"), "seal signature request ") || !strings.HasPrefix(verdict.checksThat("unproven"), "body") {
				t.Errorf("a card over %s: %s", transport, verdict.body)
			}
		}
	}
	// A body is stored in base64.
	s.expectNowhere(append(inAnyBase64(legacyshop.TokenApproved), legacyshop.TokenApproved)...)
}

// inAnyBase64 is how a text looks in the base64 of a longer one, at each of three offsets.
func inAnyBase64(text string) (forms []string) {
	for offset := range 3 {
		rest := text[offset:]
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
	}
	return forms
}

func TestEvidenceOfAnACPSaleHasNoKeyTokenOrCryptogram(t *testing.T) {
	s := startSite(t)
	const cryptogram = "AAABBEg0VhI0VniQEjRWAAAAAAA="
	post := func(route string, payload object) reply {
		body, err := json.Marshal(payload)
		check(t, err)
		request, err := http.NewRequest(http.MethodPost, s.URLs.Gateway+protocol.ACPBasePath+"/checkout_sessions"+route, strings.NewReader(string(body)))
		check(t, err)
		request.Header = http.Header{
			"Authorization": {"Bearer " + s.URLs.ACPKey}, "Api-Version": {protocol.ACPVersion}, "Idempotency-Key": {newKey()}, "Content-Type": {"application/json"},
			"User-Agent": {"caf\xe9"},
		}
		response, err := client.Do(request)
		check(t, err)
		defer response.Body.Close()
		body, err = io.ReadAll(response.Body)
		check(t, err)
		return parse(t, response.StatusCode, response.Header, body)
	}
	created := post("", object{"currency": "brl", "capabilities": object{}, "line_items": []object{{"id": "ebook"}}, "buyer": ana}).expect("status", "ready_for_payment")
	post("/"+created.text("id")+"/complete", object{
		"payment_data": object{"handler_id": demoCard, "instrument": object{"type": "card", "credential": object{"type": "token", "token": legacyshop.TokenApproved}}},
		"risk_signals": object{"ip_address": "203.0.113.7"},
		"authentication_result": object{"outcome": "authenticated", "outcome_details": object{
			"three_ds_cryptogram": cryptogram, "electronic_commerce_indicator": "05", "transaction_id": "ds-1", "version": "2.2.0",
		}},
	}).expect("status", "completed")

	secrets := []string{legacyshop.TokenApproved, cryptogram, s.URLs.ACPKey}
	file, verdict := s.exported(t, "1001", append(secrets, path.Base(created.text("continue_url")))...)
	file.expect("requests/*/protocol", "acp", "requests/0/proof", "credential", "requests/0/three_d_secure/eci", "05", "requests/0/signals/"+buyerIP, "203.0.113.7").
		expectAbsent("bearer key")
	verdict.expectChecks("ok", "seal terms").expectChecks("unproven", "signature")
	s.expectNowhere(slices.Concat(secrets, inAnyBase64(legacyshop.TokenApproved), inAnyBase64(cryptogram))...)
}

func TestEvidenceOfAClickHasNoLink(t *testing.T) {
	s := startSite(t)
	p := s.newBarePlatform()
	id, link := p.escalated(ebook)
	page := openPage(t, link).submit("pix").expect(200, "Pague com Pix")
	check(t, s.Bank.Pay(pixtest.PayRequest{Code: page.attribute(`id="codigo" readonly value`)}))
	p.awaitStatus(id, "completed")
	file, verdict := s.exported(t, id, path.Base(link))
	file.expect("requests/*/protocol", "page", "requests/0/proof", "link", "requests/0/terms/id", id).expectAbsent("a click")
	verdict.expectChecks("ok", "seal terms")
}

func TestEvidenceHidesALinkThatTheAgentSentBack(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	created := p.create(ebook)
	id, link := created.text("id"), created.text("continue_url")
	echo := with(with(ebook, withPix), object{"id": id, "continue_url": link, "signals": object{"com.example.page": link}})
	p.update(id, echo)
	s.pay(p.complete(id))
	p.awaitWebhook(1)
	file, verdict := s.exported(t, id, path.Base(link))
	file.expect("requests/*/step", "start complete", "requests/*/request/method", "PUT POST", "requests/*/request/redacted", "true false")
	verdict.expectChecks("unproven", "body")
}

func TestEvidenceOfSignaturesInOtherForms(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	p.profile["keys"] = []any{p.key.PublicJWK, object{"kty": "OKP", "crv": "Ed25519", "kid": "ed", "x": base64.RawURLEncoding.EncodeToString(public)}}
	encode := base64.StdEncoding.EncodeToString
	for i, c := range []struct{ flag, secret, passes string }{
		{"", "", "seal signature request body subject terms"},
		{";sf", "", "seal signature request body subject terms"},
		{";bs", "", "seal signature request body subject terms"},
		{"", "session=s3cret-cookie", "seal terms"},
	} {
		id := p.ready()
		request, body := p.unsigned(http.MethodPost, sessions+"/"+id+"/complete?a=b%20c", withPix, newKey())
		sum := sha256.Sum256(body)
		digest := "sha-256=:" + encode(sum[:]) + ":"
		request.Header.Set("Content-Digest", digest)
		if c.flag == ";bs" {
			digest = ":" + encode([]byte(digest)) + ":"
		}
		components := [][2]string{
			{`"@method"`, "POST"}, {`"@authority"`, request.URL.Host}, {`"@path"`, request.URL.Path}, {`"@query"`, "?a=b%20c"}, {`"content-digest"` + c.flag, digest},
			{`"content-type"`, "application/json"}, {`"bcp-agent"`, request.Header.Get("BCP-Agent")}, {`"idempotency-key"`, request.Header.Get("Idempotency-Key")},
		}
		if c.secret != "" {
			request.Header.Set("Cookie", c.secret)
			components = append(components, [2]string{`"cookie"`, c.secret})
		}
		var base string
		var names []string
		for _, component := range components {
			base, names = base+component[0]+": "+component[1]+"\n", append(names, component[0])
		}
		input := fmt.Sprintf(`(%s);created=%d;keyid="ed";alg="ed25519"`, strings.Join(names, " "), time.Now().Unix())
		base += `"@signature-params": ` + input
		request.Header.Set("Signature-Input", "s="+input)
		request.Header.Set("Signature", "s=:"+encode(ed25519.Sign(private, []byte(base)))+":")
		s.pay(p.send(request).expect("status", "complete_in_progress"))
		p.awaitWebhook(i + 1)

		file, verdict := s.exported(t, id, "s3cret-cookie")
		if verdict.expectChecks("ok", c.passes); c.secret == "" {
			file.expect("requests/0/signatures/0/base", base)
		} else {
			file.expectAbsent("without its base")
		}
	}
	s.expectNowhere("s3cret-cookie")
}

// sellOnMandate returns the id of a checkout that was paid on a mandate of the platform's own.
func (p *platform) sellOnMandate(until time.Time) string {
	p.t.Helper()
	earlier, checkout := len(p.received()), p.create(ebook)
	claims, err := json.Marshal(object{"iss": p.profileURL, "aud": p.site.URLs.Gateway, "exp": until.Unix(), "checkout": jsontext.Value(checkout.body)})
	check(p.t, err)
	token, err := p.key.SignJWS(claims, "dc+sd-jwt")
	check(p.t, err)
	payload := with(withPix, object{"ap2": object{"checkout_mandate": token + "~"}})
	p.site.pay(p.send(p.signed(http.MethodPost, sessions+"/"+checkout.text("id")+"/complete", payload, newKey())).expect("status", "complete_in_progress"))
	p.awaitWebhook(earlier + 1)
	return checkout.text("id")
}

func TestEvidenceThatWasTamperedWithFails(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	p.declare(protocol.AP2Mandate)
	until := time.Now().Add(time.Hour)
	genuine, verdict := s.exported(t, p.sellOnMandate(until))
	verdict.expectChecks("ok", "seal signature request body subject terms mandate mandate_terms").expect("checks/6/key", p.key.ID, "checks/7/key", verdict.text("checks/0/key"))
	another, _ := s.exported(t, p.sellOnMandate(until))
	s.kill()

	for _, pair := range [][2]string{{`"total": 1999`, `"total": 1999, "paid": true`}, {`"Loja Exemplo Ltda"`, `"Outra"`}, {`"seal"`, `"was"`}} {
		s.verdictOn(t, []byte(strings.Replace(string(genuine.body), pair[0], pair[1], 1))).expectChecks("failed", "seal")
	}
	compact := jsontext.Value(slices.Clone(genuine.body))
	check(t, compact.Canonicalize())
	s.verdictOn(t, compact).expect("valid", "true")

	// Anyone can seal a file anew, so each other check must stand by itself.
	var other evidence.File
	check(t, json.Unmarshal(another.body, &other))
	forger := newSigningKey(t)
	type (
		file   = evidence.File
		record = evidence.Record
	)
	for name, c := range map[string]struct {
		change func(*file, *record)
		fails  string
	}{
		"nothing":       {func(*file, *record) {}, ""},
		"the base":      {func(_ *file, r *record) { r.Signatures[0].Base += " " }, "signature"},
		"the signature": {func(_ *file, r *record) { r.Signatures[0].Value[0] ^= 1 }, "signature"},
		"the key":       {func(_ *file, r *record) { r.Signatures[0].Key = forger.PublicJWK }, "signature"},
		"no key":        {func(_ *file, r *record) { r.Signatures[0].Key = nil }, "signature"},
		"no signature":  {func(_ *file, r *record) { r.Signatures = nil }, "signature"},
		"the method":    {func(_ *file, r *record) { r.Request.Method = "PUT" }, "request"},
		"the host": {func(_ *file, r *record) {
			r.Request.URL = strings.Replace(r.Request.URL, "127.0.0.1", "loja.example", 1)
		}, "request mandate"},
		"the path":  {func(_ *file, r *record) { r.Request.URL += "d" }, "request"},
		"the query": {func(_ *file, r *record) { r.Request.URL += "?a" }, "request"},
		"the agent": {func(_ *file, r *record) { r.Request.Header["BCP-Agent"] = "x" }, "request"},
		"the body":  {func(_ *file, r *record) { r.Request.Body += " " }, "body"},
		"no body":   {func(_ *file, r *record) { r.Request.Body = "" }, "body"},
		"another request": {func(_ *file, r *record) {
			r.Request, r.Signatures = other.Requests[0].Request, other.Requests[0].Signatures
		}, "subject"},
		"the total":        {func(f *file, _ *record) { f.Order.Total++ }, "terms mandate_terms"},
		"the quantity":     {func(f *file, _ *record) { f.Order.Lines[0].Quantity++ }, "terms mandate_terms"},
		"the buyer":        {func(_ *file, r *record) { r.Terms = []byte(strings.ReplaceAll(string(r.Terms), "ana@", "bia@")) }, "mandate_terms"},
		"another mandate":  {func(_ *file, r *record) { r.Mandate = other.Requests[0].Mandate }, "mandate_terms"},
		"the mandate":      {func(_ *file, r *record) { r.Mandate.Token = strings.Replace(r.Mandate.Token, ".ey", ".eY", 1) }, "mandate"},
		"the issuer's key": {func(_ *file, r *record) { r.Mandate.IssuerKey = forger.PublicJWK }, "mandate"},
		"the shop's key":   {func(_ *file, r *record) { r.Mandate.MerchantKey = forger.PublicJWK }, "mandate"},
		"the time":         {func(_ *file, r *record) { r.TakenAt = until.Add(time.Second) }, "mandate"},
	} {
		var f file
		check(t, json.Unmarshal(genuine.body, &f))
		c.change(&f, &f.Requests[0])
		resealed, err := f.Sealed(forger)
		check(t, err)
		if verdict := s.verdictOn(t, resealed).expect("checks/0/key", forger.ID); verdict.checksThat("failed") != c.fails {
			t.Errorf("%s: want %q to fail: %s", name, c.fails, verdict.body)
		}
	}
}

func TestEvidenceIsGoneAfterItsLifetime(t *testing.T) {
	s := startSite(t, setting("lifetimes {", "evidence 1s", "}")...)
	s.newPlatform().sell()
	eventually(t, "the evidence to lapse", func() bool { return s.operateJSON("evidence 1001").text("requests/#") == "0" })
	file, verdict := s.exported(t, "1001")
	file.expect("payment/received/*/amount", "1999").expectAbsent("retention period has passed")
	verdict.expectChecks("unproven", "signature")
}

func TestEvidenceOfAnUnpaidAttemptIsDeleted(t *testing.T) {
	s := startSite(t)
	p := s.newCardPlatform()
	canceled, open := p.ready(), p.ready()
	p.complete(canceled)
	p.cancel(canceled).expect("status", "canceled")
	p.completeWith(open, byCard(demoCard, legacyshop.TokenDeclined))
	p.complete(open)
	s.awaitOrders("canceled 1999, canceled 1999, held 1999")
	s.operate("evidence "+canceled, 1, "nothing was paid")
	s.kill()

	db, err := sql.Open("sqlite", filepath.Join(s.dir, "bcp.db"))
	check(t, err)
	defer db.Close()
	var kept string
	check(t, db.QueryRow(`SELECT group_concat(reference) FROM evidence`).Scan(&kept))
	if want := s.Shop.Orders()[2].Reference; kept != want {
		t.Errorf("there is evidence of %s; want only that of %s", kept, want)
	}
}
