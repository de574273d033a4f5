package signing_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/dunglas/httpsfv"
	"github.com/yaronf/httpsign"
	"pgregory.net/rapid"

	"github.com/caddybcp/caddy-bcp/internal/signing"
	_ "github.com/caddybcp/caddy-bcp/internal/testenv/seeded"
)

func baseOf(message signing.Message, components string) (string, error) {
	base, err := message.Base(must(httpsfv.UnmarshalList([]string{"(" + components + ")"}))[0].(httpsfv.InnerList))
	return string(base), err
}

var sampleRequest = signing.Message{
	Method: "POST", Scheme: "https", Authority: "loja.test:8443",
	Target: must(url.Parse("/a%2Fb/c%20d?cor=azul+claro&a%C3%A7%C3%A3o=%0A~*&vazio=&par=1;2&dois=1&dois=2")),
	Header: http.Header{"Lista": {" a ", "b,  c\t"}, "Vazio": {""}, "Mapa": {"a=1,    b=2;x=1;y=2", "c=(a   b), d"}},
}

func TestEachComponentHasTheValueThatRFC9421GivesIt(t *testing.T) {
	const target = "/a%2Fb/c%20d?cor=azul+claro&a%C3%A7%C3%A3o=%0A~*&vazio=&par=1;2&dois=1&dois=2"
	for component, want := range map[string]string{
		`"@method"`: "POST", `"@scheme"`: "https", `"@authority"`: "loja.test:8443", `"host"`: "loja.test:8443", `"@path"`: "/a%2Fb/c%20d",
		`"@query"`: target[strings.Index(target, "?"):], `"@request-target"`: target, `"@target-uri"`: "https://loja.test:8443" + target,
		`"@query-param";name="cor"`: "azul%20claro", `"@query-param";name="a%C3%A7%C3%A3o"`: "%0A%7E*", `"@query-param";name="vazio"`: "",
		`"@query-param";name="par"`: "1%3B2",
		`"lista"`:                   "a, b,  c", `"lista";bs`: ":YQ==:, :YiwgIGM=:", `"vazio"`: "",
		`"mapa";sf`: "a=1, b=2;x=1;y=2, c=(a b), d", `"mapa";key="b"`: "2;x=1;y=2", `"mapa";key="c"`: "(a b)", `"mapa";key="d"`: "?1",
	} {
		want = fmt.Sprintf("%s: %s\n\"@signature-params\": (%[1]s)", component, want)
		if got, err := baseOf(sampleRequest, component); got != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
	response := signing.Message{Status: 201, Header: http.Header{"Lista": {"z"}}, Request: &sampleRequest}
	const want = "\"@status\": 201\n\"lista\": z\n\"lista\";req: a, b,  c\n\"@method\";req: POST\n"
	if got, err := baseOf(response, `"@status" "lista" "lista";req "@method";req`); !strings.HasPrefix(got, want) {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestAComponentThatHasNoOneValueIsRefused(t *testing.T) {
	for component, cause := range map[string]string{
		`"ausente"`: "not in", `""`: "not in", `lista`: "not in", `:YQ==:`: "not in", `"@status"`: "not in", `"@signature-params"`: "not in", `"@method";req`: "not in",
		`"@query-param"`: "not in", `"@query-param";name="outro"`: "not in", `"mapa";key="z"`: "not in",
		`"@query-param";name="dois"`: "twice", `"Lista"`: "lower case", `"vazio";key="a"`: "not in",
		`"lista";tr`: "parameter", `"lista";bs=?0`: "parameter", `"lista";name="a"`: "parameter", `"mapa";key=1`: "parameter", `"@path";sf`: "parameter",
		`"mapa";bs;sf`: "together", `"mapa";bs;key="a"`: "together", `"host";sf`: "dictionary",
	} {
		if got, err := baseOf(sampleRequest, component); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %q and %v, want %q", component, got, err, cause)
		}
	}
}

func TestABaseHoldsOnlyPrintableASCII(t *testing.T) {
	for _, value := range []string{"café", "caf\xe9", "a\n\"@method\": GET", "a\x7f"} {
		message := signing.Message{Target: &url.URL{RawQuery: "q=" + value}, Header: http.Header{"Nome": {value}}}
		for component, refused := range map[string]bool{`"nome"`: true, `"@query"`: true, `"@target-uri"`: true, `"nome";bs`: false, `"@query-param";name="q"`: false} {
			if got, err := baseOf(message, component); (err != nil) != refused || (refused && !strings.Contains(err.Error(), "ASCII")) {
				t.Errorf("%s of %q: got %q and %v", component, value, got, err)
			}
		}
	}
}

func TestWhatHttpsignSignsVerifiesUntilItIsChanged(t *testing.T) {
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	x := base64.RawURLEncoding.EncodeToString(private.Public().(ed25519.PublicKey))
	key, _ := signing.ParsePublicKey(fmt.Appendf(nil, `{"kty":"OKP","crv":"Ed25519","x":%q}`, x))
	word := rapid.StringMatching(`[a-zA-Z0-9é/&=+%,;"]([a-z0-9 ]{0,6}[a-z])?`)
	rapid.Check(t, func(t *rapid.T) {
		query := url.Values{"q": {word.Draw(t, "q")}, "outra": {word.Draw(t, "outra")}}
		request := must(http.NewRequest(http.MethodPut, "https://loja.test/"+url.PathEscape(word.Draw(t, "path"))+"?"+query.Encode(), nil))
		request.Header["Lista"] = rapid.SliceOfN(word.Filter(func(w string) bool { return !strings.Contains(w, "é") }), 1, 3).Draw(t, "lines")
		request.Header["Binaria"] = rapid.SliceOfN(word, 1, 3).Draw(t, "binary")
		request.Header["Mapa"] = []string{"a=1,  b=(x  y);z", fmt.Sprint("c=", rapid.Int32().Draw(t, "member"))}
		all := []string{"@method", "@scheme", "@authority", "@path", "@query", "@target-uri", "mapa"}
		fields := httpsign.NewFields().AddHeaders(rapid.SliceOfDistinct(rapid.SampledFrom(all), rapid.ID).Draw(t, "components")...).
			AddHeader("lista").AddHeaderExt("binaria", false, true, false, false).AddStructuredField("mapa").AddDictHeader("mapa", "b").AddQueryParam("q")
		signer := must(httpsign.NewEd25519Signer(private, httpsign.NewSignConfig().SetKeyID("k").SetNonce("n").SetTag("t"), *fields))
		input, signature, err := httpsign.SignRequest("s", *signer, request)
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Signature-Input", input)
		request.Header.Set("Signature", signature)
		if err := key.VerifyRequest("s", request); err != nil {
			t.Fatalf("%s: %v", input, err)
		}
		request.Header.Add(rapid.SampledFrom([]string{"Lista", "Binaria", "Mapa"}).Draw(t, "changed"), "d")
		if key.VerifyRequest("s", request) == nil {
			t.Fatalf("%s verifies with a line added", input)
		}
	})
}
