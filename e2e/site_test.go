package e2e

import (
	"bytes"
	"encoding/json/v2"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	caddycmd "github.com/caddyserver/caddy/v2/cmd"
	_ "github.com/caddyserver/caddy/v2/modules/standard"

	"github.com/prometheus/procfs"

	_ "github.com/caddybcp/caddy-bcp/caddymodule"
	"github.com/caddybcp/caddy-bcp/internal/agent"
	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/internal/testenv"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

// With this variable set, the test binary is Caddy.
const beCaddy = "BCP_TEST_BE_CADDY"

func TestMain(m *testing.M) {
	if os.Getenv(beCaddy) != "" {
		caddycmd.Main()
		return
	}
	// These tests mostly wait, some for a minute. The command line is read later, and can say otherwise.
	if err := flag.Set("test.parallel", fmt.Sprint(2*runtime.GOMAXPROCS(0))); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// site is Caddy with the demo's Caddyfile, shop and bank.
type site struct {
	*backends.Backends
	t       *testing.T
	dir     string
	process *exec.Cmd
	// known is what an agent has discovered.
	known    agent.Shop
	reloaded atomic.Bool
}

// newSite prepares a site. Edits are pairs of old and new Caddyfile text.
func newSite(t *testing.T, edits ...string) *site {
	t.Helper()
	mapping, err := os.ReadFile(filepath.Join(testenv.Root(), "examples", "demo", "shop.yaml"))
	check(t, err)
	s := &site{t: t, dir: t.TempDir()}
	s.Backends, err = backends.Start(backends.Options{Dir: s.dir, Mapping: mapping})
	check(t, err)
	t.Cleanup(func() {
		s.kill()
		s.Close()
		if log := s.log(); t.Failed() || strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
			t.Errorf("Caddy's log:\n%s", log)
		}
	})
	s.edit(edits...)
	return s
}

func startSite(t *testing.T, edits ...string) *site {
	t.Helper()
	t.Parallel()
	s := newSite(t, edits...)
	s.start()
	return s
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *site) caddyfile() string {
	content, err := os.ReadFile(s.Caddyfile)
	check(s.t, err)
	return string(content)
}

func (s *site) edit(pairs ...string) {
	s.t.Helper()
	s.editFile(s.Caddyfile, pairs...)
}

func (s *site) editFile(path string, pairs ...string) {
	s.t.Helper()
	content, err := os.ReadFile(path)
	check(s.t, err)
	text := string(content)
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			s.t.Fatalf("%s has no %q", filepath.Base(path), pairs[i])
		}
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	check(s.t, os.WriteFile(path, []byte(text), 0o600))
}

// replaceBlock replaces the block of the demo's bcp that starts with some words.
func (s *site) replaceBlock(start, block string) {
	s.t.Helper()
	text := s.caddyfile()
	text = text[strings.Index(text, start):]
	const end = "\n\t\t}"
	s.edit(text[:strings.Index(text, end)+len(end)], block)
}

// replaceShop also drops the card, which only the demo's own shop takes.
func (s *site) replaceShop(block string) {
	s.t.Helper()
	s.replaceBlock("card shop", "")
	s.replaceBlock("shop mapping", block)
}

// replacePix leaves no other way to pay.
func (s *site) replacePix(block string) {
	s.t.Helper()
	s.replaceBlock("card shop", "")
	s.replaceBlock("pix bacen", block)
}

// setting is the edit that adds lines to the bcp block.
func setting(lines ...string) []string {
	return []string{"development\n", "development\n" + strings.Join(lines, "\n") + "\n"}
}

func (s *site) command(args ...string) *exec.Cmd {
	command := exec.Command(os.Args[0], args...)
	command.Env = append(os.Environ(), beCaddy+"=1", "XDG_DATA_HOME="+s.dir, "XDG_CONFIG_HOME="+s.dir)
	return command
}

func (s *site) start() {
	s.t.Helper()
	s.launch()
	s.awaitDiscovery()
}

func (s *site) launch() {
	s.t.Helper()
	log, err := os.OpenFile(filepath.Join(s.dir, "log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	check(s.t, err)
	defer log.Close()
	s.process = s.command("run", "--config", s.Caddyfile)
	s.process.Stdout, s.process.Stderr = log, log
	check(s.t, s.process.Start())
}

func (s *site) awaitDiscovery() {
	s.t.Helper()
	eventually(s.t, "Caddy to start", func() bool {
		var err error
		if s.known, err = agent.Discover(s.t.Context(), s.URLs.Gateway); err != nil && strings.Contains(s.log(), "loading initial config") {
			s.t.Fatal("Caddy did not start")
		}
		return err == nil
	})
}

// kill is kill -9.
func (s *site) kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
		s.process = nil
	}
}

func (s *site) reload() error {
	s.reloaded.Store(true)
	defer s.awaitOldListeners()
	response, err := http.Post(s.URLs.Admin+"/load", "text/caddyfile", strings.NewReader(s.caddyfile()))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if answer, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK || bytes.Contains(answer, []byte(`"error"`)) {
		return fmt.Errorf("reload: %s", answer)
	}
	return nil
}

// awaitOldListeners is for Linux, where the listeners of two configurations share a port for
// a moment after a reload, and a connection that is given to the old one is reset.
func (s *site) awaitOldListeners() {
	const listening = 10
	proc, err := procfs.NewDefaultFS()
	for giveUp := time.Now().Add(5 * time.Second); err == nil && time.Now().Before(giveUp); time.Sleep(5 * time.Millisecond) {
		var sockets procfs.NetTCP
		sockets, err = proc.NetTCP() //nolint:staticcheck // its successor is a netlink client, for machines with far more sockets
		listeners := map[string]int{}
		for _, socket := range sockets {
			if socket.St == listening {
				listeners[fmt.Sprint("http://127.0.0.1:", socket.LocalPort)]++
			}
		}
		if listeners[s.URLs.Gateway] <= 1 && listeners[s.URLs.Admin] <= 1 {
			return
		}
	}
}

func (s *site) log() string {
	content, _ := os.ReadFile(filepath.Join(s.dir, "log"))
	return string(content)
}

// control calls one of the shop's controls.
func (s *site) control(path string, payload object) {
	s.t.Helper()
	body, err := json.Marshal(payload)
	check(s.t, err)
	response, err := http.Post(s.URLs.Shop+"/control/"+path, "application/json", bytes.NewReader(body))
	check(s.t, err)
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		s.t.Fatalf("control %s: HTTP %d", path, response.StatusCode)
	}
}

func (s *site) fault(operation, mode string, times int) {
	s.t.Helper()
	s.control("faults", object{"operation": operation, "mode": mode, "times": times})
}

func (s *site) pay(checkout reply) {
	s.t.Helper()
	check(s.t, s.Bank.Pay(pixtest.PayRequest{Code: checkout.pixCode()}))
}

func (s *site) orders() string {
	var all []string
	for _, order := range s.Shop.Orders() {
		all = append(all, fmt.Sprint(order.Status, " ", order.Total))
	}
	return strings.Join(all, ", ")
}

// awaitOrders waits until the shop's orders read like "canceled 1999, paid 1999".
func (s *site) awaitOrders(want string) {
	s.t.Helper()
	eventually(s.t, "the orders "+want, func() bool { return s.orders() == want })
}

// eventually waits far longer than anything takes: it is no measure of speed.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}
