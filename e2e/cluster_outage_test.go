package e2e

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

const (
	outageLogged   = "the database cannot be used"
	recoveryLogged = "the database answers again"
)

func (s *site) expectStorefront() {
	s.t.Helper()
	_, _, want := fetch(s.t, s.URLs.Shop+"/")
	if status, _, got := fetch(s.t, s.URLs.Gateway+"/"); status != http.StatusOK || !bytes.Equal(got, want) {
		s.t.Errorf("the storefront gives %d %.80s", status, got)
	}
}

// expectRetry is for what is not an agent's JSON.
func (v visited) expectRetry() visited {
	v.t.Helper()
	if v.expect(http.StatusServiceUnavailable); v.header.Get("Retry-After") == "" {
		v.t.Errorf("%s gives no Retry-After", v.url)
	}
	return v
}

// notifyOfPix calls the gateway as the bank does.
func (s *site) notifyOfPix(txid string) visited {
	s.t.Helper()
	address := s.URLs.Gateway + protocol.PixHookPath + "/pix"
	response, err := client.Post(address, "application/json", strings.NewReader(fmt.Sprintf(`{"pix": [{"txid": %q}]}`, txid)))
	check(s.t, err)
	check(s.t, response.Body.Close())
	return visited{t: s.t, url: address, status: response.StatusCode, header: response.Header}
}

func TestWithTheDatabaseDownNoWriteHasAnEffect(t *testing.T) {
	c := newCluster(t, 1, loggingEverything...)
	node := c.nodes[0]
	c.startNodes()
	p, chat := c.newPlatform(), &acpPlatform{site: c.site, t: t, key: c.URLs.ACPKey}
	paying, leaving := p.complete(p.ready()), p.complete(p.ready())
	_, link := c.newBarePlatform().escalated(ebook)
	page, session := openPage(t, link), chat.ready()
	writes := []*http.Request{
		p.signed(http.MethodPost, sessions, ebook, newKey()),
		p.signed(http.MethodPost, "/carts", ebook, newKey()),
		p.signed(http.MethodPut, sessions+"/"+p.ready(), withPix, newKey()),
		p.completion(p.ready()),
		p.signed(http.MethodPost, sessions+"/"+leaving.text("id")+"/cancel", nil, newKey()),
	}
	node.awaitReadiness(http.StatusOK)
	checkouts := c.count("checkouts")

	check(t, c.database.Crash())
	c.pay(paying)
	books := func() string { return fmt.Sprint(c.orders(), c.Bank.Charges()) }
	before := books()
	for _, write := range writes {
		p.send(write).expectRetry().expectError(503, "gateway_unavailable", "same idempotency key")
	}
	p.get(sessions + "/" + paying.text("id")).expectRetry()
	chat.post(acpSessions, acpEbook).expectRetry()
	chat.complete(session, acpCard(legacyshop.TokenApproved)).expectRetry()
	page.submit("pix").expectRetry()
	c.notifyOfPix(c.Bank.Charges()[0].TxID).expectRetry()
	node.awaitReadiness(http.StatusServiceUnavailable)
	c.expectStorefront()
	fetchProfile(t, c.URLs.Gateway+protocol.ProfilePath)
	if after := books(); after != before {
		t.Fatalf("the books were %s, and have become %s", before, after)
	}

	// No request and no callback comes until the Pix has settled.
	check(t, c.database.Start())
	p.awaitWebhook(1).expect("checkout_id", paying.text("id"))
	node.awaitReadiness(http.StatusOK)
	if c.orders() != "paid 1999, held 1999" || len(c.Bank.Charges()) != 2 || c.count("checkouts") != checkouts || c.count("attempts") != 2 {
		t.Fatalf("a refused write was carried out after all: %s", books())
	}

	for _, write := range writes {
		p.persist(write).expectProblems()
	}
	chat.complete(session, acpCard(legacyshop.TokenApproved)).expect("status", "completed")
	page.submit("pix").expect(http.StatusOK, "Pague com Pix")
	c.notifyOfPix(c.Bank.Charges()[0].TxID).expect(http.StatusOK)
	c.awaitOrders("paid 1999, canceled 1999, held 1999, held 1999, paid 1999, held 1999")
	node.awaitLog(outageLogged)
	node.awaitLog(recoveryLogged)
}

func TestCaddyStartsWithoutItsDatabaseAndRecovers(t *testing.T) {
	c := startCluster(t, 1, loggingEverything...)
	node, p := c.nodes[0], c.newPlatform()
	charged := p.complete(p.ready())
	node.kill()
	check(t, c.database.Crash())
	check(t, c.Bank.Pay(pixtest.PayRequest{Code: charged.pixCode(), Silent: true}))

	node.launch()
	node.awaitReadiness(http.StatusServiceUnavailable)
	expectOnlyTheStorefront := func() {
		t.Helper()
		c.expectStorefront()
		for _, path := range []string{protocol.ProfilePath, protocol.RESTPath + sessions, "/acp/v1" + acpSessions, protocol.ContinuePath + "x", protocol.PixHookPath} {
			openPage(t, c.URLs.Gateway+path).expectRetry()
			visit(t, http.MethodPost, c.URLs.Gateway+path, nil).expectRetry()
		}
	}
	expectOnlyTheStorefront()
	node.awaitLog(outageLogged)
	node.edit("order 2s", "order 3s")
	check(t, node.reload())
	node.awaitReadiness(http.StatusServiceUnavailable)
	expectOnlyTheStorefront()

	check(t, c.database.Start())
	c.awaitOrders("paid 1999") // by a job alone
	node.awaitReadiness(http.StatusOK)
	expectOneDelivery(p, charged.text("id"))
	p.sell()
}

func TestAReloadDuringAnOutageTakesEffect(t *testing.T) {
	c := startCluster(t, 1, loggingEverything...)
	node, p := c.nodes[0], c.newPlatform()
	charged := p.complete(p.ready())
	check(t, c.database.Crash())
	node.awaitReadiness(http.StatusServiceUnavailable)
	node.edit("/privacidade", "/lgpd")
	check(t, node.reload())
	c.expectStorefront()
	node.awaitReadiness(http.StatusServiceUnavailable)
	visit(t, http.MethodPost, c.URLs.Gateway+protocol.RESTPath+sessions, nil).expectRetry()
	c.pay(charged)

	check(t, c.database.Start())
	c.awaitOrders("paid 1999")
	expectOneDelivery(p, charged.text("id"))
	p.create(ebook).expect("links/0/url", c.URLs.Gateway+"/lgpd")
}

// expectRefusalToStart returns what Caddy said before it exited.
func (s *site) expectRefusalToStart(words string) string {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	plain := s.command("run", "--config", s.Caddyfile)
	run := exec.CommandContext(ctx, plain.Path, plain.Args[1:]...)
	run.Env = plain.Env
	output, _ := run.CombinedOutput()
	if run.ProcessState.ExitCode() != 1 || !bytes.Contains(output, []byte(words)) {
		s.t.Errorf("want exit status 1 with %q; got %v:\n%s", words, run.ProcessState, output)
	}
	return string(output)
}

func TestADatabaseThatWillNotDoRefusesTheStart(t *testing.T) {
	c := newCluster(t, 1, loggingEverything...)
	node := c.nodes[0]
	const wrongPassword = "wrong-horse-battery"
	for address, words := range map[string]string{
		c.databaseURL(wrongPassword):                                              "password authentication failed",
		c.databaseURL("a/b@" + wrongPassword):                                     "%40",
		c.databaseURL("a@" + wrongPassword):                                       "%40",
		strings.Replace(c.databaseURL(databasePassword), "/loja?", "/outra?", 1):  "does not exist",
		strings.Replace(c.databaseURL(databasePassword), "postgres:", "psql:", 1): "postgres://",
	} {
		c.secret("database", address)
		if said := node.expectRefusalToStart(words); strings.Contains(said, "horse") {
			t.Errorf("Caddy gave the password away:\n%s", said)
		}
	}

	c.secret("database", c.databaseURL(databasePassword))
	c.startNodes()
	node.kill()
	check(t, c.database.Exec("loja", "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)"))
	node.expectRefusalToStart("run the newer build")

	// A Caddy that is already serving storefronts when it learns of this goes on doing so.
	check(t, c.database.Crash())
	node.launch()
	node.awaitReadiness(http.StatusServiceUnavailable)
	check(t, c.database.Start())
	node.awaitLog("run the newer build")
	node.awaitReadiness(http.StatusServiceUnavailable)
	openPage(t, c.URLs.Gateway+protocol.ProfilePath).expectRetry()
	c.expectStorefront()
}
