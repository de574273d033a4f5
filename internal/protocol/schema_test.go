package protocol_test

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

var lists = protocol.Schemas([]byte(`{"$defs": {"lists": {"additionalProperties": {"items": {"type": "boolean"}}}}}`), "lists")["lists"]

func TestAFaultIsNamedByItsJSONPath(t *testing.T) {
	for name, want := range map[string]string{
		"line_items": "$.line_items[1]: ",
		"br.dev.bcp": "$['br.dev.bcp'][1]: ",
		"ucp-agent":  "$['ucp-agent'][1]: ",
		"-1":         "$['-1'][1]: ",
		"":           "$[''][1]: ",
		`d'água\`:    `$['d\'água\\'][1]: `,
	} {
		if err := protocol.Validate(lists, map[string]any{name: []any{true, "no"}}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", name, err, want)
		}
		if err := protocol.Validate(lists, map[string]any{name: []any{true}}); err != nil {
			t.Errorf("%q, valid: %v", name, err)
		}
	}
}

func TestTheListOfFaultsStaysShort(t *testing.T) {
	err := protocol.Validate(lists, map[string]any{strings.Repeat("k", 10_000): slices.Repeat([]any{"no"}, 100)})
	if err == nil || strings.Count(err.Error(), "want boolean") != 5 || len(err.Error()) > 2000 {
		t.Errorf("got %.3000v, want five short faults", err)
	}
}

// slowSchema takes until it is let go, as a vendor's may.
func slowSchema(t *testing.T, running *atomic.Int32, letGo <-chan struct{}) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	compiler.RegisterFormat(&jsonschema.Format{Name: "slow", Validate: func(any) error {
		running.Add(1)
		defer running.Add(-1)
		<-letGo
		return errors.New("it does not fit")
	}})
	if err := compiler.AddResource("urn:slow", map[string]any{"format": "slow"}); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("urn:slow")
}

func TestASlowSchemaRunsAFewAtOnceAndHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running, refused atomic.Int32
		letGo, vendors := make(chan struct{}), protocol.NewValidator()
		slow, turns := slowSchema(t, &running, letGo), int32(max(runtime.GOMAXPROCS(0), 4))
		for range 3 * turns {
			go func() {
				if vendors.Validate(slow, "a") != nil {
					refused.Add(1)
				}
			}()
		}
		// Each refusal hands its turn on.
		for done := range 3 * turns {
			synctest.Wait()
			if want := min(turns, 3*turns-done); running.Load() != want || refused.Load() != done {
				t.Errorf("%d run and %d are refused, want %d and %d", running.Load(), refused.Load(), want, done)
			}
			if err := errors.Join(protocol.Validate(lists, map[string]any{}), protocol.NewValidator().Validate(lists, map[string]any{})); err != nil {
				t.Error(err)
			}
			letGo <- struct{}{}
		}
	})
}
