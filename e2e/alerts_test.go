package e2e

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json/v2"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"
)

// eventPrinter stands for a merchant's handler of events. Caddy ships none.
type eventPrinter struct{}

func init() { caddy.RegisterModule(eventPrinter{}) }

func (eventPrinter) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "events.handlers.print", New: func() caddy.Module { return new(eventPrinter) }}
}

func (eventPrinter) UnmarshalCaddyfile(*caddyfile.Dispenser) error { return nil }

func (eventPrinter) Handle(_ context.Context, event caddy.Event) error {
	_, err := fmt.Println("event from", event.Origin().CaddyModule().ID, event.Data["kind"], event.Data["id"])
	return err
}

const alertSecret = "um-segredo-bem-comprido"

// alertInbox takes a merchant's alerts, and holds each to its signature.
type alertInbox struct {
	t    *testing.T
	url  string
	down atomic.Bool

	mu             sync.Mutex
	taken, refused []reply
}

func newAlertInbox(t *testing.T) *alertInbox {
	m := &alertInbox{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		at, signature, _ := strings.Cut(strings.TrimPrefix(r.Header.Get("Alert-Signature"), "t="), ",v1=")
		mac := hmac.New(sha256.New, []byte(alertSecret))
		fmt.Fprintf(mac, "%s.%s", at, body)
		alert := parse(t, 0, r.Header, body)
		if signature != fmt.Sprintf("%x", mac.Sum(nil)) || r.Header.Get("Webhook-Id") != alert.text("id") {
			t.Errorf("the alert %s has the headers %v", body, r.Header)
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.down.Load() {
			m.refused = append(m.refused, alert)
			w.WriteHeader(http.StatusBadGateway)
		} else {
			m.taken = append(m.taken, alert)
		}
	}))
	t.Cleanup(server.Close)
	m.url = server.URL + "/alertas?chave=na-consulta"
	return m
}

// edits give a site this inbox, and the printer of events.
func (m *alertInbox) edits() []string {
	return append(setting("alerts {", "webhook_url "+m.url, "secret "+alertSecret, "}"), "persist_config off", "persist_config off\nevents {\non bcp_alert print\n}")
}

func (m *alertInbox) all(list *[]reply) []reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(*list)
}

func (m *alertInbox) await(n int) reply {
	m.t.Helper()
	eventually(m.t, fmt.Sprint("alert ", n), func() bool { return len(m.all(&m.taken)) >= n })
	return m.all(&m.taken)[n-1]
}

func (m *alertInbox) expectOnly(n int) {
	m.t.Helper()
	if taken := m.all(&m.taken); len(taken) != n {
		m.t.Errorf("%d alerts came, want %d; the last is %s", len(taken), n, taken[len(taken)-1].body)
	}
}

// undoSale cancels a paid order in the shop's back office, which leaves its money stuck.
func undoSale(p *platform) (checkoutID, shopOrder string) {
	checkoutID, shopOrder = p.sell().text("checkout_id"), p.site.Shop.Orders()[0].ID
	p.site.control("orders/"+shopOrder, object{"status": "canceled"})
	return checkoutID, shopOrder
}

func TestStuckMoneyReachesTheMerchantOnceThroughACrash(t *testing.T) {
	m := newAlertInbox(t)
	m.down.Store(true)
	s := startSite(t, m.edits()...)
	p := s.newPlatform()
	checkoutID, order := undoSale(p)
	eventually(t, "the note", func() bool { return strings.Contains(s.log(), `"channel":"note"`) && len(s.Shop.Memos(order)) > 0 })
	s.kill()
	m.down.Store(false)
	s.start()

	id := m.all(&m.refused)[0].text("id")
	alert := m.await(1).expect("id", id, "topic", "money", "kind", "paid_order_undone", "checkout", checkoutID, "shop_order", order, "amount", "1999", "shop", "127.0.0.1")
	s.awaitMetrics(map[string]float64{`open_cases{kind="paid_order_undone"}`: 1, `alerts_total{channel="webhook",result="delivered"}`: 1})
	// Each read of the order raises the case again.
	const reads = `calls_total{operation="order",party="shop",result="ok"}`
	before := s.scrape()[reads]
	s.control("orders/"+order, object{"status": "canceled"})
	eventually(t, "another read", func() bool { return s.scrape()[reads] > before })

	s.operate("refund "+order, 0)
	s.awaitMetrics(map[string]float64{`open_cases{kind="paid_order_undone"}`: 0})
	m.expectOnly(1)
	if notes := s.Shop.Memos(order); len(notes) != 1 || !strings.Contains(notes[0], "R$ 19,99") || !strings.Contains(notes[0], alert.text("summary")) {
		t.Errorf("the order's notes are %q", notes)
	}
	if events := strings.Count(s.log(), "event from bcp paid_order_undone "+id); events != 1 {
		t.Errorf("there were %d events", events)
	}
	for _, hook := range p.received() {
		if strings.Contains(string(hook.body), "aviso bcp") {
			t.Errorf("the platform got the note: %s", hook.body)
		}
	}
	if s.expectNotLogged(alertSecret, "na-consulta"); strings.Contains(string(alert.body), "ana@example.com") {
		t.Errorf("the alert names the buyer: %s", alert.body)
	}
}

func TestTwoNodesSendOneAlertAndTellWhenTheDatabaseIsDown(t *testing.T) {
	m := newAlertInbox(t)
	c := startCluster(t, 2, m.edits()...)
	_, order := undoSale(c.newPlatform())
	m.await(1).expect("kind", "paid_order_undone")
	eventually(t, "the alert's job to end", func() bool { return c.count("river_job WHERE kind = 'alert' AND state <> 'completed'") == 0 })
	m.expectOnly(1)
	if events, notes := strings.Count(c.nodes[0].log()+c.nodes[1].log(), "event from bcp"), c.Shop.Memos(order); events != 1 || len(notes) != 1 {
		t.Errorf("there are %d events, and the notes %q", events, notes)
	}
	for _, node := range c.nodes {
		node.awaitMetrics(map[string]float64{`open_cases{kind="paid_order_undone"}`: 1, `queue_age_seconds{queue="alerts"}`: 0, "database_up": 1})
	}
	check(t, c.database.Crash())
	c.nodes[0].awaitMetrics(map[string]float64{"database_up": 0})
	if _, exported := c.nodes[0].scrape()[`open_cases{kind="paid_order_undone"}`]; exported {
		t.Error("cases are counted without a database")
	}
}

func TestFailingCredentialsAreOneCaseThatClosesByItself(t *testing.T) {
	m := newAlertInbox(t)
	s := startSite(t, append(m.edits(), "token ", "token wrong", "client_secret ", "client_secret wrong")...)
	p := s.newPlatform()
	for range 10 {
		p.create(ebook).expectError(503, "shop_unavailable", "")
	}
	if alert := m.await(1).expect("topic", "credentials", "kind", "shop_misconfigured", "checkout", ""); !strings.Contains(alert.text("detail"), "quote") {
		t.Errorf("the alert does not name the call: %s", alert.body)
	}
	s.edit("token wrong", "token ")
	check(t, s.reload())
	for range 3 {
		p.complete(p.ready()).expectError(503, "processor_unavailable", "")
	}
	m.await(2).expect("topic", "credentials", "kind", "psp_misconfigured")
	s.awaitMetrics(map[string]float64{`open_cases{kind="shop_misconfigured"}`: 0, `open_cases{kind="psp_misconfigured"}`: 1})

	s.edit("client_secret wrong", "client_secret ")
	check(t, s.reload())
	p.complete(p.ready()).expect("status", "complete_in_progress")
	s.awaitMetrics(map[string]float64{`open_cases{kind="psp_misconfigured"}`: 0})
	m.expectOnly(2)
}

// certificateUntil is a client certificate with its key, which no bank knows.
func certificateUntil(t *testing.T, end time.Time) []byte {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{NotAfter: end}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	return append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
}

const soonestEnd = "psp_certificate_expiry_timestamp_seconds"

func TestASitesCertificateNearItsEndIsACaseUntilItIsReplaced(t *testing.T) {
	t.Parallel()
	m, end := newAlertInbox(t), time.Now().AddDate(0, 0, 10)
	s := newSite(t, append(m.edits(), "bank-client.pem", "ending.pem")...)
	check(t, os.WriteFile(filepath.Join(s.dir, "ending.pem"), certificateUntil(t, end), 0o600))
	s.start()
	m.await(1).expect("topic", "certificate", "kind", "certificate_expiring")
	s.awaitMetrics(map[string]float64{soonestEnd: float64(end.Unix()), `open_cases{kind="certificate_expiring"}`: 1})
	s.edit("ending.pem", "bank-client.pem")
	check(t, s.reload())
	s.awaitMetrics(map[string]float64{`open_cases{kind="certificate_expiring"}`: 0})
	m.expectOnly(1)
}

func TestAnIdleTenantsCertificateIsNoticedWithNoCall(t *testing.T) {
	t.Parallel()
	m, outsider, s := newAlertInbox(t), newAlertInbox(t), newSite(t)
	bank := regexp.MustCompile(`base_url (\S+)`).FindStringSubmatch(s.caddyfile())[1]
	callsOfSetup := s.Bank.Calls()
	addressOf := func(url string) string { return strings.Split(url, "/")[2] }
	check(t, os.WriteFile(s.Caddyfile, fmt.Appendf(nil, "%s\nhttp://:%s {\nbind 127.0.0.1\nbcp_tenants {\nencryption_keys %x\nallow %s %s %s\n}\n}\n", s.caddyfile(),
		strings.Split(freeOrigin(t), ":")[2], sha256.Sum256([]byte(t.Name())), addressOf(m.url), addressOf(bank), addressOf(s.URLs.Shop)), 0o600))
	s.start()
	write := func(verb, id string, end time.Time, hook string, status int, words ...string) {
		t.Helper()
		described, err := json.Marshal(object{
			"id": id, "url": "https://" + id + ".localhost",
			"secrets": object{"ALERTS": alertSecret},
			"files":   object{"shop.yaml": []byte(readOurs(t, "examples/demo/shop.yaml")), "psp.pem": certificateUntil(t, end)},
			"settings": object{
				"seller": object{"name": "Loja", "cnpj": "19131243000197"},
				"shop":   object{"adapter": "mapping", "file": "shop.yaml", "url": s.URLs.Shop, "settings": object{"token": "unused", "webhook_secret": "unused"}},
				"pix":    object{"provider": "bacen", "base_url": bank, "token_url": bank + "/token", "key": id + "@example.com", "client_id": "a", "client_secret": "b", "certificate": "psp.pem"},
				"alerts": object{"webhook_url": hook, "secret": "{env.ALERTS}"},
			},
		})
		check(t, err)
		check(t, os.WriteFile(filepath.Join(s.dir, "tenant.json"), described, 0o600))
		s.operate("tenants "+verb+" --from tenant.json", status, words...)
	}
	soon, later := time.Now().AddDate(0, 0, 10), time.Now().AddDate(0, 0, 90)
	write("add", "fora", soon, outsider.url, 1, "alerts.webhook_url", "not among the addresses")
	write("add", "serena", later, m.url, 0)
	write("add", "aurora", soon, m.url, 0)
	m.await(1).expect("kind", "certificate_expiring", "shop", "aurora", "shop_url", "https://aurora.localhost")
	s.awaitMetrics(map[string]float64{soonestEnd: float64(soon.Unix()), `open_cases{kind="certificate_expiring"}`: 1})

	write("change", "aurora", later.AddDate(1, 0, 0), m.url, 0)
	s.awaitMetrics(map[string]float64{soonestEnd: float64(later.Unix()), `open_cases{kind="certificate_expiring"}`: 0})
	m.expectOnly(1)
	if calls := s.Bank.Calls() - callsOfSetup; calls != 0 || len(outsider.all(&outsider.taken)) != 0 {
		t.Errorf("the bank got %d calls, and the outsider %v", calls, outsider.all(&outsider.taken))
	}
}

func TestMistakesInAlertsNameTheirLine(t *testing.T) {
	t.Parallel()
	s := newSite(t, setting("alerts {", "webhook_url https://alertas.localhost/x", "secret "+alertSecret, "}")...)
	good := s.caddyfile()
	for _, test := range []struct{ old, edited, cause string }{
		{"secret " + alertSecret, "", "alerts.secret: is required"},
		{alertSecret, "curto", "alerts.secret: must have 16 characters"},
		{alertSecret, "{env.BCP_TEST_UNSET}", "alerts.secret: the environment variable BCP_TEST_UNSET is not set"},
		{"https://alertas", "alertas", "alerts.webhook_url: the address must start with http"},
	} {
		check(t, os.WriteFile(s.Caddyfile, []byte(strings.Replace(good, test.old, test.edited, 1)), 0o600))
		output, err := s.command("validate", "--config", s.Caddyfile).CombinedOutput()
		if err == nil || !regexp.MustCompile(test.cause+`.*Caddyfile:\d+`).Match(output) {
			t.Errorf("want %q with its line; got %v:\n%s", test.cause, err, output)
		}
	}
}
