package steps

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/dghubble/oauth1"

	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

// requestSigner signs requests by OAuth 1.0a (RFC 5849). The library's own
// transport would sign only the first value of a repeated parameter.
type requestSigner struct {
	api                             *API
	method                          oauth1.Signer
	consumerKey, token, tokenSecret string
}

// compileOAuth1 returns nil for an auth that signs nothing.
func (api *API) compileOAuth1(node source.Node, scope expression.Scope) *requestSigner {
	if !node.Present() {
		return nil
	}
	node.Only("consumer_key", "consumer_secret", "token", "token_secret", "signature")
	if node.Get("token").Present() || node.Get("token_secret").Present() {
		node.Need("token")
		node.Need("token_secret")
	}
	secret := scope.FixedSecret(node.Need("consumer_secret"), api.settings)
	signer := &requestSigner{
		api: api, method: &oauth1.HMAC256Signer{ConsumerSecret: secret},
		consumerKey: scope.WithSecrets().Fixed(node.Need("consumer_key"), api.settings),
		token:       scope.WithSecrets().Fixed(node.Get("token"), api.settings),
		tokenSecret: scope.FixedSecret(node.Get("token_secret"), api.settings),
	}
	if node.Get("signature").OneOf("hmac_sha256", "hmac_sha1") == "hmac_sha1" {
		signer.method = &oauth1.HMACSigner{ConsumerSecret: secret}
	}
	return signer
}

// sign comes last: it covers the query and a form.
func (s *requestSigner) sign(request *http.Request) error {
	if s == nil {
		return nil
	}
	protocol := map[string]string{
		"oauth_consumer_key": s.consumerKey, "oauth_signature_method": s.method.Name(), "oauth_version": "1.0",
		"oauth_timestamp": strconv.FormatInt(s.api.host.Now().Unix(), 10), "oauth_nonce": rand.Text(),
	}
	if s.token != "" {
		protocol["oauth_token"] = s.token
	}
	signature, err := s.method.Sign(s.tokenSecret, s.signatureBase(request, protocol))
	protocol["oauth_signature"] = signature
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(protocol)) {
		pairs = append(pairs, fmt.Sprintf(`%s="%s"`, name, oauth1.PercentEncode(protocol[name])))
	}
	request.Header.Set("Authorization", "OAuth "+strings.Join(pairs, ", "))
	return err
}

func (s *requestSigner) signatureBase(request *http.Request, protocol map[string]string) string {
	encoded := request.URL.RawQuery
	if strings.HasPrefix(request.Header.Get("Content-Type"), formType) {
		body, _ := request.GetBody() // The body is in memory.
		content, _ := io.ReadAll(body)
		encoded += "&" + string(content)
	}
	parameters, _ := url.ParseQuery(encoded)
	for name, text := range protocol {
		parameters.Add(name, text)
	}
	var pairs []string
	for name, texts := range parameters {
		for _, text := range texts {
			// A space sorts before all that is encoded, so names sort before values.
			pairs = append(pairs, oauth1.PercentEncode(name)+" "+oauth1.PercentEncode(text))
		}
	}
	slices.Sort(pairs)
	normalized := strings.ReplaceAll(strings.Join(pairs, "&"), " ", "=")
	return request.Method + "&" + oauth1.PercentEncode(s.api.seenByShop(request.URL)) + "&" + oauth1.PercentEncode(normalized)
}

// seenByShop is a URL without its query, as the shop behind the origin setting
// makes it out.
func (api *API) seenByShop(address *url.URL) string {
	scheme, name := address.Scheme, address.Host
	if origin := api.host.Origin; scheme == api.base.Scheme && name == api.base.Host {
		scheme, name = cmp.Or(origin.Header.Get("X-Forwarded-Proto"), scheme), cmp.Or(origin.Host, name)
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[scheme]
	return scheme + "://" + strings.TrimSuffix(strings.ToLower(name), defaultPort) + address.EscapedPath()
}
