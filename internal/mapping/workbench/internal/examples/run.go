package examples

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/message"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/operation"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

// now is the time in every example, so that what a mapping sends can be stated.
var now = time.Date(2026, time.January, 31, 12, 0, 0, 0, time.UTC)

// Run returns how the mapping differs from the example. Its error says that the
// mapping cannot be loaded. Nothing but the mapping's file is read.
func (e *Example) Run(ctx context.Context, mappingFile string, content []byte) ([]tree.Difference, error) {
	shop := &script{}
	h := host.System()
	h.Intercept = func(http.RoundTripper) http.RoundTripper { return shop }
	h.Now, h.Logger = func() time.Time { return now }, slog.New(slog.DiscardHandler)
	h.ReadFile = func(string) ([]byte, error) { return content, nil }
	cfg := mapping.Config{File: mappingFile, URL: e.url, Settings: e.settings}
	if err := e.checkSettings(cfg, h); err != nil {
		return nil, err
	}
	adapter, err := mapping.New(cfg, h)
	if err != nil {
		return nil, err
	}
	checkout := &operation.Checkout{Purchase: adapters.Purchase{
		Reference: "0123456789abcdef0123456789abcdef", CheckoutID: "chk_example", Agent: "https://agent.example/profile",
		StartedAt: now, State: &adapters.MemoryState{},
	}}
	for _, earlier := range e.chain {
		if earlier.play(ctx, adapters.AbilitiesOf(adapter), shop, checkout) != nil {
			return []tree.Difference{{At: e.At, What: fmt.Sprintf("it comes after %q, which fails", earlier.Name)}}, nil
		}
	}
	return e.play(ctx, adapters.AbilitiesOf(adapter), shop, checkout), nil
}

// checkSettings blames the examples for what loading would blame on a Caddyfile.
func (e *Example) checkSettings(cfg mapping.Config, h host.Host) error {
	declared, err := mapping.DeclaredSettings(cfg, h)
	for _, setting := range declared {
		if setting.Required && e.settings[setting.Name] == "" {
			return e.At.Errorf("the mapping needs the setting %s; give it a made-up value under settings", setting.Name)
		}
	}
	return err
}

func (e *Example) play(ctx context.Context, adapter adapters.Abilities, shop *script, checkout *operation.Checkout) []tree.Difference {
	checkout.Read(e.input)
	if err := e.operation.Check(adapter, checkout); err != nil {
		return []tree.Difference{{At: e.At, What: err.Error()}}
	}
	*shop = script{example: e}
	result, err := e.operation.Run(ctx, adapter, checkout)
	if shop.derailed {
		return shop.differences // All that follows is a consequence.
	}
	for _, unused := range e.calls[shop.made:] {
		shop.differences = append(shop.differences, tree.Difference{At: unused.at, What: "this call is never made: " + unused.method + " " + unused.target})
	}
	return append(shop.differences, e.compareOutcome(result, err)...)
}

func (e *Example) compareOutcome(result tree.Tree, err error) []tree.Difference {
	switch expected := e.failure.Kind != tree.Absent; {
	case err == nil && expected:
		return []tree.Difference{{At: e.failure.At, What: "the outcome", Want: "a failure: " + e.failure.JSON(), Got: "success"}}
	case err == nil:
		return tree.Compare("result", e.result, result)
	case !expected:
		return []tree.Difference{{At: e.result.At, What: "the outcome", Want: "success", Got: "a failure:\n" + operation.OfFailure(err).YAML(asIs)}}
	}
	failure := operation.OfFailure(err)
	cause := failure.Get("cause").Value
	differences := tree.Compare("failure", e.failure, failure)
	if differences != nil && cause != "" {
		differences[0].Got += "\nbecause " + cause
	}
	return append(differences, contains("failure.cause", e.cause, cause)...)
}

func asIs(text string) string { return text }

// script is the shop of one example.
type script struct {
	example     *Example
	made        int
	differences []tree.Difference
	// derailed says that a request came for which the example has no reply.
	derailed bool
}

var errUnexpected = errors.New("the example expects no such call")

func (s *script) RoundTrip(request *http.Request) (*http.Response, error) {
	sent, request, err := message.OfRequest(request)
	if err != nil || s.derailed {
		return nil, errors.Join(err, errUnexpected)
	}
	target := targetOf(request, s.example.url)
	want, at := "no further call", s.example.At
	if s.made < len(s.example.calls) {
		next := s.example.calls[s.made]
		if next.isFor(request.Method, target) {
			s.made++
			for _, difference := range next.compare(request, sent) {
				difference.What = fmt.Sprintf("call %d, %s", s.made, difference.What)
				s.differences = append(s.differences, difference)
			}
			return next.reply.to(request)
		}
		want, at = next.method+" "+next.target, next.at
	}
	if request.URL.RawQuery != "" {
		target += "?" + request.URL.RawQuery
	}
	s.derailed = true
	s.differences = append(s.differences, tree.Difference{
		At: at, What: fmt.Sprintf("call %d", s.made+1), Want: want, Got: request.Method + " " + target + "\n" + sent.Readable(),
	})
	return nil, errUnexpected
}
