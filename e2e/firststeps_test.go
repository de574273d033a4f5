package e2e

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

// buying is a run of `caddy bcp buy --order --json` that has shown its Pix code.
type buying struct {
	site    *site
	command *exec.Cmd
	report  bytes.Buffer
	code    string
}

func (s *site) startBuying(flags string) *buying {
	s.t.Helper()
	b := &buying{site: s, command: s.command(strings.Fields("bcp buy " + s.URLs.Gateway + " --order --json " + flags)...)}
	steps, err := os.CreateTemp(s.dir, "steps")
	check(s.t, err)
	defer steps.Close()
	b.command.Dir, b.command.Stdout, b.command.Stderr = s.dir, &b.report, steps
	check(s.t, b.command.Start())
	s.t.Cleanup(func() { _ = b.command.Process.Kill() })
	eventually(s.t, "the Pix code", func() bool {
		shown, _ := os.ReadFile(steps.Name())
		if bytes.Contains(shown, []byte("Error:")) {
			s.t.Fatalf("buy ends early:\n%s", shown)
		}
		b.code = strings.TrimSpace(string(regexp.MustCompile(`(?m)^000201.*\n`).Find(shown)))
		return b.code != ""
	})
	return b
}

func (b *buying) pay() *buying {
	check(b.site.t, b.site.Bank.Pay(pixtest.PayRequest{Code: b.code}))
	return b
}

func (b *buying) end(status int) reply {
	b.site.t.Helper()
	_ = b.command.Wait()
	if got := b.command.ProcessState.ExitCode(); got != status {
		b.site.t.Errorf("buy exits with %d, want %d:\n%s", got, status, &b.report)
	}
	return parse(b.site.t, status, nil, b.report.Bytes())
}

// initSite has init write the Caddyfile of a site, and sets the variables, each
// from the setting of the demo's own Caddyfile that is named beside it.
func (s *site) initSite(flags string, variables map[string]string) {
	s.t.Helper()
	variables["SHOP_TOKEN"], variables["SHOP_WEBHOOK_SECRET"] = "token", "webhook_secret"
	var names []string
	for name, setting := range variables {
		s.t.Setenv(name, s.valueOf(setting))
		names = append(names, name)
	}
	s.t.Setenv("CADDY_ADMIN", strings.TrimPrefix(s.URLs.Admin, "http://"))
	line := fmt.Sprintf("init --url %s --seller Loja --cnpj 19.131.243/0001-97 --mapping shop.yaml --shop-url %s --front yes %s", s.URLs.Gateway, s.URLs.Shop, flags)
	s.bcp(line, 2, "exists, and nothing was written")
	check(s.t, os.Remove(s.Caddyfile))
	s.bcp(line+" --cnpj 1", 2, "--cnpj: ")
	s.bcp(line, 0, append(names, "caddy bcp doctor")...)
	s.start()
}

func (s *site) valueOf(setting string) string {
	return regexp.MustCompile("\t" + setting + " `?([^`\n]+)").FindStringSubmatch(s.caddyfile())[1]
}

func TestWhatInitWritesSellsThroughABank(t *testing.T) {
	s, flags := newSite(t), "--pix bacen"
	for _, setting := range []string{"base_url", "token_url", "certificate", "root_ca"} {
		flags += " --pix-setting " + setting + "=" + s.valueOf(setting)
	}
	s.initSite(flags, map[string]string{"PIX_KEY": "key", "PIX_ID": "client_id", "PIX_SECRET": "client_secret"})
	s.bcp("buy "+s.URLs.Gateway+" --search cafe", 0, "MADE UP", "Total R$ 54,90", "nothing was ordered")
	s.startBuying("--item cafe-500g --quantity 2 --coupon DEZ --shipping sedex").pay().end(0).
		expect("outcome", "sold", "total", "10182", "shop_order", "1001", "webhook_verified", "true")
	s.awaitOrders("paid 10182")
	if status, _, _ := fetch(t, s.URLs.Gateway+"/"); status != http.StatusOK {
		t.Errorf("the storefront answers HTTP %d", status)
	}
}

func TestWhatInitWritesRehearsesInTheSandbox(t *testing.T) {
	s := newSite(t)
	port, err := backends.FreePort()
	check(t, err)
	profile := fmt.Sprintf("http://127.0.0.1:%d/profile.json", port)
	s.initSite("--pix sandbox --pix-setting platforms="+profile, map[string]string{})
	buy := "buy " + s.URLs.Gateway
	s.bcp(buy, 1, "profile_not_trusted", "--profile-url")
	buy += " --key agent.key --profile-url " + profile + " --order"
	s.bcp(buy+" --sandbox-pay"+s.adminFlag(), 0, "Sold: order 1001", "Its webhook came")
	s.bcp(buy+" --timeout 1s", 1, "caddy bcp sandbox pay chk_", "within 1s")
	s.awaitOrders("held 1999, canceled 1999")
}

func TestBuyLeavesNoOrderBehind(t *testing.T) {
	s := startSite(t)
	buy := "buy " + s.URLs.Gateway
	s.bcp(buy+" --order --item esgotado", 1, "out_of_stock")
	s.bcp(buy+" --order --item cafe-500g --shipping drone", 1, `no option "drone"`)
	s.bcp(buy+" --order --cep 123", 2, "--cep")
	s.bcp("buy "+s.URLs.Shop, 2, "no gateway was found")

	b := s.startBuying("")
	check(t, b.command.Process.Signal(os.Interrupt))
	b.end(1).expect("outcome", "canceled", "error", "interrupted")
	s.awaitOrders("canceled 1999")
}

func TestBuyKnowsASaleThatWasPaidBeforeCtrlC(t *testing.T) {
	s := startSite(t)
	b := s.startBuying("").pay()
	_ = b.command.Process.Signal(os.Interrupt) // it may have ended by now
	_ = b.command.Wait()
	if outcome := parse(t, 0, nil, b.report.Bytes()).text("outcome"); outcome != "sold" && outcome != "unknown" {
		t.Errorf("a paid purchase is reported as %s", &b.report)
	}
	s.awaitOrders("paid 1999")
}

func TestBuyWithAPublishedProfile(t *testing.T) {
	s := newSite(t)
	host := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(s.dir, "agent.json"))
	}))
	defer host.Close()
	authority := filepath.Join(s.dir, "host.pem")
	check(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: host.Certificate().Raw}), 0o600))
	t.Setenv("SSL_CERT_FILE", authority)
	s.start()

	identity := " --key agent.key --profile-url " + host.URL + "/agent.json"
	s.bcp("buy "+s.URLs.Gateway+identity, 2, "--write-profile makes both")
	s.bcp("buy --key agent.key --write-profile agent.json", 0, "Wrote agent.json")
	s.bcp("buy --key agent.key --write-profile agent.json", 2, "exists")
	s.startBuying(identity).pay().end(0).expect("outcome", "sold", "webhook_verified", "false")

	s.edit("development\n", "")
	check(t, s.reload())
	s.bcp("buy "+s.URLs.Gateway, 1, "invalid_profile_url", "--write-profile agent.json")
}

func TestBuyTrustsOnlyWhatTheShopSigned(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	gateway, err := url.Parse(s.URLs.Gateway)
	check(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(gateway) },
		ModifyResponse: func(response *http.Response) error {
			response.Header.Del("Signature")
			return nil
		},
	})
	defer proxy.Close()
	s.edit("url "+s.URLs.Gateway, "url "+proxy.URL)
	s.start()
	s.bcp("buy "+proxy.URL+" --item ebook --order", 1, "the response is not the shop's")
	if s.orders() != "" {
		t.Errorf("the shop has the orders %s", s.orders())
	}
}
