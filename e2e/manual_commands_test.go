package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/internal/testenv/manual"
	"github.com/caddybcp/caddy-bcp/internal/testenv/mercadopago"
	"github.com/caddybcp/caddy-bcp/internal/testenv/postgres"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

var commandClaims = []claim{
	{"the README's rehearsal", []string{"README.md bcp init"}, followTheREADME},
	{"the guide in Portuguese", []string{
		"primeiros-passos.md --pix sandbox", "primeiros-passos.md export WC_KEY", "primeiros-passos.md caddy start", "primeiros-passos.md --order",
		"primeiros-passos.md bcp orders", "primeiros-passos.md caddy stop", "primeiros-passos.md --pix mercadopago",
	}, followTheGuide},
	{"a new bank account", []string{"runbook.md bcp attention", "first-steps.md psp_webhook", "commands.md webhook register"}, followTheDoctor},
	{"a sale and what follows", []string{
		"commands.md bcp orders", "commands.md bcp evidence", "commands.md bcp refund", "commands.md curl", "commands.md bcp reconcile",
		"postgresql.md database backup",
	}, followASale},
	{"tools beside a shop", []string{
		"first-steps.md bcp profile", "adapter-tools.md adapter schema", "adapter-tools.md adapter try", "acp.md curl", "commands.md bcp feed",
		"privacy.md bcp forget",
	}, followTheTools},
	{"what is stuck", []string{"commands.md bcp webhooks", "commands.md bcp attention"}, followWhatIsStuck},
	{"the sandbox", []string{"commands.md sandbox pay"}, followTheSandbox},
	{"a move to PostgreSQL", []string{"postgresql.md createuser", "postgresql.md database move"}, followTheMove},
	{"a tenant", []string{
		"hosting.md id: aurora", "hosting.md tenants add", "hosting.md tenants apply", "hosting.md keys rotate", "hosting.md tenants change aurora",
		"hosting.md curl", `hosting.md "applied"`,
	}, followATenant},
}

// newcomer is an empty folder beside a WooCommerce shop, with ports in place of those that the manual names.
type newcomer struct {
	*site
	store            *wootest.Store
	gateway, profile string
}

func newNewcomer(t *testing.T) newcomer {
	n := newcomer{
		site:    &site{t: t, dir: t.TempDir(), Backends: new(backends.Backends)},
		store:   wootest.NewFake(t, wootest.Options{Version: wootest.Version10}).Merchant(t).Seed(),
		gateway: fmt.Sprint("localhost:", somePort(t)), profile: freeOrigin(t) + "/profile.json",
	}
	n.URLs.Admin = freeOrigin(t)
	t.Cleanup(func() {
		if response, err := http.Post(n.URLs.Admin+"/stop", "", nil); err == nil {
			response.Body.Close()
		}
	})
	return n
}

const manualsProfile = "http://127.0.0.1:2020/profile.json"

func followTheREADME(t *testing.T, b []manual.Block) {
	t.Parallel()
	n := newNewcomer(t)
	n.save("answers", strings.Join([]string{"Loja Exemplo Ltda", "19.131.243/0001-97", "woocommerce", n.store.URL, "no", ""}, "\n")+"\n")
	printed := n.typeIn(b[0], "go run ", "# .ci/builds does: ", "localhost:8081", n.gateway, manualsProfile, n.profile,
		"--pix sandbox", "--pix sandbox --pix-setting platforms="+n.profile+" <answers", "ck_…", n.store.Key, "cs_…", n.store.Secret)
	expectPrinted(t, printed, "Sold: order", "Its webhook came")
}

func followTheGuide(t *testing.T, b []manual.Block) {
	t.Parallel()
	n := newNewcomer(t)
	const shop = "https://loja.example.com.br"
	n.typeIn(b[0], "localhost:8081", n.gateway, shop, n.store.URL, "--pix sandbox", "--pix sandbox --pix-setting platforms="+n.profile)
	// The reader stays in one terminal, which keeps the variables.
	b[2].Text = swapped(t, b[1], "ck_…", n.store.Key, "cs_…", n.store.Secret).Text + b[2].Text
	n.typeIn(b[2])
	n.typeIn(b[3], "localhost:8081", n.gateway, manualsProfile, n.profile)
	expectPrinted(t, n.typeIn(b[4]), "paid")
	n.typeIn(b[5])
	n.typeIn(b[6]) // It only writes a file.
}

func followTheDoctor(t *testing.T, b []manual.Block) {
	t.Parallel()
	// The demo's own bank has the webhook already.
	bank, err := pixtest.Start(pixtest.Options{})
	check(t, err)
	t.Cleanup(func() { bank.Close() })
	account, err := bank.WriteConfig(t.TempDir())
	check(t, err)
	s := newSite(t)
	s.replacePix(fmt.Sprintf("pix bacen {\nbase_url %s\ntoken_url %s\nkey %s\nclient_id %s\nclient_secret %s\ncertificate `%s`\nroot_ca `%s`\n}",
		account.BaseURL, account.TokenURL, account.Key, account.ClientID, account.ClientSecret, account.Certificate, account.RootCA))
	s.start()
	expectShown(t, b[1], s.typeIn(b[0]))
	s.typeIn(b[2])
}

func followASale(t *testing.T, b []manual.Block) {
	needPrograms(t, "curl")
	s := startSite(t)
	p := s.newPlatform()
	s.pay(p.complete(p.create(coffeeByPAC).text("id")))
	p.awaitWebhook(1)
	s.control("orders/1001", object{"status": "shipped", "tracking": "AA123456785BR"})
	p.awaitWebhook(2)
	s.typeIn(b[0])
	s.typeIn(b[1])
	// The command waits ten seconds for the bank, which a busy machine may not keep to.
	s.typeIn(b[2], "--amount", "--wait 60 --amount")
	s.typeIn(b[3], "localhost:2019", authorityOf(s.URLs.Admin))
	s.expectRefunded(0, 2500)
	s.control("orders/1001", object{"status": "canceled"})
	eventually(t, "the books to differ", func() bool { return s.operateJSON("reconcile").status == 1 })
	s.typeIn(b[4])
	s.typeIn(b[5], "/var/backups/", "")
}

func followTheTools(t *testing.T, b []manual.Block) {
	t.Parallel()
	needPrograms(t, "curl", "jq", "openssl")
	s := newSite(t)
	s.editFile(s.dir+"/shop.yaml", "      price: $(reais(each.preco))", `      price: '$(reais(each.codigo == "ebook" ? "R$ 9,99" : each.preco))'`)
	s.start()
	s.typeIn(b[0], "/var/www/html", "html")
	s.typeIn(b[1])
	b[2].Text = "export TOKEN=" + s.valueOf("token") + "\n" + b[2].Text
	expectPrinted(t, s.typeIn(b[2], "/etc/caddy/", "", "https://api.loja.example.com.br", s.URLs.Shop+" --set webhook_secret=unused"), "DEZ", "Café Torrado")
	expectPrinted(t, s.typeIn(b[3], "DIR/", ""), "\"completed\"\n\"1001\"")
	s.typeIn(b[4], "/srv/", "")
	s.typeIn(b[5])
	exported, err := os.ReadFile(filepath.Join(s.dir, "ana.json"))
	check(t, err)
	expectPrinted(t, string(exported), "ana@example.com")
}

func followWhatIsStuck(t *testing.T, b []manual.Block) {
	t.Parallel()
	s := newSite(t)
	s.cutFromMapping("find")
	s.start()
	p := s.newPlatform()
	p.refuse(answerWith(http.StatusServiceUnavailable, "Retry-After", "3600"))
	p.sell()
	eventually(t, "a webhook to fail", func() bool { return s.operateJSON("webhooks").text("failing") == "1" })
	s.typeIn(b[0])

	checkout := p.ready()
	s.fault("place", "drop_reply", 1)
	p.complete(checkout)
	s.awaitCaseOf("attempt_stalled")
	s.typeIn(b[1])
}

func followTheSandbox(t *testing.T, b []manual.Block) {
	t.Parallel()
	s := newSite(t)
	s.replaceBlock("card shop", "")
	s.start()
	p := s.newPlatform()
	s.enterSandbox(p, "10m")
	p.complete(p.ready())
	s.typeIn(b[0])
}

func followTheMove(t *testing.T, b []manual.Block) {
	t.Parallel()
	needPrograms(t, "createuser", "createdb")
	server, err := url.Parse(postgres.For(t, postgres.Hasty...).URL("postgres"))
	check(t, err)
	s := newSite(t)
	s.start()
	s.newPlatform().sell()
	s.kill()
	// The server's own superuser is named bcp, and it asks for no password.
	setUp := swapped(t, b[0], "sudo -u postgres ", "PGHOST=127.0.0.1 PGUSER=bcp PGPORT="+server.Port()+" ", " --pwprompt", "",
		" bcp", " loja", "bcp:PASSWORD@db.internal/bcp", "loja@"+server.Host+"/loja", "verify-full", "disable")
	for command := range strings.Lines(setUp.Text) {
		b[1].Text = strings.Replace(b[1].Text, "$ caddy", "$ "+command+"$ caddy", 1)
	}
	s.typeIn(b[1])
}

func followATenant(t *testing.T, b []manual.Block) {
	t.Parallel()
	needPrograms(t, "curl")
	store, provider := wootest.NewFake(t, wootest.Options{Version: wootest.Version10}).Merchant(t).Seed(), mercadopago.Start(t, mercadopago.Options{})
	h := newHoster(t)
	h.edit("allow ", "allow "+authorityOf(h.origin(firstHost))+" "+authorityOf(store.URL)+" "+authorityOf(provider.URL), "defaults {",
		"defaults {\npix mercadopago {\nbase_url "+provider.URL+"\naccess_token {env.MP_ACCESS_TOKEN}\nwebhook_secret {env.MP_WEBHOOK_SECRET}\n}")
	h.start()
	h.save("aurora.yaml", swapped(t, b[0], "https://aurora.example.com.br", h.origin(firstHost), "http://10.20.0.10", store.URL,
		"www.aurora.example.com.br", "www.localhost",
		"host: aurora.example.com.br", "host: '"+authorityOf(store.URL)+"'").Text)
	h.save("token.txt", mercadopago.AccessToken)
	h.save("hook.txt", mercadopago.WebhookSecret)
	b[1].Text = "export WC_KEY=" + store.Key + " WC_SECRET=" + store.Secret + "\n" + b[1].Text
	h.typeIn(b[1])
	h.typeIn(b[2])
	h.typeIn(b[3], "KEY", h.operateJSON("keys list --shop aurora").text("0/id"))
	h.typeIn(b[4], "cafeaurora.com.br", h.origin(secondHost), "aurora.example.com.br", firstHost)
	answer := h.typeIn(b[5], "--unix-socket /run/caddy/admin.sock http://127.0.0.1/", "--silent "+h.URLs.Admin+"/")
	if want := strings.Join(strings.Fields(b[6].Text), ""); strings.TrimSpace(answer) != want {
		t.Errorf("%s shows %s, but the answer is %s", b[6], want, answer)
	}
}
