package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/postgres"
)

func TestATenantsWholeLifeNeedsNoReload(t *testing.T) {
	t.Parallel()
	m := newTenantShop(t, "aurora")
	h := newHoster(t, m).start()
	expectPage(t, h.origin(firstHost)+"/", http.StatusNotFound, "")

	h.write("aurora.json", object{"settings": m.settings, "secrets": object{"SHOP_HOOK": m.secrets["SHOP_HOOK"], "ACP_KEY": m.secrets["ACP_KEY"]}})
	h.write("token.txt", "\uFEFF"+m.secrets["SHOP_TOKEN"]+"\r\n")
	h.write("pix.txt", m.secrets["PIX_SECRET"])
	add := fmt.Sprint("tenants add Aurora --from aurora.json --url ", h.origin(firstHost), " --upstream ", authorityOf(m.URLs.Shop), " --login ana --secret-file PIX_SECRET=pix.txt")
	for name := range m.files {
		add += " --file " + filepath.Join(m.dir, name)
	}
	h.operate(add, 1, "aurora: refused: shop.settings.token: {env.SHOP_TOKEN} is one of the tenant's secrets")
	add += " --secret-file SHOP_TOKEN=token.txt --secret-env SPARE=PASS"
	h.operate(add+" --dry-run", 0, "Dry run: it would be 1 added")
	h.operate(add, 0, "Done: 1 added")
	m.settleAt(h, firstHost)
	expectPage(t, h.origin(firstHost)+"/whose", http.StatusOK, "aurora "+h.origin(firstHost)+" false")
	expectPage(t, h.origin(firstHost)+"/", http.StatusOK, "Café Torrado")

	p := m.newPlatform()
	open := p.complete(p.ready()).expect("status", "complete_in_progress")
	if !strings.Contains(open.text("messages/*/content"), "14 dias") {
		t.Errorf("the provider's default is not in %s", open.text("messages"))
	}
	anotherAccount := object{"settings": object{"pix": object{"key": "outra@example.com"}}}
	if refusal := h.change("aurora", anotherAccount).expectHTTP(http.StatusConflict).text("tenants/0/refusal"); !strings.Contains(refusal, "money is open on a PSP account") {
		t.Errorf("another account is refused with %q", refusal)
	}
	h.operate("tenants remove aurora --stop-watching", 1, "purchases under way: 1")

	// Neither the bank nor the shop has heard of the new domain when the Pix is paid.
	h.operate("tenants change aurora --url "+h.origin(secondHost)+" --drop-secret SPARE", 0, "aurora: change secrets, url", "webhook register")
	expectPage(t, h.origin(firstHost)+protocol.ProfilePath, http.StatusNotFound, "")
	m.pay(open)
	p.awaitWebhook(1).expect("checkout_id", open.text("id"))
	m.settleAt(h, secondHost)
	p.get(sessions+"/"+open.text("id")).expect("status", "completed")
	h.operate("tenants change aurora --alias "+firstHost, 0)
	expectPage(t, h.origin(firstHost)+protocol.ProfilePath, http.StatusOK, h.origin(secondHost)+protocol.RESTPath)
	h.operate("tenants show "+firstHost, 0, "aurora", "ACP_KEY PIX_SECRET SHOP_HOOK SHOP_TOKEN\n", "bank-client.pem", `"adapter": "mapping"`)

	open, unpaid := p.complete(p.ready()), p.ready()
	h.operate("tenants suspend aurora", 0, "aurora: change suspended")
	p.create(ebook).expectError(503, "shop_unavailable", "no new purchases")
	p.send(p.signed(http.MethodPost, carts, ebook, newKey())).expectError(503, "shop_unavailable", "no new purchases")
	p.complete(unpaid).expectError(503, "shop_unavailable", "no new purchases")
	expectPage(t, h.origin(secondHost)+"/whose", http.StatusOK, " true")
	m.pay(open)
	order := p.awaitWebhook(2).expect("checkout_id", open.text("id"))
	h.operate("refund "+order.text("id")+" --amount 5 --shop aurora", 0, ": done")
	p.awaitOrder("adjustments/*/status", "completed")
	m.expectRefunded(1, 500)
	h.operate("tenants list", 0, "aurora  suspended  "+h.origin(secondHost))
	h.operate("tenants resume aurora", 0)
	p.cancel(p.complete(unpaid).expect("status", "complete_in_progress").text("id"))
	h.expectSealed(m)

	eventually(t, "only the watch to be left", func() bool {
		return strings.Contains(h.wish("remove", object{"id": "aurora", "dry_run": true}).text("tenants/0/refusal"), "--stop-watching")
	})
	h.operate("tenants remove aurora --stop-watching", 0, "Done: 1 removed")
	expectPage(t, h.origin(secondHost)+protocol.ProfilePath, http.StatusNotFound, "")
	h.operate(add, 1, "its orders are kept")
	h.operate("tenants show aurora", 2, "no tenant has")
	m.awaitOrders("paid 1999, paid 1999, canceled 1999")
}

// expectSealed looks for a tenant's secrets, files and private keys in the database and the log.
func (h *hoster) expectSealed(m *tenantShop) {
	h.t.Helper()
	// Every P-256 key in PKCS #8 starts so.
	const privateKey = "MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEH"
	if !strings.HasPrefix(base64.StdEncoding.EncodeToString(m.IssuerKey), privateKey) {
		h.t.Error("this is not how a private key starts")
	}
	hidden := []string{privateKey, firstEncryptionKey, "PRIVATE KEY"}
	hidden = append(hidden, inAnyBase64(string(m.files["bank-client.pem"][100:160]))...)
	for _, secret := range m.secrets {
		hidden = append(append(hidden, secret), inAnyBase64(secret)...)
	}
	h.expectNowhere(hidden...)
}

func TestTheEncryptionKeyIsRotatedWithAPixOpen(t *testing.T) {
	t.Parallel()
	m := newTenantShop(t, "aurora")
	h := newHoster(t, m).start()
	h.admit(m, firstHost)
	p := m.newPlatform()
	open := p.complete(p.ready())

	older, newer := h.secret("first-key", firstEncryptionKey), h.secret("second-key", newKey())
	h.edit(older, newer)
	if err := h.reload(); err == nil || !strings.Contains(err.Error(), "caddy bcp tenants reseal") {
		t.Fatalf("dropping the key too soon gives %v", err)
	}
	h.edit(newer, newer+" "+older)
	check(t, h.reload())
	h.operate("tenants reseal", 0, "Done: 1 resealed")
	h.edit(" "+older, "")
	check(t, h.reload())
	h.kill()

	db, err := sql.Open("sqlite", filepath.Join(h.dir, "bcp.db"))
	check(t, err)
	var sealed int
	check(t, db.QueryRow(`SELECT COUNT(*) FROM signing_keys k JOIN tenants t ON k.private_key LIKE t.key_id || '.%'`).Scan(&sealed))
	if check(t, db.Close()); sealed != 1 {
		t.Errorf("%d signing keys are under the tenant's encryption key", sealed)
	}
	// The platform still holds the public key that it first read.
	h.start()
	expectOneSale(p, open)
	h.expectSealed(m)
}

func TestTenantsAreAppliedAllOrNone(t *testing.T) {
	t.Parallel()
	m := newTenantShop(t, "aurora")
	h := newHoster(t, m).start()
	named := func(id string) object { return with(m.described("https://"+id+".localhost"), object{"id": id}) }
	rule := object{"rules": []object{{"action": "review", "when": "units > 5 && units < 9"}}, "withdrawal": nil}
	a, b, c := named("a"), with(named("b"), object{"settings": with(m.settings, rule), "logins": []string{"bia"}}), named("c")
	h.write("all.json", []object{a, b, with(c, object{"aliases": []string{"A.localhost"}}), with(named("d"), object{"settings": object{}})})
	h.operate("tenants apply all.json", 1, "c: refused: the host a.localhost belongs to tenant a", "d: refused: seller", "Nothing was changed: 2 of 4")
	h.operateJSON("tenants list").expect("#", "0")
	h.write("all.json", []object{a, b, c})
	h.operate("tenants apply all.json", 0, "Done: 3 added")

	listed := h.operateJSON("tenants list").expect("*/id", "a b c", "0/secrets", "", "0/files", "", "0/secret_names/0", "ACP_KEY")
	h.write("listed.json", string(listed.body))
	command := h.command(strings.Fields("bcp tenants apply - --prune" + h.adminFlag())...)
	command.Stdin = strings.NewReader(string(listed.body))
	if output, err := command.CombinedOutput(); err != nil || string(output) != "Done: 3 unchanged.\n" {
		t.Errorf("the list, applied, gives %v: %s", err, output)
	}

	h.write("swapped.json", []object{with(a, object{"url": b["url"]}), with(b, object{"url": a["url"]})})
	h.operate("tenants apply swapped.json --prune --dry-run", 0, "a: change url", "c: remove", "Dry run: it would be 2 changed, 1 removed")
	h.operate("tenants apply swapped.json --prune", 0)
	h.operateJSON("tenants list").expect("*/url", "https://b.localhost https://a.localhost")

	// One that the provider's new settings shut out is found, and can be suspended but not resumed.
	h.edit("locked versions", "locked versions rules")
	check(t, h.reload())
	h.operate("tenants list --check", 1, "problem: rules: a tenant's settings cannot have it")
	h.operate("tenants suspend b", 0, "1 changed")
	h.operate("tenants suspend b", 0, "1 unchanged")
	h.operate("tenants resume b", 1, "rules")

	var crowd strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&crowd, "- {id: t%d, url: 'https://loja.localhost/%s'}\n", i, strings.Repeat("x", 800))
	}
	h.write("crowd.yaml", crowd.String())
	if output := h.operate("tenants apply crowd.yaml", 1, "t2999: refused: url", "3000 of 3000 refused"); len(output) < 2<<20 {
		t.Errorf("the report has only %d bytes", len(output))
	}
}

func TestOnlyATenantsDomainGetsACertificate(t *testing.T) {
	t.Parallel()
	m := newTenantShop(t, "aurora")
	h, port := newHoster(t, m), somePort(t)
	h.edit("\nhttp://:", fmt.Sprintf("\nhttps://:%d {\ntls internal {\non_demand\n}\nimport tenants\n}\n\nhttp://:", port))
	h.start()
	root, err := os.ReadFile(filepath.Join(h.dir, "caddy", "pki", "authorities", "local", "root.crt"))
	check(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(root)
	get := func(host, path string) (string, error) {
		request, err := http.NewRequest(http.MethodGet, fmt.Sprintf("https://127.0.0.1:%d%s", port, path), nil)
		check(t, err)
		request.Host = host
		response, err := (&http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{ServerName: host, RootCAs: roots}}).RoundTrip(request)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return string(body), err
	}
	expectNoCertificate := func(host string) {
		t.Helper()
		if _, err := get(host, "/"); err == nil || !strings.Contains(err.Error(), "tls:") {
			t.Errorf("%s gives %v", host, err)
		}
	}
	expectNoCertificate("aurora.localhost")
	h.wish("add", object{"tenant": with(m.described("aurora.localhost"), object{"aliases": []string{"WWW.Aurora.localhost."}, "suspended": true})}).expect("applied", "true")
	for _, page := range [][3]string{
		{"aurora.localhost", protocol.ProfilePath, "https://aurora.localhost" + protocol.RESTPath}, {"www.aurora.localhost", "/", "Café Torrado"},
	} {
		if body, err := get(page[0], page[1]); err != nil || !strings.Contains(body, page[2]) {
			t.Errorf("%s%s gives %v %.200s", page[0], page[1], err, body)
		}
	}
	expectNoCertificate("outra.localhost")
	h.wish("remove", object{"id": "aurora"}).expect("applied", "true")
	for _, query := range []string{"?domain=aurora.localhost", "?domain=", ""} {
		expectPage(t, fmt.Sprintf("http://127.0.0.1:%d/ask%s", h.probes, query), http.StatusNotFound, "no tenant")
	}
}

func TestATenantAddedOnOneNodeSellsOnAnother(t *testing.T) {
	t.Parallel()
	database, m := postgres.For(t, "fsync=off").NewDatabase(t), newTenantShop(t, "aurora")
	one, other := newHoster(t, m), newHoster(t, m)
	for _, node := range []*hoster{one, other} {
		node.edit(node.dir+"/bcp.db", database)
		node.start()
	}
	one.wish("add", object{"tenant": m.described(other.origin(firstHost))}).expect("applied", "true")
	m.settleAt(other, firstHost)
	p := m.newPlatform()
	p.sell()

	// Money stops at once, even on a node that has yet to hear of it.
	id := p.ready()
	one.change("aurora", object{"suspended": true}).expect("applied", "true")
	p.complete(id).expectHTTP(http.StatusServiceUnavailable)
	one.change("aurora", object{"suspended": false}).expect("applied", "true")
	p.persist(p.completion(id)).expect("status", "complete_in_progress")
	one.operate("tenants remove aurora --stop-watching", 1, "purchases under way: 1")

	one.operate("keys rotate --shop aurora", 0, "signing", "next")
	one.operate("tenants reseal", 0, "1 resealed")
	eventually(t, "the other node to publish the new key", func() bool {
		return fetchProfile(t, other.origin(firstHost)+protocol.ProfilePath).text("keys/#") == "2"
	})
	m.awaitOrders("paid 1999, held 1999")
}
