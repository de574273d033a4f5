package negotiation

import (
	"crypto/ed25519"
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

func publicKey(id string) object {
	public := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public().(ed25519.PublicKey)
	return object{"kid": id, "kty": "OKP", "crv": "Ed25519", "x": base64.RawURLEncoding.EncodeToString(public)}
}

var malformed = []struct {
	spoil func(profile object)
	fault string
}{
	{func(p object) { delete(p, "ucp") }, "'ucp'"},
	{func(p object) { delete(p["ucp"].(object), "services") }, "'services'"},
	{func(p object) { delete(p["ucp"].(object), "payment_handlers") }, "'payment_handlers'"},
	{func(p object) { p["ucp"].(object)["version"] = "draft" }, "$.ucp.version"},
	{func(p object) { p["ucp"].(object)["capabilities"] = []string{} }, "$.ucp.capabilities"},
	{func(p object) { delete(declare(p, "capabilities", protocol.Order, current), "schema") }, "['" + protocol.Order + "'][0]: missing property 'schema'"},
	{func(p object) { delete(declare(p, "payment_handlers", protocol.PixHandler, current), "id") }, "'id'"},
	{func(p object) { declare(p, "services", protocol.Shopping, current) }, "'transport'"},
	{func(p object) { p["keys"] = publicKey("a") }, "$.keys"},
}

func TestAMalformedProfileIsToldItsFault(t *testing.T) {
	for _, c := range malformed {
		profile := document(current)
		c.spoil(profile)
		if _, err := ParseProfile(encode(profile)); err == nil || !strings.Contains(err.Error(), c.fault) {
			t.Errorf("got %v, want a fault at %s", err, c.fault)
		}
	}
	for _, body := range []string{"", "<html>", `{"keys":[],"keys":[]}`, "{} {}"} {
		if _, err := ParseProfile([]byte(body)); err == nil || !strings.Contains(err.Error(), "not valid JSON") {
			t.Errorf("%q: got %v", body, err)
		}
	}
}

func TestTheOfficialSchemaRefusesThoseProfilesToo(t *testing.T) {
	oracle.Require(t)
	if err := oracle.PlatformProfile(encode(document(current))); err != nil {
		t.Fatalf("before it is spoilt: %v", err)
	}
	for _, c := range malformed {
		profile := document(current)
		c.spoil(profile)
		if oracle.PlatformProfile(encode(profile)) == nil {
			t.Errorf("only we refuse the profile with a fault at %s", c.fault)
		}
	}
}

func TestWhatIsNotUnderstoodDoesNotSpoilAProfile(t *testing.T) {
	profile := document(current)
	profile["about"] = object{"name": "Agente"}
	profile["keys"] = []object{{"kid": "future", "kty": "AKP"}, {"kid": 7}, {}, publicKey("a")}
	declare(profile, "capabilities", protocol.Checkout, current)
	declare(profile, "capabilities", "test.agent.alerts", current)["config"] = object{"webhook_url": []string{"one", "two"}}
	if got := active(agree(t, fullShop, profile)); got != "checkout" {
		t.Errorf("got %q, want checkout", got)
	}
	if key, found := parsed(t, profile).Key("a"); !found || key.Unusable != nil {
		t.Errorf("the good key: found %t, %v", found, key.Unusable)
	}
}

func TestSigningKeysCountsOnlyWhereKeysIsAbsent(t *testing.T) {
	for _, c := range []struct {
		keys  []object
		found bool
	}{{nil, true}, {[]object{}, false}, {[]object{publicKey("new")}, false}} {
		profile := document(current)
		profile["signing_keys"] = []object{publicKey("old")}
		if c.keys != nil {
			profile["keys"] = c.keys
		}
		if _, found := parsed(t, profile).Key("old"); found != c.found {
			t.Errorf("with keys %#v: found is %t", c.keys, found)
		}
	}
}

func TestOfKeysThatShareAKidTheUsableOneIsFound(t *testing.T) {
	keys := []object{{"kid": "a", "kty": "RSA"}, {"kid": "a", "kty": "EC", "use": "enc"}, publicKey("a")}
	for range 2 {
		profile := document(current)
		profile["keys"] = keys
		if key, _ := parsed(t, profile).Key("a"); key.Algorithm != "ed25519" {
			t.Errorf("from %v: got %+v", keys, key)
		}
		slices.Reverse(keys)
	}
}
