package mask_test

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"html"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/mask"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/message"
)

var encodings = map[string]func(string) string{
	"as it is": func(s string) string { return s },
	"query":    url.QueryEscape,
	"path":     url.PathEscape,
	"twice":    func(s string) string { return url.QueryEscape(url.PathEscape(s)) },
	"HTML":     html.EscapeString,
	"Go":       strconv.QuoteToASCII,
	"capitals": strings.ToUpper,
	"Latin-1":  func(s string) string { return strings.ReplaceAll(s, "é", "\xe9") },
	"XML": func(s string) string {
		var escaped strings.Builder
		_ = xml.EscapeText(&escaped, []byte(s))
		return escaped.String()
	},
	"JSON in JSON": func(s string) string {
		once, _ := json.Marshal(s)
		twice, _ := json.Marshal(string(once))
		return string(twice)
	},
	"a form of base64": func(s string) string { return url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(s))) },
}

func TestASecretIsHiddenWhateverItHoldsAndHoweverItIsWritten(t *testing.T) {
	for _, between := range " \t!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~é€" {
		secret := "abc" + string(between) + "def" + strings.Repeat(string(between), 2) + "ghi"
		var m mask.Mask
		m.Add("key", secret)
		for name, encode := range encodings {
			if got := m.Hide("before " + encode(secret) + " after"); strings.NewReplacer(`"`, "", `\`, "").Replace(got) != "before «key» after" {
				t.Errorf("%q, %s: %s", secret, name, got)
			}
		}
	}
}

func TestALongSecretIsHiddenWhole(t *testing.T) {
	var m mask.Mask
	secret := strings.Repeat("a-b_c", 10_000)
	m.Add("key", secret)
	if got := m.Hide(`"` + secret + `"`); got != `"«key»"` {
		t.Errorf("%.100s", got)
	}
}

func TestCredentialsAreKnownByTheirNames(t *testing.T) {
	for body, want := range map[string]string{
		`{"cart_token": "abc", "sku": "abc"}`:                  `{"cart_token": "«secret»", "sku": "abc"}`,
		`{"order_key": "wc_order_1", "url": "/?k=wc_order_1"}`: `{"order_key": "«secret»", "url": "/?k=«secret»"}`,
		`<a><s:sessionId t="x">17</s:sessionId><n>17</n></a>`:  `<a><s:sessionId t="x">«secret»</s:sessionId><n>17</n></a>`,
		`<a senha="17" n="17"/>`:                               `<a senha="«secret»" n="17"/>`,
		`{"x": "eyJhbGciOiJub25lIn0.e30.c2ln", "key": "cpf"}`:  `{"x": "«secret»", "key": "cpf"}`,
	} {
		var m mask.Mask
		m.Learn(message.Message{Header: http.Header{}, Body: []byte(body)}, "")
		if got := m.Hide(body); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

// A secret is hidden between any texts: as it is, in a URL, in JSON and in XML.
func FuzzHide(f *testing.F) {
	f.Add("a+b/ç &\"", "Bearer ", "\n")
	f.Add(`\.(*`, "zq7x", "k")
	f.Fuzz(func(t *testing.T, middle, before, after string) {
		const marker = "zq7xk"
		secret := marker + strings.ToValidUTF8(middle[:min(len(middle), 200)], "") + marker
		var m mask.Mask
		m.Add("key", secret)
		quoted, _ := json.Marshal(secret)
		for _, written := range []string{secret, url.QueryEscape(secret), string(quoted), html.EscapeString(secret)} {
			if left := m.Hide(before + " " + written + " " + after); strings.Count(left, marker) > strings.Count(before+" "+after, marker) {
				t.Fatalf("%q is left in %q", written, left)
			}
		}
	})
}
