// Package negotiation finds out what a platform can do and what it has in
// common with a shop.
//
// It is the gateway's own, and no part of the promised API.
package negotiation

import (
	_ "embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// Profile is what matters of a platform's profile. It is shared between
// requests and never changed.
type Profile struct {
	version string
	// Entries that fail authority binding are left out of both registries.
	capabilities, handlers map[string][]entry
	// declaresHandlers counts those that were left out too.
	declaresHandlers bool
	keys             []signing.PublicKey
	// keysURL is where client metadata says that its keys are.
	keysURL string
	// footprint is about how many bytes all this takes. The document's size is
	// no guide: "{}" in keys[] grows a hundredfold.
	footprint int
}

// entry is what is kept of one declaration.
type entry struct {
	version     string
	webhookURL  string
	instruments []string
	// brands is nil if it takes cards of any.
	brands []string
}

// declaration is one version of a capability or a handler, as it is published.
type declaration struct {
	Version string `json:"version"`
	Schema  string `json:"schema"`
	// Config's shape is up to the entity, so no member's type can be insisted on.
	Config      map[string]any `json:"config"`
	Instruments []struct {
		Type        string         `json:"type"`
		Constraints jsontext.Value `json:"constraints"`
	} `json:"available_instruments"`
}

// brandsOf reads both forms of a card's constraints. Any other rules nothing out.
func brandsOf(constraints jsontext.Value) []string {
	var read struct {
		Brands     []string `json:"brands"`
		Properties struct {
			Brand struct {
				Enum []string `json:"enum"`
			} `json:"brand"`
		} `json:"properties"`
	}
	if json.Unmarshal(constraints, &read) != nil {
		return nil
	}
	return slices.Concat(read.Brands, read.Properties.Brand.Enum)
}

//go:embed profile.schema.json
var profileSchemaSource []byte

var profileSchema = sync.OnceValue(func() *jsonschema.Schema {
	return protocol.Schemas(profileSchemaSource, "profile")["profile"]
})

// ParseProfile reads a profile as one that has been fetched is read.
func ParseProfile(body []byte) (*Profile, error) {
	var untyped any
	if err := json.Unmarshal(body, &untyped); err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %w", err)
	}
	if err := protocol.Validate(profileSchema(), untyped); err != nil {
		return nil, err
	}
	var document struct {
		UCP struct {
			Version      string                   `json:"version"`
			Capabilities map[string][]declaration `json:"capabilities"`
			Handlers     map[string][]declaration `json:"payment_handlers"`
		} `json:"ucp"`
		Keys    []jsontext.Value `json:"keys"`
		OldKeys []jsontext.Value `json:"signing_keys"`
	}
	if err := json.Unmarshal(body, &document); err != nil {
		return nil, err
	}
	profile := &Profile{version: document.UCP.Version, declaresHandlers: len(document.UCP.Handlers) > 0}
	profile.capabilities = profile.keepBound(document.UCP.Capabilities)
	profile.handlers = profile.keepBound(document.UCP.Handlers)
	// An empty keys[] revokes everything, so the older list counts only when
	// keys[] is absent.
	if document.Keys == nil {
		document.Keys = document.OldKeys
	}
	profile.keepKeys(document.Keys, signing.ParsePublicKey)
	return profile, nil
}

// keepKeys keeps those that parse accepts, and adds them to the footprint.
func (p *Profile) keepKeys(documents []jsontext.Value, parse func([]byte) (signing.PublicKey, bool)) {
	const keyOverhead = 1 << 10 // a verifier, or the reason why there is none
	for _, published := range documents {
		if key, accepted := parse(published); accepted {
			p.keys = append(p.keys, key)
			p.footprint += keyOverhead + 2*len(published)
		}
	}
}

// keepBound returns the entries that pass authority binding, and adds them to
// the footprint.
func (p *Profile) keepBound(registry map[string][]declaration) map[string][]entry {
	const entryOverhead, instrumentOverhead = 256, 32
	bound := map[string][]entry{}
	for name, declarations := range registry {
		for _, declared := range declarations {
			if !IsBound(name, declared.Schema) {
				continue
			}
			kept := entry{version: declared.Version}
			kept.webhookURL, _ = declared.Config["webhook_url"].(string)
			p.footprint += entryOverhead + len(name) + len(kept.webhookURL)
			for _, instrument := range declared.Instruments {
				kept.instruments = append(kept.instruments, instrument.Type)
				p.footprint += instrumentOverhead + len(instrument.Type)
				for _, brand := range brandsOf(instrument.Constraints) {
					kept.brands = append(kept.brands, strings.ToLower(brand))
					p.footprint += instrumentOverhead + len(brand)
				}
			}
			bound[name] = append(bound[name], kept)
		}
	}
	return bound
}

// Key finds a verification key by its kid. Keys of different types may share a
// kid (RFC 7517), so one that can be used comes before one that cannot.
func (p *Profile) Key(id string) (match signing.PublicKey, found bool) {
	for _, key := range p.keys {
		if key.ID == id && (!found || (match.Unusable != nil && key.Unusable == nil)) {
			match, found = key, true
		}
	}
	return match, found
}

// Keys are all that may verify a signature. The list must not be changed.
func (p *Profile) Keys() []signing.PublicKey { return p.keys }
