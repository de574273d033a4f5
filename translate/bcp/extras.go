package bcp

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

const (
	longestSignal = 8 << 10
	// Attribution may not change the answer, so what is beyond these is dropped.
	mostAttributes, longestAttribute = 32, 1024
)

type buyerContext struct {
	Eligibility []string `json:"eligibility"`
}

// extrasRequest has the members that every write may have.
type extrasRequest struct {
	Context     buyerContext              `json:"context"`
	Signals     map[string]jsontext.Value `json:"signals"`
	Attribution map[string]any            `json:"attribution"`
}

func (request extrasRequest) extras(operation protocol.Operation) (extras commerce.Extras, err error) {
	if operation != protocol.CompleteCheckout {
		extras.Claims = request.Context.Eligibility
	}
	for name, value := range request.Signals {
		if len(value) > longestSignal {
			return extras, protocol.Errorf(protocol.InvalidRequest, "%s is larger than %d KiB.", signalPath(name), longestSignal>>10)
		}
		var text string
		if json.Unmarshal(value, &text) != nil {
			text = string(value)
		}
		if text != "" {
			wire.Put(&extras.Signals, protocol.InnerName(name), text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(request.Attribution)) {
		if text, ok := request.Attribution[name].(string); ok && len(name)+len(text) <= longestAttribute && len(extras.Attribution) < mostAttributes {
			wire.Put(&extras.Attribution, name, text)
		}
	}
	return extras, nil
}

// signalPath is for a name that the schema has passed, which holds no quote.
func signalPath(name string) string { return "$.signals['" + name + "']" }
