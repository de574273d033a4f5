package sdjwt

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"
)

func encode(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

func digestOf(disclosure string) string {
	sum := sha256.Sum256([]byte(encode(disclosure)))
	return `"` + encode(string(sum[:])) + `"`
}

// unsigned is enough for Parse, which checks no signature.
func unsigned(payload string, disclosures ...string) string {
	token := encode(`{"alg":"ES256"}`) + "." + encode(payload) + ".~"
	for _, disclosure := range disclosures {
		token += encode(disclosure) + "~"
	}
	return token
}

const name, entry = `["s1", "name", "Ana"]`, `["s2", "pix"]`

var (
	address   = `["s3", "address", {"_sd": [` + digestOf(name) + `]}]`
	withName  = `{"_sd": [` + digestOf(name) + `]}`
	withEntry = `{"list": [1, {"...": ` + digestOf(entry) + `}]}`
)

func TestDisclosuresTakeTheirPlaces(t *testing.T) {
	nested := `{"_sd_alg": "sha-256", "_sd": [` + digestOf("decoy") + `, ` + digestOf(address) + `]}`
	for token, want := range map[string]string{
		unsigned(withName, name):        `{"name":"Ana"}`,
		unsigned(withName):              `{}`,
		unsigned(withEntry, entry):      `{"list":[1,"pix"]}`,
		unsigned(withEntry):             `{"list":[1,null]}`,
		unsigned(nested, name, address): `{"address":{"name":"Ana"}}`,
		unsigned(nested, address):       `{"address":{}}`,
	} {
		parsed, err := Parse(token)
		if err != nil {
			t.Fatalf("%s: %v", want, err)
		}
		if got, _ := json.Marshal(parsed.links[0].Claims); string(got) != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}

func TestAMalformedTokenIsToldItsFault(t *testing.T) {
	naming := func(name string) string {
		disclosure := fmt.Sprintf(`["s", %s, 1]`, name)
		return unsigned(`{"iss": "a", "_sd": [`+digestOf(disclosure)+`]}`, disclosure)
	}
	for _, c := range []struct{ token, fault string }{
		{"", "three parts"},
		{unsigned(`[]`), "not a JSON object"},
		{unsigned(`{"exp": 1, "exp": 2}`), "not a JSON object"},
		{encode(`{"alg": "ES256", "crit": ["b64"]}`) + ".e30.~", "crit"},
		{unsigned(`{"_sd_alg": "md5"}`), "_sd_alg"},
		{unsigned(`{"_sd_alg": {}}`), "_sd_alg"},
		{unsigned(`{"_sd": "x"}`), "not a list"},
		{unsigned(`{"_sd": [1]}`), "digest is malformed"},
		{unsigned(withName, `["s"]`), "disclosure is malformed"},
		{unsigned(withName, name, name), "sent twice"},
		{unsigned(withName, name, entry), "not one that was signed"},
		{unsigned(`{"_sd": [`+digestOf(address)+`]}`, name), "not one that was signed"},
		{unsigned(`{"a": ` + withName + `, "b": ` + withName + `}`), "there twice"},
		{unsigned(`{"_sd": [`+digestOf(entry)+`]}`, entry), "does not fit"},
		{unsigned(`{"list": [{"...": `+digestOf(name)+`}]}`, name), "does not fit"},
		{naming(`"iss"`), "reserved or taken"},
		{naming(`"_sd"`), "reserved or taken"},
		{naming(`"..."`), "reserved or taken"},
		{naming(`7`), "reserved or taken"},
		{unsigned(`{"delegate_payload": [{"...": ` + digestOf(entry) + `}]}`), "discloses no object"},
		{unsigned(`{"a": ` + strings.Repeat("[", 100) + strings.Repeat("]", 100) + `}`), "nested"},
		{strings.Repeat(unsigned(`{}`), mostLinks+1), "links"},
		{unsigned(`{}`) + strings.Repeat("~", mostDisclosures), "disclosures"},
	} {
		if _, err := Parse(c.token); err == nil || !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%.80s: got %v; want %q", c.token, err, c.fault)
		}
	}
}

func TestALinksIDIgnoresWhatItsHolderCanVary(t *testing.T) {
	whole, _ := Parse(unsigned(withName, name))
	varied, err := Parse(strings.Replace(unsigned(withName), ".~", ".AAAA~", 1))
	if err != nil || whole.links[0].ID() != varied.links[0].ID() || whole.Reference() == varied.Reference() {
		t.Errorf("another signature and fewer disclosures must change the reference alone: %v", err)
	}
}
