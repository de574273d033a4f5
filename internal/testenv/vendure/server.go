// Package vendure runs a real Vendure shop for a test: in memory, on loopback,
// with no custom field, no plugin and the default order process.
package vendure

import (
	"bufio"
	"encoding/json/v2"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv"
)

// startTimeout is generous because Vendure builds its schemas on every start.
const startTimeout = 3 * time.Minute

// Server is a running shop. It sells in BRL, with 18% of tax inside its prices.
type Server struct {
	// URL is the origin, under which are /shop-api and /admin-api.
	URL string
	// Username and Password are the administrator's.
	Username string
	Password string

	Variants        Variants
	ShippingMethods ShippingMethods

	adminMu    sync.Mutex
	adminToken string
}

// Start runs a seeded shop until the test ends. That takes several seconds, so
// subtests should share one.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{Username: "lojista", Password: "senha-do-lojista"}
	s.URL = fmt.Sprintf("http://127.0.0.1:%d", launch(t, s.Username, s.Password))
	s.logIn(t)
	s.seed(t)
	return s
}

func launch(t testing.TB, username, password string) (port int) {
	t.Helper()
	programs := testenv.Node(t)
	holdStock := filepath.Join(testenv.Root(), "internal", "testenv", "vendure", "holdstock.cjs")
	cmd := exec.Command("node", "--require", holdStock, filepath.Join(programs, "vendure", "main.js"), username, password)
	// Nothing is inherited: a stray APOLLO_KEY would turn on usage reports.
	cmd.Env = []string{"VENDURE_DISABLE_TELEMETRY=true", "NODE_PATH=" + filepath.Join(programs, "node_modules"), "HOLDING_CHANNEL=" + holdingChannel}
	cmd.Dir = t.TempDir()
	cmd.Stderr = t.Output()
	// The pipe closes when this process dies, however it dies, and Vendure follows.
	if _, err := cmd.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatalf("starting Vendure: %v", err)
	}
	kill := func() { _ = cmd.Process.Kill() }
	t.Cleanup(func() {
		kill()
		_ = cmd.Wait()
	})
	defer time.AfterFunc(startTimeout, kill).Stop()

	line, err := bufio.NewReader(stdout).ReadBytes('\n')
	if err != nil {
		t.Fatalf("Vendure exited, or was not listening within %s: %v", startTimeout, err)
	}
	var ready struct {
		Port int `json:"port"`
	}
	if err := json.Unmarshal(line, &ready); err != nil {
		t.Fatalf("Vendure printed %q instead of its port: %v", line, err)
	}
	return ready.Port
}
