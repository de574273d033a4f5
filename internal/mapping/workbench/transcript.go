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
	full, showSecrets bool

	mu    sync.Mutex
	mask  *mask.Mask
	parts []func() string
}

func (t *transcript) add(part func() string, learn func(*mask.Mask)) {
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
	var parts []string
	for _, part := range t.parts {
		parts = append(parts, inert.Lines(part()))
	}
	_, _ = io.WriteString(out, strings.Join(parts, "\n")) // There is nowhere else to tell.
}

func (t *transcript) say(line string) { t.add(func() string { return t.hide(line) + "\n" }, nil) }

// Write takes the adapter's log.
func (t *transcript) Write(line []byte) (int, error) {
	t.say("log: " + strings.TrimSpace(string(line)))
	return len(line), nil
}

func (t *transcript) outcome(name adapters.Operation, result tree.Tree, failure error) {
	heading := "result"
	if failure != nil {
		heading, result = "failure", operation.OfFailure(failure)
	}
	t.add(func() string {
		if len(result.Children) == 0 {
			return fmt.Sprintf("# %s: done\n", name)
		}
		return fmt.Sprintf("# %s\n%s", name, tree.OfRecord(result.Named(heading)).YAML(t.hide))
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
	t.add(t.shown("→ "+request.Method+" "+request.URL.String(), sent), func(m *mask.Mask) { m.Learn(sent, request.URL.RawQuery) })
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
	t.add(t.shown(fmt.Sprintf("← %d %s (%s)", response.StatusCode, http.StatusText(response.StatusCode), took), reply), func(m *mask.Mask) {
		m.Learn(reply, "")
		if steps.InLogin(request.Context()) {
			m.LearnLogin(reply)
		}
	})
	return response, nil
}

func (t *transcript) shown(heading string, m message.Message) func() string {
	return func() string {
		text := t.hide(heading) + "\n"
		for _, name := range slices.Sorted(maps.Keys(m.Header)) {
			if t.full || !slices.Contains(dull, name) {
				text += message.Indent("  ", t.hide(name+": "+strings.Join(m.Header[name], "\n"+name+": ")))
			}
		}
		if body := m.Readable(); body != "" {
			// Cut only once it is masked, or half a secret would show.
			text += message.Indent("  │ ", t.cut(t.hide(body)))
		}
		return text
	}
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
