package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

// bcp runs `caddy bcp` in the site's folder, and wants an exit code and some text.
func (s *site) bcp(line string, status int, parts ...string) string {
	s.t.Helper()
	command := s.command(append([]string{"bcp"}, strings.Fields(line)...)...)
	command.Dir = s.dir
	command.Env = append(command.Env, "PASS=let-me-through")
	output, _ := command.CombinedOutput()
	if got := command.ProcessState.ExitCode(); got != status {
		s.t.Errorf("bcp %s exits with %d, want %d:\n%s", line, got, status, output)
	}
	for _, part := range parts {
		if !strings.Contains(string(output), part) {
			s.t.Errorf("bcp %s does not say %q:\n%s", line, part, output)
		}
	}
	return string(output)
}

func TestTheCommandsExitCodes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.bcp("adapter", 0, "init", "try", "test", "schema")
	s.bcp("adapter tset", 2, `unknown command "tset"`)
	s.bcp("adapter test", 2, "see caddy bcp adapter test --help")
	s.bcp("adapter test "+filepath.Join(testenv.Root(), "examples", "demo", "shop.yaml"), 0, " passed, 0 failed")
	s.bcp("adapter test shop.yaml", 2, "shop.test.yaml")
	s.bcp("adapter init", 2, "shop.yaml exists")
	s.bcp("adapter schema examples", 0, `"$schema"`)
	s.bcp("adapter try quote --nonsense", 2, "unknown flag")
	s.bcp("adapter try quote ebook --url "+s.URLs.Shop, 2, "go with --mapping")
	s.bcp("adapter try quote ebook --mapping shop.yaml --url "+s.URLs.Shop+" --set token=wrong --set webhook_secret=unused", 1, "← 401", "kind: misconfigured")
	s.bcp("adapter try place ebook --state order.json", 2, "--write")
	s.fault("place", "drop_reply", 1)
	s.bcp("adapter try place ebook --state order.json --write", 3, "kind: unknown")
	s.bcp("adapter try find --state order.json", 0, "found: true")
}

func TestTryReadsTheMerchantsCaddyfile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	address := strings.TrimPrefix(s.URLs.Shop, "http://")
	// Nothing listens on port 1, so only the origin can lead to the shop.
	s.edit(s.URLs.Shop+" {", "http://127.0.0.1:1 {", "client_id ", "client_id {env.NOT_SET_HERE}")
	s.edit(setting("origin {", "address "+address, "host loja.example", "header X-Pass {env.PASS}", "}")...)
	output := s.bcp("adapter try quote ebook=2", 0, "Host: loja.example", "X-Pass: «secret»", "X-Token: «token»", "total: 39.98")
	if databases, _ := filepath.Glob(filepath.Join(s.dir, "bcp.db*")); databases != nil || strings.Contains(output, "let-me-through") {
		t.Errorf("try made %v, and printed:\n%s", databases, output)
	}

	s.edit("\nhttp://:", "\nhttp://outra.localhost:1 {\nroute {\nbcp {\nurl https://outra.example\nseller Outra 19131243000197\nshop vendure http://127.0.0.1:1\n}\n}\n}\nhttp://:")
	s.bcp("adapter try quote ebook", 2, "--shop: 127.0.0.1", "outra.example")
	s.bcp("adapter try quote ebook --shop outra.example", 2, "lacks the setting")
}

func TestTryWorksOnWooCommerce(t *testing.T) {
	t.Parallel()
	store := wootest.NewFake(t, wootest.Options{Version: wootest.Version10}).Merchant(t).Seed()
	s := &site{t: t, dir: t.TempDir()}
	caddyfile := fmt.Sprintf("%s {\nbcp {\nseller Loja 19131243000197\nshop woocommerce %s {\nkey %s\nsecret %s\n}\n}\n}\n", store.Home, store.URL, store.Key, store.Secret)
	check(t, os.WriteFile(filepath.Join(s.dir, "Caddyfile"), []byte(caddyfile), 0o600))
	stock := store.Stock(store.Coffee)
	output := s.bcp("adapter try search café --full", 0, "# search") +
		s.bcp("adapter try hand_over --full "+store.Coffee, 0, "# hand_over") +
		s.bcp("adapter try quote --full --state order.json "+store.Coffee+"=2", 0, `"Cart-Token": "«secret»"`)
	option := regexp.MustCompile(`shipping_options:\s+- id: (\S+)`).FindStringSubmatch(output)
	if option == nil {
		t.Fatalf("no shipping option in:\n%s", output)
	}
	output += s.bcp("adapter try place --full --state order.json --write --shipping "+option[1], 0, "status: held", "«key»") +
		s.bcp("adapter try order --full --state order.json", 0, "status: held") +
		s.bcp("adapter try mark_paid --full --state order.json --write", 0)
	if left := store.Stock(store.Coffee); left != stock-2 {
		t.Errorf("the stock went from %d to %d", stock, left)
	}
	// Reading an order makes a gateway register its webhooks, which is a change.
	for _, unwanted := range []string{store.Key, store.Secret, "eyJ", "webhooks"} {
		if at := strings.Index(output, unwanted); at >= 0 {
			t.Errorf("the output has %s: %s", unwanted, output[max(0, at-200):at])
		}
	}
}
