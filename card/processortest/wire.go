package processortest

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"

	"github.com/caddybcp/caddy-bcp/internal/hosttest"
)

// fault stands in for the network.
type fault struct {
	name   string
	strike hosttest.Fault
}

// between strikes the requests numbered from first to last.
func (f fault) between(first, last int) hosttest.Plan {
	return func(n int) hosttest.Fault {
		if n < first || n > last {
			return nil
		}
		return f.strike
	}
}

// mostRequests is more than any one call has reason to make.
const mostRequests = 20

// interrupt runs a scenario for each fault at each request of the call that the
// scenario hands to under: once with the network back at once, and once with it
// staying bad, since a processor may try to find out what became of a request.
func (t *trial) interrupt(faults []fault, scenario func(under func(call func()))) {
	t.Helper()
	for _, f := range faults {
		for _, lasts := range []bool{false, true} {
			for n, sent := 1, 1; n <= min(sent, mostRequests); n++ {
				last, onwards := n, ""
				if lasts {
					last, onwards = n+mostRequests, " and after"
				}
				t.During = fmt.Sprintf("at request %d%s, when %s: ", n, onwards, f.name)
				scenario(func(call func()) {
					t.Wire.Follow(f.between(n, last))
					call()
					// A call that fails may stop early, so only one that was spared shows the end.
					if sent = t.Wire.Sent(); t.Wire.Follow(nil) {
						sent = n + 1
					}
					t.restart()
				})
			}
		}
	}
	t.During = ""
}

var (
	unreachable = fault{"the PSP is unreachable", hosttest.Unreachable}
	requestLost = fault{"the request is lost", hosttest.HangUp}
	replyLost   = afterEffect(fault{"the reply is lost", requestLost.strike})
	losses      = []fault{
		unreachable, requestLost, replyLost,
		afterEffect(answers(http.StatusGatewayTimeout, "<html>Gateway Timeout</html>")),
		afterEffect(answers(http.StatusForbidden, "<html>Blocked</html>")),
		afterEffect(answers(http.StatusNotAcceptable, "<html>Blocked</html>")),
		afterEffect(answers(http.StatusOK, `{"id":`)),
	}
)

// afterEffect lets the PSP act on the request before the fault strikes.
func afterEffect(f fault) fault {
	return fault{"the PSP acts and " + f.name, hosttest.AfterEffect(f.strike)}
}

func answers(status int, body string) fault {
	return fault{fmt.Sprintf("the reply is HTTP %d with %s", status, body), func(*http.Request, http.RoundTripper) (*http.Response, error) {
		return respond(status, []byte(body)), nil
	}}
}

// echoes answers with an error that quotes the request, as PSPs quote what they reject.
func echoes(status int) fault {
	return fault{fmt.Sprintf("an HTTP %d quotes the request", status), func(request *http.Request, _ http.RoundTripper) (*http.Response, error) {
		quote := bytes.NewBufferString(request.Header.Get("Authorization") + " " + request.URL.RawQuery + " ")
		if request.Body != nil {
			if _, err := quote.ReadFrom(request.Body); err != nil {
				return nil, err
			}
		}
		message := map[string]string{"message": quote.String(), "description": quote.String()}
		body, err := json.Marshal(map[string]any{"message": quote.String(), "error": message, "errors": []any{message}})
		return respond(status, body), err
	}}
}

func respond(status int, body []byte) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(body))}
}
