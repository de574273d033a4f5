package steps

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/dghubble/oauth1"

	"github.com/caddybcp/caddy-bcp/host"
)

func signerAt(request *http.Request, origin host.Origin) *requestSigner {
	h := host.System()
	h.Origin = origin
	return &requestSigner{api: &API{base: request.URL, host: h}}
}

func TestSignatureBaseHasEveryValueInOrder(t *testing.T) {
	request, _ := http.NewRequest(http.MethodPost, "http://LOJA.example:80/a%20b?id=2&id2=0&id=1", strings.NewReader("id=1+0&empty="))
	request.Header.Set("Content-Type", formType)
	got := signerAt(request, host.Origin{}).signatureBase(request, map[string]string{"oauth_nonce": "n"})
	if want := "POST&http%3A%2F%2Floja.example%2Fa%2520b&empty%3D%26id%3D1%26id%3D1%25200%26id%3D2%26id2%3D0%26oauth_nonce%3Dn"; got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

// The library's client signs the public URL; ours calls the origin behind it.
func TestSignatureIsTheLibrarys(t *testing.T) {
	const target = "/rest/V1/orders?search%5Bcriteria%5D=caf%C3%A9%20%2A"
	method := &oauth1.HMAC256Signer{ConsumerSecret: "c&s"}
	client := (&oauth1.Config{ConsumerKey: "key", Signer: method}).Client(t.Context(), oauth1.NewToken("token", "t s"))
	protocol := map[string]string{}
	client.Transport.(*oauth1.Transport).Base = host.RoundTripperFunc(func(request *http.Request) (*http.Response, error) {
		for _, pair := range regexp.MustCompile(`(\w+)="(.*?)"`).FindAllStringSubmatch(request.Header.Get("Authorization"), -1) {
			protocol[pair[1]], _ = url.PathUnescape(pair[2])
		}
		return &http.Response{Body: http.NoBody}, nil
	})
	response, err := client.Post("https://loja.example"+target, "application/json", strings.NewReader("{}"))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	want := protocol["oauth_signature"]
	delete(protocol, "oauth_signature")

	request, _ := http.NewRequest(http.MethodPost, "http://127.0.0.1:8080"+target, strings.NewReader("{}"))
	signer := signerAt(request, host.Origin{Host: "loja.example", Header: http.Header{"X-Forwarded-Proto": {"https"}}})
	if got, _ := method.Sign("t s", signer.signatureBase(request, protocol)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
