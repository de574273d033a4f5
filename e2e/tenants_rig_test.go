package e2e

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/caddyserver/caddy/v2/caddyconfig"

	"github.com/caddybcp/caddy-bcp/internal/agent"
	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// hoster is a provider's Caddy, with no shop of its own.
type hoster struct {
	*site
	port, probes int
}

// The two names by which any system reaches loopback.
const firstHost, secondHost = "127.0.0.1", "localhost"

const firstEncryptionKey = "0f1e2d3c4b5a69788796a5b4c3d2e1f0-first"

const hosterCaddyfile = `{
	admin %[1]s
	persist_config off
	debug
	skip_install_trust
	auto_https disable_redirects
	storage file_system "%[2]s/caddy"
	bcp {
		database "%[2]s/bcp.db"
	}
	on_demand_tls {
		ask http://127.0.0.1:%[4]d/ask
	}
}

(tenants) {
	bind 127.0.0.1
	log
	bcp_tenants {
		encryption_keys %[5]s
		allow %[6]s
		locked versions
		defaults {
			development
			withdrawal {
				days 14
			}
		}
	}
	respond /whose "{bcp.tenant.id} {bcp.tenant.url} {bcp.tenant.suspended}"
	reverse_proxy {bcp.tenant.upstream}
}

http://:%[3]d {
	import tenants
}

http://:%[4]d {
	bind 127.0.0.1
	bcp_ask /ask
	bcp_ready /ready
}
`

func somePort(t *testing.T) int {
	port, err := backends.FreePort()
	check(t, err)
	return port
}

func authorityOf(address string) string {
	parsed, _ := url.Parse(address)
	return parsed.Host
}

// newHoster allows the shops and banks of some merchants, and no other address.
func newHoster(t *testing.T, merchants ...*tenantShop) *hoster {
	h := &hoster{&site{t: t, dir: t.TempDir(), Backends: new(backends.Backends)}, somePort(t), somePort(t)}
	h.URLs.Admin, h.Caddyfile = fmt.Sprint("http://127.0.0.1:", somePort(t)), filepath.Join(h.dir, "Caddyfile")
	var allowed []string
	for _, m := range merchants {
		allowed = append(allowed, authorityOf(m.setting("shop")["url"].(string)), authorityOf(m.setting("pix")["base_url"].(string)))
	}
	check(t, os.WriteFile(h.Caddyfile, fmt.Appendf(nil, hosterCaddyfile, authorityOf(h.URLs.Admin), h.dir, h.port, h.probes,
		h.secret("first-key", firstEncryptionKey), strings.Join(allowed, " ")), 0o600))
	t.Cleanup(func() {
		h.kill()
		// All that the debug level adds would bury the failure.
		for line := range strings.Lines(h.log()) {
			if strings.Contains(line, "DATA RACE") || strings.Contains(line, "panic") ||
				(t.Failed() && !strings.Contains(line, `"level":"debug"`) && !strings.Contains(line, `"level":"info"`)) {
				t.Errorf("Caddy's log: %.600s", line)
			}
		}
	})
	return h
}

func (h *hoster) start() *hoster {
	h.t.Helper()
	h.launch()
	eventually(h.t, "Caddy to be ready", func() bool {
		response, err := client.Get(fmt.Sprintf("http://127.0.0.1:%d/ready", h.probes))
		if err != nil && strings.Contains(h.log(), "loading initial config") {
			h.t.Fatal("Caddy did not start")
		}
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK && strings.Contains(h.log(), "serving initial configuration")
	})
	return h
}

func (h *hoster) origin(host string) string { return fmt.Sprintf("http://%s:%d", host, h.port) }

// wish calls a route of the admin API that is about tenants.
func (h *hoster) wish(route string, payload object) reply {
	h.t.Helper()
	body, err := json.Marshal(payload)
	check(h.t, err)
	response, err := client.Post(h.URLs.Admin+"/bcp/tenants/"+route, "application/json", bytes.NewReader(body))
	check(h.t, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	check(h.t, err)
	return parse(h.t, response.StatusCode, response.Header, body)
}

func (h *hoster) change(id string, patch object) reply {
	h.t.Helper()
	return h.wish("change", object{"tenant": with(patch, object{"id": id})})
}

// write puts a value, as JSON unless it is text, where the commands run.
func (h *hoster) write(name string, value any) {
	text, raw := value.(string)
	content, err := []byte(text), error(nil)
	if !raw {
		content, err = json.Marshal(value)
	}
	check(h.t, err)
	check(h.t, os.WriteFile(filepath.Join(h.dir, name), content, 0o600))
}

// tenantShop is the demo's shop and bank, and the tenant that sells from them.
type tenantShop struct {
	*site
	id       string
	settings object
	secrets  map[string]string
	files    map[string][]byte
}

// newTenantShop takes the demo's bcp block, after some edits, for the tenant's settings.
func newTenantShop(t *testing.T, id string, edits ...string) *tenantShop {
	m := &tenantShop{site: newSite(t, edits...), id: id, files: map[string][]byte{}}
	adapted, _, err := caddyconfig.GetAdapter("caddyfile").Adapt([]byte(m.caddyfile()), nil)
	check(t, err)
	const handler = "apps/http/servers/srv0/routes/0/handle/0/"
	whole := parse(t, 0, nil, adapted).expect(handler+"handler", "bcp")
	m.secrets = map[string]string{
		"SHOP_TOKEN": whole.text(handler + "shop/settings/token"), "SHOP_HOOK": whole.text(handler + "shop/settings/webhook_secret"),
		"PIX_SECRET": whole.text(handler + "pix/client_secret"), "ACP_KEY": m.URLs.ACPKey,
	}
	text := strings.ReplaceAll(string(adapted), m.dir+"/", "")
	for name, value := range m.secrets {
		text = strings.ReplaceAll(text, `"`+value+`"`, `"{env.`+name+`}"`)
	}
	var configuration struct {
		Apps struct {
			HTTP struct {
				Servers map[string]struct{ Routes []struct{ Handle []object } }
			}
		}
	}
	check(t, json.Unmarshal([]byte(text), &configuration, json.MatchCaseInsensitiveNames(true)))
	m.settings = configuration.Apps.HTTP.Servers["srv0"].Routes[0].Handle[0]
	for _, name := range []string{"handler", "id", "url", "development", "declared_at"} {
		delete(m.settings, name)
	}
	for _, name := range []string{"shop.yaml", "logo.svg", "issuer.json", "bank-client.pem", "bank-root.pem"} {
		m.files[name], err = os.ReadFile(filepath.Join(m.dir, name))
		check(t, err)
	}
	return m
}

func (m *tenantShop) setting(name string) object { return m.settings[name].(object) }

func (m *tenantShop) described(origin string) object {
	return object{
		"id": m.id, "url": origin, "upstream": authorityOf(m.setting("shop")["url"].(string)),
		"settings": m.settings, "secrets": m.secrets, "files": m.files,
	}
}

// settleAt has agents, the shop and the bank find the tenant at a host.
func (m *tenantShop) settleAt(h *hoster, host string) {
	m.t.Helper()
	m.URLs.Gateway, m.URLs.Admin = h.origin(host), h.URLs.Admin
	m.Shop.SetWebhookURL(m.URLs.Gateway + protocol.ShopHookPath)
	m.Bank.SetWebhook(m.URLs.Gateway + protocol.PixHookPath)
	eventually(m.t, "the tenant's profile", func() bool {
		m.known, _ = agent.Discover(m.t.Context(), m.URLs.Gateway)
		return strings.HasPrefix(m.known.Endpoint, m.URLs.Gateway)
	})
}

func (h *hoster) admit(m *tenantShop, host string) {
	h.t.Helper()
	h.wish("add", object{"tenant": m.described(h.origin(host))}).expect("applied", "true")
	m.settleAt(h, host)
}

// startNeighbours hosts two merchants.
func startNeighbours(t *testing.T, a, b *tenantShop) *hoster {
	h := newHoster(t, a, b).start()
	h.admit(a, firstHost)
	h.admit(b, secondHost)
	return h
}

// at is the same platform, calling another shop.
func (p *platform) at(m *tenantShop) *platform {
	return &platform{site: m.site, t: p.t, key: p.key, profileURL: p.profileURL, dialect: p.dialect, version: p.version}
}

func expectPage(t *testing.T, address string, status int, text string) {
	t.Helper()
	if got, _, body := fetch(t, address); got != status || !strings.Contains(string(body), text) {
		t.Errorf("%s gives %d %.200s; want %d with %q", address, got, body, status, text)
	}
}
