package mapping

import (
	"errors"
	"time"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

type callback struct {
	reply    expression.Template
	settings expression.Variables
	now      func() time.Time
}

// compileCallback returns nil if the file has none. Anyone may call, so the scope
// has no secret.
func compileCallback(node source.Node, scope expression.Scope, settings expression.Variables, now func() time.Time) *callback {
	if !node.Present() {
		return nil
	}
	node.Only("json")
	reply := scope.With("path", types.Array(types.String)).With("received_at", types.String).Template(node.Need("json"))
	return &callback{reply, settings, now}
}

// Acknowledge implements [adapters.Acknowledger].
func (s *Shop) Acknowledge(path []string) ([]byte, error) {
	c := s.callback
	if c == nil {
		return nil, errors.New("the mapping has no callback")
	}
	reply, err := c.reply.Value(c.settings.With("path", value.ListOfTexts(path)).With("received_at", timestamp(c.now())))
	if err != nil {
		return nil, err
	}
	return value.ToJSON(reply)
}
