package pixtest

import (
	"cmp"
	"crypto/rand"
	"encoding/json/v2"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const clientID = "loja-exemplo"

// grant is what an access token stands for.
type grant struct {
	// scopes is empty if the client named none, and then allows everything.
	scopes    []string
	expiresAt time.Time
}

// issueToken takes a form or JSON, with the credentials in it or in a header.
func (b *Bank) issueToken(r *http.Request, body []byte) reply {
	fields, err := tokenFields(r.Header.Get("Content-Type"), body)
	if err != nil || !strings.HasPrefix(r.Header.Get("Content-Type"), b.quirks.tokenType) {
		return oauthError(http.StatusBadRequest, "invalid_request")
	}
	id, secret, ok := r.BasicAuth()
	if !ok {
		id, secret = fields["client_id"], fields["client_secret"]
	}
	if b.quirks.noSecret && secret == "" {
		secret = b.clientSecret
	}
	if id != clientID || secret != b.clientSecret || (b.quirks.tokenAuth != "" && ok != (b.quirks.tokenAuth == "basic")) {
		return oauthError(http.StatusUnauthorized, "invalid_client")
	}
	if b.quirks.needsScope && fields["scope"] == "" {
		return oauthError(http.StatusBadRequest, "invalid_scope")
	}
	if fields["grant_type"] != "client_credentials" {
		return oauthError(http.StatusBadRequest, "unsupported_grant_type")
	}
	token, tokenLife := rand.Text(), cmp.Or(b.quirks.tokenLife, time.Hour)
	b.grants[token] = grant{scopes: strings.Fields(fields["scope"]), expiresAt: b.options.Now().Add(tokenLife)}
	return jsonReply(http.StatusOK, struct {
		AccessToken string `json:"access_token"`
		TokenType   string `json:"token_type"`
		ExpiresIn   int    `json:"expires_in"`
	}{token, "Bearer", int(tokenLife / time.Second)})
}

func tokenFields(contentType string, body []byte) (map[string]string, error) {
	fields := map[string]string{}
	if strings.HasPrefix(contentType, "application/json") {
		err := json.Unmarshal(body, &fields)
		return fields, err
	}
	form, err := url.ParseQuery(string(body))
	for name := range form {
		fields[name] = form.Get(name)
	}
	return fields, err
}

func oauthError(status int, code string) reply {
	return jsonReply(status, map[string]string{"error": code})
}

func (b *Bank) authorize(r *http.Request, scope string) (refusal reply, ok bool) {
	if scope == "" {
		return reply{}, true
	}
	token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	granted, known := b.grants[token]
	if !isBearer || !known || !b.options.Now().Before(granted.expiresAt) {
		return oauthError(http.StatusUnauthorized, "invalid_token"), false
	}
	if refusal, ok := b.checkExtras(r); !ok {
		return refusal, false
	}
	if len(granted.scopes) > 0 && !slices.Contains(granted.scopes, scope) {
		return problem(http.StatusForbidden, "AcessoNegado", "O token não tem o escopo "+scope+"."), false
	}
	return reply{}, true
}

// Tokens are the access tokens that have been issued, in no order.
func (b *Bank) Tokens() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.grants))
}
