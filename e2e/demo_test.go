package e2e

import (
	"encoding/json/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/internal/testenv"
)

func TestTheDemo(t *testing.T) {
	t.Parallel()
	elsewhere := t.TempDir()
	demo := filepath.Join(elsewhere, "demo")
	build := exec.Command("go", "build", "-o", demo, "./examples/demo")
	build.Dir = testenv.Root()
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	run := func(args ...string) *exec.Cmd {
		command := exec.Command(demo, args...)
		command.Dir, command.Env = elsewhere, append(os.Environ(), "XDG_DATA_HOME="+elsewhere, "XDG_CONFIG_HOME="+elsewhere)
		return command
	}

	t.Run("shows a purchase", func(t *testing.T) {
		output, err := run().CombinedOutput()
		for _, want := range []string{"finds camiseta-m", "Total R$ 140,73", "▄▄▄▄▄", "webhook verified", "order 1001 is paid"} {
			if err != nil || !strings.Contains(string(output), want) {
				t.Fatalf("want %q; got %v:\n%s", want, err, output)
			}
		}
	})

	t.Run("starts backends for another Caddy", func(t *testing.T) {
		process := run("-backends", "a folder")
		check(t, process.Start())
		defer process.Wait()         //nolint:errcheck // it is killed
		defer process.Process.Kill() //nolint:errcheck // it may have died
		s := &site{t: t, dir: filepath.Join(elsewhere, "a folder"), Backends: &backends.Backends{}}
		s.Caddyfile = filepath.Join(s.dir, "Caddyfile")
		eventually(t, "demo.json", func() bool {
			content, err := os.ReadFile(filepath.Join(s.dir, "demo.json"))
			return err == nil && json.Unmarshal(content, &s.URLs) == nil
		})
		defer s.kill()
		s.start()
		check(t, s.reload())

		p := s.newPlatform()
		code := p.complete(p.ready()).pixCode()
		response, err := http.Post(s.URLs.Bank+"/control/pay", "application/json", strings.NewReader(`{"copia_e_cola": "`+code+`"}`))
		check(t, err)
		check(t, response.Body.Close())
		p.awaitWebhook(1)
		status, header, body := fetch(t, s.URLs.Shop+"/control/orders")
		parse(t, status, header, body).expect("*/status", "paid", "*/total", "1999")
		status, header, body = fetch(t, s.URLs.Bank+"/control/charges")
		parse(t, status, header, body).expect("*/status", "CONCLUIDA", "0/amount", "1999", "0/paid", "1999", "0/refunded", "0")
	})
}
