package e2e

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/testenv/postgres"
	"github.com/caddybcp/caddy-bcp/internal/testenv/release"
)

// releaseNotes is what a release's gateway had answered. Its JSON is kept with each fixture.
type releaseNotes struct {
	// These origins had ports that are now anybody's.
	Gateway  string `json:"gateway"`
	Platform string `json:"platform"`
	Tenant   string `json:"tenant"`

	Version    string         `json:"version"`
	SigningKey jsontext.Value `json:"signing_key"`
	Order      jsontext.Value `json:"order"`
	Write      struct {
		Path  string `json:"path"`
		Key   string `json:"key"`
		Body  string `json:"body"`
		Reply string `json:"reply"`
	} `json:"write"`

	EncryptionKey    string         `json:"encryption_key"`
	TenantSecret     string         `json:"tenant_secret"`
	TenantSigningKey jsontext.Value `json:"tenant_signing_key"`
	TenantSale       string         `json:"tenant_sale"`
}

// The tenants inherit all that has a port, since what is sealed cannot be edited.
const releaseTenants = `
http://:%d {
	bind 127.0.0.1
	bcp_tenants {
		encryption_keys %s
		allow %s
		files %[4]q
		defaults {
			development
			shop mapping %[4]q %s {
				token %s
				webhook_secret unused-in-this-test
			}
			card shop {
				handler com.example.card_token {
					id mock_payment_handler
					version 2026-07-28
					schema https://example.com/schemas/card_token.json
				}
			}
			acp {
				platform chat {
					keys {env.ACP_KEY}
				}
			}
		}
	}
}
`

// hostBeside gives the demo's site tenants on another port, and returns where the first is.
func (s *site) hostBeside(encryptionKey string) *site {
	port, words := somePort(s.t), strings.Fields(s.caddyfile())
	token := words[slices.Index(words, "token")+1]
	s.edit("\nhttp://:", fmt.Sprintf(releaseTenants, port, encryptionKey, authorityOf(s.URLs.Shop), filepath.Join(s.dir, "shop.yaml"), s.URLs.Shop, token)+"\nhttp://:")
	tenant := &site{t: s.t, Backends: new(backends.Backends)}
	tenant.URLs.Gateway = fmt.Sprintf("http://%s:%d", secondHost, port)
	return tenant
}

// useEngine returns the file or the URL of the site's database, and the server if there is one.
func (s *site) useEngine(engine release.Engine) (string, *postgres.Server) {
	file := filepath.Join(s.dir, "bcp.db")
	if engine == release.SQLite {
		return file, nil
	}
	server := postgres.For(s.t, postgres.Hasty...)
	url := server.NewDatabase(s.t)
	s.edit(file, url)
	return url, server
}

func (s *site) signingKey() jsontext.Value {
	var profile struct {
		Keys []jsontext.Value `json:"keys"`
	}
	check(s.t, json.Unmarshal(fetchProfile(s.t, s.URLs.Gateway+protocol.ProfilePath).body, &profile))
	return profile.Keys[0]
}

func TestTheGatewayGoesOnFromEveryReleasesDatabase(t *testing.T) {
	t.Parallel()
	for _, engine := range []release.Engine{release.SQLite, release.Postgres} {
		for _, fixture := range release.All(t, engine) {
			t.Run(fixture.Release+"/"+string(engine), func(t *testing.T) {
				t.Parallel()
				goOnFrom(t, fixture)
			})
		}
	}
}

func goOnFrom(t *testing.T, fixture release.Fixture) {
	var then releaseNotes
	check(t, json.Unmarshal([]byte(fixture.Notes(t)), &then))
	s := newSite(t)
	database, _ := s.useEngine(fixture.Engine)
	tenant, p := s.hostBeside(then.EncryptionKey), s.newPlatformOf(protocol.BCP, then.Version)
	moved := []string{then.Gateway, s.URLs.Gateway, then.Platform, p.origin(), then.Tenant, tenant.URLs.Gateway}
	check(t, json.Unmarshal([]byte(strings.NewReplacer(moved...).Replace(fixture.Notes(t))), &then))
	fixture.Restore(t, database, moved...)

	migrated, err := store.Connect(t.Context(), database, time.Now, slog.New(slog.DiscardHandler))
	check(t, err)
	check(t, migrated.Close())
	// Replies are kept for two days. The jobs would call the old ports; the store's test runs them.
	db := fixture.Engine.Open(t, database)
	_, err = db.Exec(fmt.Sprint(`DELETE FROM river_job; UPDATE claims SET written_at = `, time.Now().UnixMilli()))
	check(t, errors.Join(err, db.Close()))
	s.start()

	expectKept := func(what string, earlier, later []byte) {
		t.Helper()
		if lost := release.Lost(t, string(earlier), string(later)); lost != nil {
			t.Errorf("%s differs at %v:\n%s", what, lost, later)
		}
	}
	order := p.get("/orders/" + parse(t, 0, nil, then.Order).text("id"))
	expectKept("the order", then.Order, order.body)
	expectKept("the signing key", then.SigningKey, s.signingKey())
	if signed := order.header.Get("Signature-Input"); !strings.Contains(signed, parse(t, 0, nil, then.SigningKey).text("kid")) {
		t.Errorf("the order is signed by another key: %s", signed)
	}
	if again := p.send(p.signed(http.MethodPost, then.Write.Path, then.Write.Body, then.Write.Key)); string(again.body) != then.Write.Reply {
		t.Errorf("a key that had got\n%s\ngets\n%s", then.Write.Reply, again.body)
	}

	expectKept("the tenant's signing key", then.TenantSigningKey, tenant.signingKey())
	chat := &acpPlatform{site: tenant, t: t, key: then.TenantSecret}
	chat.get(then.TenantSale).expect("status", "completed")
	chat.call(http.MethodGet, "/checkout_sessions/"+then.TenantSale, nil, "Authorization", "Bearer "+newKey()).expectHTTP(http.StatusUnauthorized)
	s.operate("tenants list --check", 0, "aurora", "suspended")

	s.pay(p.complete(p.ready()))
	s.awaitOrders("paid 1999")
}
