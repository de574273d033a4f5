package workbench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/inert"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/steps"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/mask"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/message"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/operation"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

const (
	maxLines     = 80
	maxBodyBytes = 4000
)

// dull headers are shown only in full.
var dull = []string{"Connection", "Content-Length", "Date", "Keep-Alive", "Vary"}

// transcript is what a trial has to show. Its parts are written only at the end,
// since a later request can reveal that an earlier value was a secret.
type transcript struct {
	full, showSecrets, asJSON bool

	mu    sync.Mutex
	mask  *mask.Mask
	parts []func() event
}

func (t *transcript) add(part func() event, learn func(*mask.Mask)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if part != nil {
		t.parts = append(t.parts, part)
	}
	if learn != nil {
		learn(t.mask)
	}
}

func (t *transcript) hide(text string) string {
	if t.showSecrets {
		return text
	}
	return t.mask.Hide(text)
}

func (t *transcript) print(out io.Writer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var events []event
	var texts []string
	for _, part := range t.parts {
		e := part()
		events, texts = append(events, e), append(texts, inert.Lines(e.text()))
	}
	// There is nowhere else to tell of a failure to print.
	if t.asJSON && len(events) > 0 {
		_ = printJSON(out, map[string][]event{"events": events})
	} else {
		_, _ = io.WriteString(out, strings.Join(texts, "\n"))
	}
}

func (t *transcript) say(line string) { t.add(func() event { return event{Note: t.hide(line)} }, nil) }

// Write takes the adapter's log.
func (t *transcript) Write(line []byte) (int, error) {
	t.say("log: " + strings.TrimSpace(string(line)))
	return len(line), nil
}

func (t *transcript) outcome(name adapters.Operation, result tree.Tree, failure error) {
	t.add(func() event {
		if failure != nil {
			return event{Operation: name, Failure: &outcome{operation.OfFailure(failure).Named("failure"), t.hide}}
		}
		return event{Operation: name, Result: &outcome{result.Named("result"), t.hide}}
	}, nil)
}

func (t *transcript) watchLogins(ctx context.Context) context.Context {
	return steps.WatchLogins(ctx, func(token string) { t.add(nil, func(m *mask.Mask) { m.Add("token", token) }) })
}

// hideCard goes by value, since a shop may call these anything.
func (t *transcript) hideCard(card commerce.Card) {
	t.add(nil, func(m *mask.Mask) {
		m.Add("card_token", string(card.Token))
		m.Add("card_cryptogram", string(card.Authentication.Cryptogram))
	})
}

// record stands before whatever already stands before the network.
func (t *transcript) record(inner func(http.RoundTripper) http.RoundTripper) func(http.RoundTripper) http.RoundTripper {
	return func(network http.RoundTripper) http.RoundTripper {
		if inner != nil {
			network = inner(network)
		}
		return host.RoundTripperFunc(func(request *http.Request) (*http.Response, error) { return t.exchange(network, request) })
	}
}

func (t *transcript) exchange(network http.RoundTripper, request *http.Request) (*http.Response, error) {
	sent, request, err := message.OfRequest(request)
	if err != nil {
		return nil, err
	}
	if request.Host != "" && request.Host != request.URL.Host {
		sent.Header.Set("Host", request.Host)
	}
	line := request.Method + " " + request.URL.String()
	t.add(func() event { return event{Request: t.shown(line, sent)} }, func(m *mask.Mask) { m.Learn(sent, request.URL.RawQuery) })
	began := time.Now()
	response, err := network.RoundTrip(request)
	var body []byte
	if err == nil && response.StatusCode != http.StatusSwitchingProtocols {
		body, err = io.ReadAll(io.LimitReader(response.Body, host.MaxReplySize+1))
		response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(body))
	}
	took := time.Since(began).Round(time.Millisecond)
	if err != nil {
		t.say(fmt.Sprintf("← no reply (%s): %v", took, err))
		return nil, err
	}
	reply := message.Message{Header: response.Header.Clone(), Body: body}
	status := fmt.Sprintf("%d %s (%s)", response.StatusCode, http.StatusText(response.StatusCode), took)
	t.add(func() event { return event{Reply: t.shown(status, reply)} }, func(m *mask.Mask) {
		m.Learn(reply, "")
		if steps.InLogin(request.Context()) {
			m.LearnLogin(reply)
		}
	})
	return response, nil
}

func (t *transcript) shown(line string, m message.Message) *shownMessage {
	shown := &shownMessage{Line: t.hide(line)}
	for _, name := range slices.Sorted(maps.Keys(m.Header)) {
		if t.full || !slices.Contains(dull, name) {
			shown.Headers = append(shown.Headers, t.hide(name+": "+strings.Join(m.Header[name], "\n"+name+": ")))
		}
	}
	if body := m.Readable(); body != "" {
		// Cut only once it is masked, or half a secret would show.
		shown.Body = t.cut(t.hide(body))
	}
	return shown
}

func (t *transcript) cut(body string) string {
	lines := strings.SplitAfterN(body, "\n", maxLines+1)
	kept := strings.Join(lines[:min(len(lines), maxLines)], "")
	if len(kept) > maxBodyBytes {
		kept = strings.ToValidUTF8(kept[:maxBodyBytes], "")
	}
	if t.full || len(kept) == len(body) {
		return body
	}
	return fmt.Sprintf("%s\n… and %d bytes more, which --full shows", strings.TrimSuffix(kept, "\n"), len(body)-len(kept))
}
