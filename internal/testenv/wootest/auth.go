package wootest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

func (f *Fake) authenticate(r *request, route string) (refused reply, allowed bool) {
	if !strings.HasPrefix(route, "/wc/v3/") {
		return reply{}, true
	}
	scheme := "http"
	if f.TrustsProxy && r.Header.Get("X-Forwarded-Proto") == "https" {
		scheme = "https"
	}
	key, secret, basic := r.BasicAuth()
	switch {
	case !strings.Contains(r.RequestURI, "wp-json/wc/"):
	case basic && scheme == "https":
		return refusal(http.StatusUnauthorized, "woocommerce_rest_authentication_error"), key == Key && secret == Secret
	case r.query.Has("oauth_signature"):
		_, home, _ := strings.Cut(f.Home, "://")
		address := scheme + "://" + home + strings.TrimPrefix(r.URL.Path, f.Folder)
		return refusal(http.StatusUnauthorized, "woocommerce_rest_authentication_error"),
			r.query.Get("oauth_consumer_key") == Key && r.query.Get("oauth_signature") == oauthSignature(Secret, r.Method, address, r.query)
	}
	return refusal(http.StatusUnauthorized, "woocommerce_rest_cannot_view"), false
}

func oauthSignature(secret, method, address string, query url.Values) string {
	query = maps.Clone(query)
	query.Del("oauth_signature")
	parameters := strings.ReplaceAll(query.Encode(), "+", "%20")
	return Sign(secret+"&", []byte(method+"&"+url.QueryEscape(address)+"&"+url.QueryEscape(parameters)))
}

// Sign is the signature of a webhook's body.
func Sign(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
