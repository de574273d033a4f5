package trail

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyAWellFormedIDIsTakenOver(t *testing.T) {
	for sent, taken := range map[string]bool{
		"0b8e7a52-2f6c-4c0e-9a3d-1f5b6c7d8e9f": true, "req_A.b:c/d+e=": true, strings.Repeat("a", 128): true,
		strings.Repeat("a", 129): false, "a b": false, "\x1b[2J": false, `"}`: false, "<b>": false, "ação": false, "": false, "one,two": false,
	} {
		w, r := httptest.NewRecorder(), &http.Request{Header: http.Header{Header: strings.Split(sent, ",")}}
		id := ID(Begin(w, r).Context())
		if id == "" || (id == sent) != taken || w.Header().Get(Header) != id || Identify(w, r) != id {
			t.Errorf("%q gives %q, and the header %q", sent, id, w.Header().Get(Header))
		}
	}
}

func TestOnlyAWellFormedTraceIsLogged(t *testing.T) {
	const id, span = "4bf92f3577b34da6a3ce929d0e0e4736", "-00f067aa0ba902b7-01"
	for sent, taken := range map[string]bool{
		"00-" + id + span: true, "01-" + id + span + "-later": true,
		"ff-" + id + span: false, "00-" + strings.Repeat("0", 32) + span: false, "00-" + strings.ToUpper(id) + span: false,
		"00-" + id: false, "": false, "00-" + id + span + ",00-" + id + span: false,
	} {
		var log strings.Builder
		r := Begin(httptest.NewRecorder(), &http.Request{Header: http.Header{"Traceparent": strings.Split(sent, ",")}})
		Logger(slog.New(slog.NewTextHandler(&log, nil))).With("shop", "loja").InfoContext(r.Context(), "done")
		if line := log.String(); strings.Contains(line, "trace_id") != taken || !strings.Contains(line, "shop=loja request_id="+ID(r.Context())) {
			t.Errorf("%q gives %s", sent, line)
		}
	}
}
