package workbench_test

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench"
)

// Every secret here has "zq" in it, and nothing else does.
const (
	password = `zq1 &<é>"zq2/+%\zq3`
	issued   = "zq4-given-at-login"
)

const shopWithAuth = `
mapping: 1
shipping: false
settings: {pw: {secret: true}}
auth: %s
quote:
  steps: [{name: a, post: /price, json: {deep: [$(settings.pw)], b64: '$(to_base64("ab:" + settings.pw))'}}, {name: b, post: /price, form: {f: $(settings.pw)}}]
  result:
    items: [{id: x, title: $(steps.a.body.said), quantity: 1, unit_price: $(reais(0)), subtotal: $(reais(0))}]
    total: $(reais(0))
`

// indiscreet is a shop that logs anyone in, and repeats whatever it is sent.
func indiscreet(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch r.URL.Path {
	case "/token":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "refresh_token": "zq5"}`, issued)
	case "/login":
		w.Header().Set("X-Cracha", "zq6-in-a-header")
		http.SetCookie(w, &http.Cookie{Name: "c", Value: "zq7"})
		fmt.Fprintf(w, `{"cracha": %q, "curto": "zq8", "msg": "Bem-vindo ao sistema"}`, issued)
	default:
		var escaped bytes.Buffer
		_ = xml.EscapeText(&escaped, []byte(password))
		w.Header().Set("X-Echo", url.QueryEscape(url.QueryEscape(password)))
		fmt.Fprintf(w, `{"said": %+q, "latin1": %q, "url": %q}`, fmt.Sprintln(r.URL, r.Header, string(body), &escaped, password),
			url.QueryEscape(strings.ReplaceAll(password, "é", "\xe9")), base64.RawURLEncoding.EncodeToString([]byte("x"+password)))
	}
}

func tryOn(t *testing.T, shop http.HandlerFunc, auth string, trial workbench.Trial) string {
	return tryMapping(t, shop, write(t, t.TempDir(), "shop.yaml", fmt.Sprintf(shopWithAuth, auth)), trial)
}

func tryMapping(t *testing.T, shop http.HandlerFunc, file string, trial workbench.Trial) string {
	server := httptest.NewServer(shop)
	defer server.Close()
	cfg := mapping.Config{File: file, URL: server.URL, Settings: map[string]string{"pw": password}}
	h := host.System()
	h.Origin = host.Origin{Host: "loja.example", Header: http.Header{"X-Passe": {"zq9"}}}
	trial.Operation, trial.Arguments = "quote", []string{"x"}
	var out strings.Builder
	_ = workbench.Try(t.Context(), &out, must(workbench.MappingTarget(cfg, h))(t), trial) // The output tells.
	return out.String()
}

func expectNoSecret(t *testing.T, out string) {
	t.Helper()
	omits(t, out, "zq")
	for _, run := range regexp.MustCompile(`[\w+/-]{8,}`).FindAllString(out, -1) {
		for skip := range 4 {
			if decoded, _ := base64.RawStdEncoding.DecodeString(run[skip:]); bytes.Contains(decoded, []byte("zq")) {
				t.Errorf("%s is base64 of %q", run, decoded)
			}
		}
	}
}

func TestTryMasksSecretsAndWhatComesOfThem(t *testing.T) {
	const login = `{login: {steps: [{name: in, post: /login, form: {s: $(settings.pw)}}], token: $(steps.in.body.%s)}, query: {t: $(token)}}`
	for _, auth := range []string{
		`{bearer: $(settings.pw)}`,
		`{query: {k: $(settings.pw)}, headers: {X-K: $(settings.pw)}}`,
		`{basic: {username: gateway, password: $(settings.pw)}}`,
		`{oauth2: {token_url: /token, client_id: gateway, client_secret: $(settings.pw)}}`,
		`{oauth1: {consumer_key: zq-consumer, consumer_secret: $(settings.pw), token: zq-token, token_secret: $(settings.pw)}}`,
		fmt.Sprintf(login, "curto"),
	} {
		out := tryOn(t, indiscreet, auth, workbench.Trial{Full: true})
		mentions(t, out, "«pw»", "Host: loja.example", "# quote\nresult:")
		expectNoSecret(t, out)
	}
	out := tryOn(t, indiscreet, fmt.Sprintf(login, "misspelt"), workbench.Trial{})
	mentions(t, out, `"cracha": "«secret»"`, " ao sistema", "failure:")
	omits(t, out, issued, "zq6", "zq7")
	mentions(t, tryOn(t, indiscreet, fmt.Sprintf(login, "cracha"), workbench.Trial{ShowSecrets: true}), "?t="+issued)
}

func TestTryMasksSecretsInLatin1XML(t *testing.T) {
	out := tryMapping(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/xml")
		fmt.Fprint(w, `<?xml version="1.0" encoding="ISO-8859-1"?>`)
		if r.URL.Path == "/login" {
			fmt.Fprint(w, "<cracha>zq&amp;\xe7</cracha>")
			return
		}
		sent, _ := io.ReadAll(r.Body)
		_, envelope, _ := strings.Cut(string(sent), "?>")
		fmt.Fprint(w, strings.Replace(envelope, "<senha2>", "<nome>Ma\xe7\xe3</nome><total>1</total><senha2>", 1))
	}, "testdata/soap.yaml", workbench.Trial{})
	mentions(t, out, "senha=«pw»", "<senha2>«pw»</senha2>", "<cracha>«token»</cracha>", "<nome>Maçã</nome>", "charset=ISO-8859-1", "title: Maçã")
	expectNoSecret(t, out)
}

func TestTryCutsALongBodyOnlyAfterMasking(t *testing.T) {
	for padding := 3985; padding < 4000; padding += 3 {
		out := tryOn(t, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, strings.Repeat("-", padding), password, strings.Repeat("-", 100))
		}, `{bearer: $(settings.pw)}`, workbench.Trial{})
		mentions(t, out, "bytes more, which --full shows")
		expectNoSecret(t, out)
	}
}

func TestTheShopsTextStaysText(t *testing.T) {
	for _, body := range []string{"\x1b]0;title\a\x9b2J\r\u202e\u0085", `{"said": "\u001b[2J\u009b\u202e\r"}`} {
		out := tryOn(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Odd", "\u009b2J")
			fmt.Fprint(w, body)
		}, `{bearer: $(settings.pw)}`, workbench.Trial{})
		mentions(t, out, `\u202e`, `X-Odd: \u009b2J`)
		omits(t, out, "\x1b", "\a", "\x9b", "\r", "\u202e", "\u0085")
	}
}

func TestTheSecretsOfAnAdapterInGoAreGuessed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "zq-a zq-b zq-c plain") }))
	defer server.Close()
	h := host.System()
	h.LookupEnv = func(string) (string, bool) { return "zq-c", true }
	create := func(h host.Host) (adapters.Shop, error) {
		return mapping.New(mapping.Config{File: demoFile, URL: server.URL, Settings: map[string]string{"token": "zq-a", "webhook_secret": "x"}}, h)
	}
	target := must(workbench.AdapterTarget(create, []byte(`{"key": "zq-a", "hook": {"secret": "zq-b"}, "user": "{env.U}", "mode": "plain"}`), h))(t)
	var out strings.Builder
	_ = workbench.Try(t.Context(), &out, target, workbench.Trial{Operation: "quote", Arguments: []string{"x"}}) // The reply is no quote.
	mentions(t, out.String(), "«key» «secret» «user» plain")
	expectNoSecret(t, out.String())
}
