package e2e

import (
	"encoding/base64"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/agent"
	"github.com/caddybcp/caddy-bcp/internal/testenv/postgres"
)

// Everyone's password is senha.
const consoleLogins = `basic_auth /painel {
ana $2b$04$fDTcwNSeQUevy7jHomvrNu6IxN1HLvjisoH6kToidVrMjMJn9xxw.
bia $2b$04$fDTcwNSeQUevy7jHomvrNu6IxN1HLvjisoH6kToidVrMjMJn9xxw.
caio $2b$04$fDTcwNSeQUevy7jHomvrNu6IxN1HLvjisoH6kToidVrMjMJn9xxw.
}
`

// withConsole is the edit that adds directives to the site.
func withConsole(directives string) []string {
	return []string{"\treverse_proxy ", directives + "\n\treverse_proxy "}
}

func loginOf(user string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":senha"))
}

func (s *site) console(user, query string, headers ...string) visited {
	s.t.Helper()
	return visit(s.t, http.MethodGet, s.URLs.Gateway+"/painel"+query, nil, append(headers, "Authorization", loginOf(user))...)
}

func (v visited) expectNone(texts ...string) {
	v.t.Helper()
	for _, text := range texts {
		if strings.Contains(v.html, text) {
			v.t.Errorf("%s shows %q", v.url, text)
		}
	}
}

func TestTheConsoleServesOnlyThoseWhomCaddyHasAuthenticated(t *testing.T) {
	// The service vouches for one session, and lets any other through with no name.
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Cookie") == "session=good" {
			w.Header().Set("Remote-User", "ana")
		}
	}))
	t.Cleanup(service.Close)
	s := startSite(t, withConsole(consoleLogins+"bcp_console /painel\nbcp_console /aberto\nroute /sso {\nforward_auth "+service.URL+
		" {\nuri /verify\n}\nvars http.auth.user.id {rp.header.Remote-User}\nbcp_console\n}")...)
	claims := []string{"Remote-User", "ana", "X-Forwarded-User", "ana", "Http.auth.user.id", "ana", "Authorization", loginOf("ana")}
	for _, path := range []string{"/aberto", "/sso"} {
		visit(t, http.MethodGet, s.URLs.Gateway+path, nil, claims...).expect(403, "Put basic_auth").expectNone("Loja Exemplo")
	}
	visit(t, http.MethodGet, s.URLs.Gateway+"/sso", nil, "Cookie", "session=good", "Remote-User", "bia").expect(200, "Loja Exemplo", ">ana<")
	openPage(t, s.URLs.Gateway+"/painel").expect(401)
	s.console("nobody", "").expect(401)
	s.console("bia", "").expect(200, "Loja Exemplo", "Nenhum pedido ainda")
	visit(t, http.MethodHead, s.URLs.Gateway+"/painel", nil, claims...).expect(200)
	visit(t, http.MethodPost, s.URLs.Gateway+"/painel", nil, claims...).expect(405)

	s.edit("bcp_console /painel", "bcp_console /painel {\nsite 127.0.0.1 ana\nsite misspelt caio\n}")
	if err := s.reload(); err == nil || !strings.Contains(err.Error(), "misspelt") || !strings.Contains(err.Error(), "127.0.0.1") {
		t.Fatalf("a misspelt site gives %v", err)
	}
	s.edit("\nsite misspelt caio", "")
	check(t, s.reload())
	s.console("ana", "").expect(200, "Loja Exemplo")
	s.console("bia", "").expect(403, "não está ligado a nenhuma loja")
}

// hostForConsole makes the demo's shop the defaults of tenants.
func (s *site) hostForConsole() {
	var files []string
	for _, path := range regexp.MustCompile("`[^`]+\\.(yaml|svg|pem|json)`|\"[^\"]+\\.pem\"").FindAllString(s.caddyfile(), -1) {
		files = append(files, "files "+path)
	}
	s.edit("\tbcp {\n\t\turl "+s.URLs.Gateway, fmt.Sprintf("\tbcp_tenants {\nencryption_keys %s\nallow 127.0.0.1\n%s\ndefaults {", strings.Repeat("0123456789abcdef", 4), strings.Join(files, "\n")),
		"\treverse_proxy ", "}\n"+consoleLogins+"bcp_console /painel\n\treverse_proxy ")
}

func (s *site) manageForConsole(verb string, wish object) {
	s.t.Helper()
	body, err := json.Marshal(wish)
	check(s.t, err)
	eventually(s.t, "the admin endpoint", func() bool {
		response, err := client.Post(s.URLs.Admin+"/bcp/tenants/"+verb, "application/json", strings.NewReader(string(body)))
		if err != nil {
			return false
		}
		defer response.Body.Close()
		var report any
		if _ = json.UnmarshalRead(response.Body, &report); response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNotFound {
			s.t.Fatalf("tenants %s: HTTP %d %v", verb, response.StatusCode, report)
		}
		return response.StatusCode == http.StatusOK
	})
}

func TestALoginSeesOnlyItsOwnTenantInTheConsole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.hostForConsole()
	s.launch()
	origins := map[string]string{"ana": s.URLs.Gateway, "bia": strings.Replace(s.URLs.Gateway, "127.0.0.1", "localhost", 1)}
	for i, login := range []string{"ana", "bia"} {
		s.manageForConsole("add", object{"tenant": object{
			"id": "loja-" + login, "url": origins[login], "logins": []string{login}, "settings": object{"pages": object{"name": "Loja da " + login}},
		}})
		var err error
		s.known, err = agent.Discover(t.Context(), origins[login])
		check(t, err)
		p := s.newPlatform()
		id := p.create(object{"line_items": []object{line("ebook", i+1)}, "buyer": ana}).text("id")
		s.pay(p.complete(id))
		p.awaitStatus(id, "completed")
	}
	anas, bias := []string{"Loja da ana", "Pedido 1001", "R$ 19,99"}, []string{"Loja da bia", "Pedido 1002", "R$ 39,98"}
	// Both ask at the host of Ana's shop.
	s.console("ana", "?shop=loja-bia", "X-Forwarded-Host", "localhost").expect(200, anas...).expectNone(bias...)
	s.console("bia", "?dias=30").expect(200, bias...).expectNone(anas...)
	s.console("caio", "").expect(403).expectNone(append(anas, bias...)...)

	s.manageForConsole("change", object{"tenant": object{"id": "loja-bia", "logins": []string{"caio"}, "suspended": true}})
	s.console("bia", "").expect(403)
	s.console("caio", "").expect(200, append(bias, "está suspensa")...)

	s.manageForConsole("add", object{"tenant": object{"id": "breve", "url": strings.Replace(origins["bia"], "localhost", "breve.localhost", 1), "logins": []string{"bia"}}})
	s.console("bia", "").expect(200, "Nenhum pedido ainda")
	s.manageForConsole("remove", object{"id": "breve"})
	s.console("bia", "").expect(403)
}

func TestTheConsoleIsUnavailableWhileTheDatabaseIsDown(t *testing.T) {
	t.Parallel()
	database := postgres.For(t, "fsync=off")
	s := newSite(t, withConsole(consoleLogins+"bcp_console /painel")...)
	s.edit("`"+filepath.Join(s.dir, "bcp.db")+"`", database.NewDatabase(t))
	s.start()
	s.newPlatform().sell()
	s.console("ana", "").expect(200, "Pedido 1001")
	check(t, database.Crash())
	s.console("ana", "").expect(503, "Tente novamente")
	check(t, database.Start())
	eventually(t, "the console to recover", func() bool { return s.console("ana", "").status == http.StatusOK })
}
