package host_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/host"
)

// Of any reply, the operator is told nothing that could hold a secret, and no wait is negative.
func FuzzReply(f *testing.F) {
	f.Add(302, "https://ana:s3cret@shop.example/s3cret?s3cret", "99999999999999999999", []byte{})
	f.Add(403, "", "Fri, 31 Dec 9999 23:59:59 GMT", []byte("<html>Cloudflare s3cret"))
	f.Fuzz(func(t *testing.T, status int, location, retryAfter string, body []byte) {
		reply := host.Reply{Status: status, Header: http.Header{"Location": {location}, "Retry-After": {retryAfter}}, Body: body}
		told := reply.Diagnosis()
		if target, err := url.Parse(location); err == nil && target.Host != "" {
			told = strings.Replace(told, target.Scheme+"://"+target.Host, "", 1)
		}
		if wait := host.RetryAfter(reply.Header, time.Now()); strings.Contains(told, "s3cret") || wait < 0 {
			t.Fatalf("got %q and %v", told, wait)
		}
	})
}
