package e2e

import (
	"encoding/json/v2"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv"
	"github.com/caddybcp/caddy-bcp/negotiation"
)

func TestTheConformanceAndSecurityPagesNameTestsThatExist(t *testing.T) {
	exists := map[string]bool{}
	for _, scenario := range scenarios {
		exists["TestScenarios/"+scenario.name] = true
	}
	declaration := regexp.MustCompile(`(?m)^func (Test\w+)\(`)
	check(t, filepath.WalkDir(testenv.Root(), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".git"):
			return fs.SkipDir
		case !strings.HasSuffix(path, "_test.go"):
			return nil
		}
		source, err := os.ReadFile(path)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			exists[string(match[1])] = true
		}
		return err
	}))
	for _, path := range []string{"docs/conformance.md", "SECURITY.md"} {
		page, err := os.ReadFile(filepath.Join(testenv.Root(), path))
		check(t, err)
		named := regexp.MustCompile(`\bTest[A-Z]\w*(/\w+)?`).FindAllString(string(page), -1)
		if len(named) == 0 {
			t.Errorf("%s names no test", path)
		}
		for _, name := range named {
			if !exists[name] {
				t.Errorf("%s: there is no %s", path, name)
			}
		}
	}
}

// declarations is a registry of a profile.
type declarations map[string][]struct {
	Version  string `json:"version"`
	Spec     string `json:"spec"`
	Schema   string `json:"schema"`
	Endpoint string `json:"endpoint"`
}

func TestEveryProfileKeepsTheRulesThatNoSchemaStates(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// A name under .localhost counts as loopback. It is advertised, never resolved.
	s.edit("url "+s.URLs.Gateway, "url https://loja.localhost/")
	withPolicy(s)
	s.start()
	unredirected := &http.Client{Transport: client.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	date, reverseDomain := regexp.MustCompile(`^\d{4}-\d\d-\d\d$`), regexp.MustCompile(`^[a-z]+(\.[a-z_0-9]+){2,}$`)
	for _, e := range append([]edition{{protocol.BCP, protocol.FixtureVersion}}, everyEdition...) {
		response, err := unredirected.Get(s.URLs.Gateway + e.dialect.ProfilePath(e.version))
		check(t, err)
		var profile struct {
			UCP struct {
				Version      string       `json:"version"`
				Services     declarations `json:"services"`
				Capabilities declarations `json:"capabilities"`
				Handlers     declarations `json:"payment_handlers"`
			} `json:"ucp"`
		}
		check(t, json.UnmarshalRead(response.Body, &profile))
		check(t, response.Body.Close())
		if cache := response.Header.Get("Cache-Control"); response.StatusCode != http.StatusOK || cache != "public, max-age=300" || profile.UCP.Version != e.version {
			t.Errorf("%v: HTTP %d, %q, version %s", e, response.StatusCode, cache, profile.UCP.Version)
		}
		for kind, registry := range map[string]declarations{"service": profile.UCP.Services, "capability": profile.UCP.Capabilities, "handler": profile.UCP.Handlers} {
			if len(registry) == 0 {
				t.Errorf("%v declares no %s", e, kind)
			}
			for name, entries := range registry {
				for _, entry := range entries {
					isCard := strings.HasSuffix(entry.Endpoint, "/agent-card.json")
					for rule, holds := range map[string]bool{
						"a reverse-domain name":           reverseDomain.MatchString(name),
						"a dated version":                 date.MatchString(entry.Version),
						"a schema on its name's domain":   isCard || negotiation.IsBound(name, entry.Schema),
						"an HTTPS spec":                   strings.HasPrefix(entry.Spec, "https://"),
						"an endpoint on the HTTPS origin": kind != "service" || strings.Contains(entry.Schema, "/embedded.") || strings.HasPrefix(entry.Endpoint, "https://loja.localhost/"),
						"an endpoint with no final slash": !strings.HasSuffix(entry.Endpoint, "/"),
					} {
						if !holds {
							t.Errorf("%v: the %s %s lacks %s: %+v", e, kind, name, rule, entry)
						}
					}
				}
			}
		}
	}
}

func TestAttributionChangesNoAnswer(t *testing.T) {
	p := startSite(t).newPlatform()
	id := p.ready()
	charged := p.update(id, withPix)
	for _, attribution := range []object{{"gclid": "x1"}, {"gclid": strings.Repeat("x", 5000), "visits": 7}} {
		answer := p.update(id, with(withPix, object{"attribution": attribution}))
		// Attribution itself may be repeated.
		delete(answer.document.(object), "attribution")
		if walk(answer.document, nil) != walk(charged.document, nil) {
			t.Errorf("with attribution the checkout is\n%s\nand without it\n%s", answer.body, charged.body)
		}
	}
}
