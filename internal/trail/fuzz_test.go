package trail

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
)

func FuzzBegin(f *testing.F) {
	f.Add("req-1", "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", "a=1")
	f.Add("a\x1b[2J", "00-", "a=\r\n")
	safe := regexp.MustCompile(`^[!#-&(-;=?-~]{1,128}$`)
	f.Fuzz(func(t *testing.T, id, parent, state string) {
		w := httptest.NewRecorder()
		r := Begin(w, &http.Request{Header: http.Header{Header: {id}, "Traceparent": {parent}, "Tracestate": {state}}})
		if got := ID(r.Context()); !safe.MatchString(got) || got != w.Header().Get(Header) {
			t.Fatalf("%q gives the id %q", id, got)
		}
	})
}
