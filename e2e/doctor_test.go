package e2e

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/doctor"
	"github.com/caddybcp/caddy-bcp/internal/testenv/postgres"
)

func TestDoctorFindsAllWellAndLeavesNothing(t *testing.T) {
	s := startSite(t)
	d := s.doctor("--strict", 0).finds("ok caddy").finds("ok database", "SQLite", "writable").finds("ok queue").finds("ok cases").
		finds("ok clock", "the shop", "the pix PSP").finds("ok shop", "R$").finds("ok orders").
		finds("ok psp").finds("ok psp_webhook").finds("ok psp_mode", "sandbox").finds("ok psp_certificate").finds("skipped certificate", "plain HTTP").
		finds("ok profile", "/.well-known/bcp").finds("ok profile", "/.well-known/ucp").finds("ok profile", "other discovery").
		finds("ok endpoint", "/bcp/v1").finds("ok endpoint", "/bcp/mcp").finds("ok endpoint", "/ucp/a2a")
	if d.Count(doctor.Skipped) != 1 {
		t.Errorf("more than the certificate is skipped: %+v", d.Findings)
	}
	s.operate("doctor --item ebook", 0, "Shop 127.0.0.1\n", `ok       shop: it quotes the item "ebook" at R$ 19,99`, "warning 0, failure 0")
	s.operate("doctor --item esgotado --strict", 1, "warning  shop", "To mend: ")
	s.operate("doctor --shop outra", 2, `no shop is named "outra"`)
	s.operate("doctor --timeout 0", 2, "more than zero")
	s.bcp("doctor --config lost.json", 2, "lost.json does not exist")
	s.expectNothingSold()
}

func TestDoctorTellsWhatIsWrongWithTheShop(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	before := newMiddlebox(t, s.URLs.Shop)
	s.edit(s.URLs.Shop+" {", before.URL+" {")
	s.start()

	before.set(firewallPage)
	s.doctor("", 1).finds("failure shop", "firewall Cloudflare", "origin setting").finds("failure orders", "firewall").finds("ok psp")

	before.set(func(response *http.Response, body []byte) []byte {
		response.Header.Set("Date", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
		return body
	})
	s.doctor("", 0).finds("warning clock", "behind the shop", "agrees with the pix PSP")
	s.replacePix("")
	check(t, s.reload())
	s.doctor("", 1).finds("failure clock", "behind the shop", "set-ntp").finds("skipped psp", "there is none").finds("ok shop")

	released := make(chan struct{})
	before.set(func(_ *http.Response, body []byte) []byte { <-released; return body })
	s.doctor("--timeout 1s", 1).finds("failure shop", "--timeout")
	close(released)

	before.Close()
	s.doctor("", 1).finds("failure shop", "not sent", "Start the shop").finds("failure orders").finds("ok database").finds("ok endpoint")
}

func TestDoctorTellsOfWrongCredentialsAllAtOnce(t *testing.T) {
	s := startSite(t, "\ttoken ", "\ttoken wrong", "client_secret ", "client_secret wrong")
	s.doctor("", 1).finds("failure orders", "Check the credentials in the shop block").
		finds("failure psp", "Copy the credentials again").finds("skipped psp_webhook").finds("ok psp_certificate").finds("ok profile")
	s.expectNothingSold()
}

func TestDoctorTellsOfCertificatesThatEnd(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	for _, test := range []struct {
		left          time.Duration
		status, words string
	}{{-day, "failure", "expired on"}, {5 * day, "warning", "expires in 5 days"}, {60 * day, "ok", "valid until"}} {
		s, pair := newSite(t), certificateEnding(t, test.left)
		file := filepath.Join(s.dir, "bank-client.pem")
		check(t, os.WriteFile(file, pair, 0o600))
		certificate, err := tls.X509KeyPair(pair, pair)
		check(t, err)
		cdn := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
		cdn.TLS, cdn.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{certificate}}, log.New(io.Discard, "", 0)
		cdn.StartTLS()
		defer cdn.Close()
		s.edit("url "+s.URLs.Gateway, "url "+cdn.URL)
		// The bank turns away any certificate that it has not issued.
		d := s.doctor("", 1, "SSL_CERT_FILE="+file).finds(test.status+" psp_certificate", test.words).finds("failure psp", "certificate").finds("ok shop")
		if runtime.GOOS == "linux" || test.left < 0 { // others heed no SSL_CERT_FILE
			d.finds(test.status+" certificate", test.words)
		}
	}
}

func TestDoctorGoesByTheConfigurationWhenNoCaddyRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	files := func() (all []string) {
		check(t, filepath.Walk(s.dir, func(path string, info os.FileInfo, err error) error {
			all = append(all, fmt.Sprint(path, info.ModTime()))
			return err
		}))
		return all
	}
	untouched := func(flags string, status int) diagnosis {
		before, d := files(), s.doctor(flags, status)
		if after := files(); !slices.Equal(before, after) {
			t.Errorf("the files were %v, and are %v", before, after)
		}
		return d
	}
	untouched("", 0).finds("warning caddy", "none answers", "caddy run").finds("ok configuration").finds("ok database", "does not exist yet").
		finds("ok shop").finds("ok orders").finds("ok psp").finds("ok psp_webhook").finds("ok clock").finds("skipped profile", "not running").finds("skipped endpoint")
	s.doctor("--strict", 1)

	good := s.caddyfile()
	s.edit("client_secret ", "client_secret {env.BCP_TEST_UNSET}")
	s.doctor("", 1).finds("failure configuration", "BCP_TEST_UNSET is not set", "Caddyfile:").finds("skipped psp", "cannot be loaded").finds("ok shop")
	s.edit("shop.yaml", "gone.yaml", "database ", "database {env.BCP_TEST_NO_DATABASE} #")
	s.doctor("", 1).finds("failure configuration", "BCP_TEST_UNSET").finds("failure configuration", "gone.yaml").
		finds("failure configuration", "BCP_TEST_NO_DATABASE").finds("skipped shop").finds("skipped database")
	check(t, os.WriteFile(s.Caddyfile, []byte(good), 0o600))
	s.edit("shop.yaml", "gone.yaml")
	s.doctor("", 1).finds("skipped orders").finds("ok psp")
	s.edit("development", "developement")
	s.doctor("", 1).finds("failure configuration", `unknown setting "developement"`)
	s.edit("developement", "development", "client_secret ", "client_secret=")
	s.doctor("", 1).finds("failure configuration", `"client_secret=…"`)

	check(t, os.WriteFile(s.Caddyfile, []byte(good), 0o600))
	s.edit("admin "+strings.TrimPrefix(s.URLs.Admin, "http://"), "admin off")
	s.start()
	s.doctor("--strict", 0).finds("skipped caddy", "endpoint is off").finds("ok database", "writable").finds("ok profile", "keys").finds("ok endpoint")
	check(t, s.process.Process.Signal(os.Interrupt))
	check(t, s.process.Wait())
	untouched("", 1).finds("ok database", "writable").finds("ok queue").finds("failure profile", "not sent")
	s.expectNothingSold()
}

func TestDoctorGoesOnWithTheDatabaseDown(t *testing.T) {
	t.Parallel()
	server, s := postgres.For(t), newSite(t)
	const password = "s3nha-do-banco"
	address, err := url.Parse(server.NewDatabase(t))
	check(t, err)
	address.User = url.UserPassword(address.User.Username(), password)
	s.edit("database ", "database "+address.String()+" #")
	for range 2 { // the first has migrated nothing
		s.doctor("", 0).finds("ok database", "PostgreSQL", "from schema version 0").finds("ok clock", "PostgreSQL")
	}
	s.start()
	s.doctor("--strict", 0).finds("ok database", "at schema version").finds("ok queue")

	check(t, server.Crash())
	down := func() diagnosis {
		d := s.doctor("", 1).finds("failure database", "Start PostgreSQL").finds("skipped queue").finds("ok shop").finds("ok psp")
		if strings.Contains(fmt.Sprint(d.Findings), password) {
			t.Errorf("the password is in %+v", d.Findings)
		}
		return d
	}
	down()
	s.kill()
	down().finds("warning caddy")
	s.launch()
	eventually(t, "Caddy to start again", func() bool { return strings.Count(s.log(), "serving initial configuration") == 2 })
	down().finds("ok caddy").finds("failure profile", "no database").finds("failure endpoint", "no database")
}

func TestDoctorKeepsATenantWithinItsAddresses(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	outside, mapping := newMiddlebox(t, s.URLs.Gateway), filepath.Join(s.dir, "shop.yaml")
	authority := func(origin string) string { return strings.TrimPrefix(origin, "http://") }
	tenant := fmt.Sprintf(`{"id": "aurora", "url": %q, "settings": {"seller": {"name": "Aurora", "cnpj": "19131243000197"},
		"shop": {"adapter": "mapping", "file": %q, "url": %q, "settings": {"token": %q, "webhook_secret": "s3gredo"}}}}`,
		s.URLs.Gateway, mapping, s.URLs.Shop, s.valueOf("token"))
	check(t, os.WriteFile(filepath.Join(s.dir, "aurora.json"), []byte(tenant), 0o600))
	global, _, _ := strings.Cut(s.caddyfile(), "\tbcp {\n\t\turl ")
	check(t, os.WriteFile(s.Caddyfile, fmt.Appendf(nil, "%s\tbcp_tenants {\nencryption_keys %s\nallow %s %s\nfiles `%s`\n}\n}\n",
		global, strings.Repeat("ab", 32), authority(s.URLs.Shop), authority(s.URLs.Gateway), mapping), 0o600))
	s.launch()
	eventually(t, "Caddy to start", func() bool { return strings.Contains(s.log(), "serving initial configuration") })
	s.operate("tenants add --from aurora.json", 0)

	s.doctor("", 0).finds("skipped shop", "--shop names it").finds("ok database")
	s.doctor("--shop Aurora --strict", 0).finds("ok shop").finds("ok orders").finds("ok profile", "keys").finds("ok endpoint")
	s.operate("doctor --shop outra", 2, "no site or tenant")
	s.operate("profile --shop aurora", 0, `"keys"`)

	s.operate("tenants change aurora --url "+outside.URL, 0)
	s.doctor("--shop aurora", 1).finds("failure profile", "addresses that the provider allows").finds("ok shop")
	s.kill()
	s.doctor("--shop 127.0.0.1", 0).finds("warning caddy").finds("ok shop").finds("ok orders")
	if outside.requests.Load() > 0 {
		t.Error("an address that the provider does not allow was called")
	}
	s.edit(strings.Repeat("ab", 32), strings.Repeat("cd", 32))
	s.doctor("", 1).finds("failure configuration", "a key that is not listed")
}
