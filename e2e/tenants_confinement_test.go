package e2e

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// withSetting is a patch that sets the value at a path such as "pix.key".
func withSetting(path string, value any) object {
	name, rest, nested := strings.Cut(path, ".")
	if nested {
		value = withSetting(rest, value)
	}
	return object{name: value}
}

func (h *hoster) expectRefused(id string, patch object, cause string) string {
	h.t.Helper()
	answer := h.change(id, patch)
	if answer.status != http.StatusConflict || !strings.Contains(answer.text("tenants/0/refusal"), cause) {
		h.t.Errorf("%.300v gives HTTP %d %s; want a refusal with %q", patch, answer.status, answer.body, cause)
	}
	return string(answer.body)
}

func TestATenantReadsNothingOfTheMachine(t *testing.T) {
	t.Parallel()
	m := newTenantShop(t, "aurora")
	h := newHoster(t, m)
	lent := filepath.Join(m.dir, "logo.svg")
	h.edit("locked versions", "locked versions\nfiles "+lent)
	h.start().admit(m, firstHost)
	const private, noFile, profile = "the-providers-own-0123456789abcdef", "the tenant has no file of this name", "https://agent.example/profile"
	shop, bank := m.URLs.Shop, m.setting("pix")["base_url"]
	cardHandler := object{"name": "com.example.card", "version": "2026-07-28", "schema": "https://example.com/card.json"}

	// The rig gives every Caddy this variable.
	for reference, cause := range map[string]string{"{env.XDG_DATA_HOME}": "one of the tenant's secrets", h.secret("private", private): noFile} {
		patches := []object{
			{"shop": object{"adapter": "woocommerce", "url": shop, "key": reference, "secret": "cs_1"}, "cards": nil},
			{"shop": object{"adapter": "vendure", "url": shop, "settings": object{"username": "u", "password": reference}}, "cards": nil},
			{"pix": object{"provider": "asaas", "base_url": bank, "api_key": reference, "account": "1"}},
			{"pix": object{"provider": "mercadopago", "base_url": bank, "access_token": reference}},
			{"cards": []object{{"processor": "stripe", "base_url": shop, "account": "acct_1", "secret_key": reference, "publishable_key": "pk_test_1", "handler": cardHandler}}},
			{"cards": []object{{"processor": "mercadopago", "base_url": shop, "access_token": reference, "public_key": "TEST-" + newKey(), "handler": cardHandler}}},
			{"alerts": object{"webhook_url": shop, "secret": reference}},
			{"alerts": object{"webhook_url": reference, "secret": private}},
			{"platforms": []object{{"profile": profile, "api_keys": []string{reference}}}},
			{"oauth": object{"issuer": shop, "client_id": "gateway", "client_secret": reference}},
			{"identity_linking": object{"issuer": shop, "client_id": reference, "client_secret": "s"}},
			withSetting("acp.platforms", []object{{"name": "chat", "keys": []string{reference}}}),
			withSetting("acp.platforms", []object{{"name": "chat", "keys": []string{private}, "webhook_url": shop, "webhook_secret": reference}}),
		}
		for _, path := range []string{
			"shop.url", "shop.settings.token", "origin.headers.X-Pass", "pix.key", "pix.client_id", "pix.client_secret", "pix.certificate_password",
			"pix.headers.x-conta", "pix.query.app", "pix.webhook_headers.x-pass",
		} {
			patches = append(patches, withSetting(path, reference))
		}
		for _, patch := range patches {
			if answer := h.expectRefused("aurora", object{"settings": patch}, cause); strings.Contains(answer, private) {
				t.Errorf("the file's content is in %s", answer)
			}
		}
	}

	// Each of these files exists, and would do for its setting.
	onDisk := func(name string) string { return filepath.Join(m.dir, name) }
	h.write("logo.svg", string(m.files["logo.svg"]))
	h.write("footer.html", `{{define "footer"}}{{end}}`)
	h.write("gift.json", "{}")
	for _, patch := range []object{
		withSetting("shop.file", onDisk("shop.yaml")),
		withSetting("shop.file", "../../../../../../.."+onDisk("shop.yaml")),
		withSetting("pix.certificate", onDisk("bank-client.pem")),
		withSetting("pix.certificate_key", onDisk("bank-client.pem")),
		withSetting("pix.root_ca", onDisk("bank-root.pem")),
		withSetting("pages.logo", filepath.Join(h.dir, "logo.svg")),
		withSetting("pages.templates", []string{filepath.Join(h.dir, "footer.html")}),
		withSetting("extensions", []object{{"file": filepath.Join(h.dir, "gift.json")}}),
		withSetting("ap2.issuers", []object{{"issuer": "https://carteira.example", "keys": onDisk("issuer.json")}}),
		withSetting("platforms", []object{{"profile": profile, "certificates": []string{onDisk("bank-root.pem")}}}),
		withSetting("platforms", []object{{"profile": profile, "client_ca": onDisk("bank-root.pem"), "client_names": []string{"agent.example"}}}),
	} {
		h.expectRefused("aurora", object{"settings": patch}, noFile)
	}
	mapping := func(text string) object { return object{"files": object{"shop.yaml": []byte(text)}} }
	h.expectRefused("aurora", mapping("mapping: 1\nextends: "+onDisk("shop.yaml")+"\n"), "preset")
	h.expectRefused("aurora", mapping(strings.Replace(string(m.files["shop.yaml"]), "token: {secret: true}", "token: {default: '{env.XDG_DATA_HOME}'}", 1)), "taken as written")
	for _, name := range []string{"development", "versions", "id", "url"} {
		h.expectRefused("aurora", withSetting("settings."+name, true), "cannot have it")
	}

	// What the provider lends is read, and stays the provider's.
	h.change("aurora", withSetting("settings.pages.logo", lent)).expect("applied", "true")
	h.expectRefused("aurora", object{"files": object{lent: []byte("<svg/>")}}, "the provider lends a file of this name")
	check(t, os.Remove(lent))
	expectPage(t, m.URLs.Gateway+protocol.LogoPath, http.StatusOK, "<svg")
}

func TestATenantReachesNoAddressThatIsNotAllowed(t *testing.T) {
	t.Parallel()
	var connections atomic.Int32
	outside := httptest.NewUnstartedServer(http.NotFoundHandler())
	outside.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	outside.Start()
	defer outside.Close()
	m := newTenantShop(t, "aurora")
	h := newHoster(t, m).start()
	h.admit(m, firstHost)
	p := m.newPlatform()

	const notAllowed = "not among the addresses that the provider allows"
	for _, address := range []string{outside.URL, strings.Replace(outside.URL, firstHost, secondHost, 1)} {
		for _, patch := range []object{
			withSetting("shop.url", address), withSetting("shop.URL", address), withSetting("pix.base_url", address), withSetting("pix.token_url", address),
			withSetting("origin.address", authorityOf(address)), withSetting("oauth.issuer", address), withSetting("identity_linking.issuer", address),
			withSetting("acp.platforms", []object{{"name": "chat", "keys": []string{newKey()}, "webhook_url": address, "webhook_secret": newKey()}}),
			withSetting("ap2.issuers", []object{{"issuer": "https://carteira.example", "keys": address}}),
			{"alerts": object{"webhook_url": address, "secret": newKey()}},
		} {
			h.expectRefused("aurora", object{"settings": patch}, notAllowed)
		}
		h.expectRefused("aurora", object{"settings": withSetting("shop.url", "{env.WHERE}"), "secrets": object{"WHERE": address}}, notAllowed)
		h.expectRefused("aurora", object{"upstream": authorityOf(address)}, "upstream")

		// An address in a mapping is seen only when it is dialled.
		refusals := strings.Count(h.log(), notAllowed)
		mapping := strings.Replace(string(m.files["shop.yaml"]), "post: /api/orcamento", "post: /api/orcamento\n      base: "+address, 1)
		h.change("aurora", object{"files": object{"shop.yaml": []byte(mapping)}}).expect("applied", "true")
		p.create(ebook).expectError(503, "shop_unavailable", "")
		eventually(t, "the log to say why", func() bool { return strings.Count(h.log(), notAllowed) > refusals })
	}
	if connections.Load() != 0 {
		t.Error("the listener that is not allowed got a connection")
	}
}
