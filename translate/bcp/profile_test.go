package bcp

import (
	"encoding/json/jsontext"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

const publicKey = `{"kid": "k1", "kty": "EC", "crv": "P-256", "x": "AA", "y": "AA"}`

func showProfile(t *testing.T, features protocol.Features, version string) document {
	t.Helper()
	offers := protocol.NewOffers(features, []string{"2026-06-01"})
	body, err := RenderProfile(offers, version, Listing{[]protocol.Transport{protocol.REST}, []jsontext.Value{jsontext.Value(publicKey)}}, Business{Origin: "https://loja.example"})
	return judged(t, oracle.BusinessProfile, body, err)
}

func TestTheCurrentProfile(t *testing.T) {
	d := showProfile(t, everything, protocol.CurrentVersion)
	equal(t, protocol.BCP.ProfilePath("2026-07-28"), "/.well-known/bcp")
	d.has("ucp/version", `"2026-07-28"`)
	d.has("ucp/supported_versions", `{
		"2026-04-08": "https://loja.example/.well-known/bcp/2026-04-08", "2026-06-01": "https://loja.example/.well-known/bcp/2026-06-01"}`)
	d.has("ucp/services/br.dev.bcp.shopping/*/transport", `["rest"]`)
	d.has("ucp/services/br.dev.bcp.shopping/0/endpoint", `"https://loja.example/bcp/v1"`)
	d.has("keys", "["+publicKey+"]")
	d.has("signing_keys", "["+publicKey+"]")

	const capability = "ucp/capabilities/br.dev.bcp.shopping."
	d.has(capability+"checkout/0/extends", absent)
	d.has(capability+"fulfillment/0/extends", `"br.dev.bcp.shopping.checkout"`)
	d.has(capability+"fulfillment/0/config", absent)
	d.has(capability+"catalog.search/0", `{"version": "2026-07-28",
		"spec": "https://bcp.dev.br/draft/specification/catalog/search", "schema": "https://bcp.dev.br/draft/schemas/shopping/catalog_search.json"}`)
	d.has(capability+"fiscal_identity/*/version", `["2026-07-28", "2026-07-03", "2026-06-01", "2026-04-08"]`)
	d.has(capability+"fiscal_identity/1", `{"version": "2026-07-03", "extends": ["br.dev.bcp.shopping.checkout", "br.dev.bcp.shopping.order"],
		"spec": "https://bcp.dev.br/draft/specification/fiscal-identity", "schema": "https://bcp.dev.br/draft/schemas/shopping/fiscal_identity.json"}`)
	d.has("ucp/payment_handlers", `{"br.dev.bcp.pix": [{"id": "pix", "version": "2026-07-28",
		"spec": "https://bcp.dev.br/draft/specification/pix-payment-handler", "schema": "https://bcp.dev.br/draft/schemas/handlers/pix/pix.json",
		"available_instruments": [{"type": "pix"}], "config": {"environment": "production"}}]}`)
}

func TestAnOlderProfileIsALeaf(t *testing.T) {
	d := showProfile(t, everything, protocol.FixtureVersion)
	d.has("ucp/version", `"2026-04-08"`)
	d.has("ucp/supported_versions", absent)
	d.has("ucp/capabilities/br.dev.bcp.shopping.checkout/*/version", `["2026-04-08"]`)
	d.has("ucp/payment_handlers/br.dev.bcp.pix/*/version", `["2026-07-08"]`)
}

func TestAProfileDeclaresOnlyWhatWorks(t *testing.T) {
	d := showProfile(t, protocol.Features{}, protocol.CurrentVersion)
	d.has("ucp/payment_handlers", `{}`)
	for _, name := range []string{protocol.Order, protocol.Fulfillment, protocol.Discount, protocol.CatalogSearch, protocol.CatalogLookup} {
		d.has("ucp/capabilities/"+name, absent)
	}
	sandbox := showProfile(t, protocol.Features{Pix: true, Sandbox: true}, protocol.CurrentVersion)
	sandbox.has("ucp/payment_handlers/br.dev.bcp.pix/0/config", `{"environment": "sandbox"}`)
}

// A profile's ETag and a webhook's digest depend on this.
func TestTheSameValueGivesTheSameBytes(t *testing.T) {
	first := showProfile(t, everything, protocol.CurrentVersion).body
	for range 10 {
		equal(t, string(showProfile(t, everything, protocol.CurrentVersion).body), string(first))
	}
}

// A webhook names the well-known profile, in which UCP 2026-04-08 reads signing_keys alone.
func TestUCPsWellKnownProfileHasTheKeysWhereEachVersionLooks(t *testing.T) {
	listing := Listing{[]protocol.Transport{protocol.REST}, []jsontext.Value{jsontext.Value(publicKey)}}
	body, err := RenderProfile(protocol.NewUCPOffers(everything), protocol.UCP.Current(), listing, Business{Origin: "https://loja.example"})
	d := judged(t, oracle.BusinessProfile, body, err)
	d.has("keys", "["+publicKey+"]")
	d.has("signing_keys", "["+publicKey+"]")
}
