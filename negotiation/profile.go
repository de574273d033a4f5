// Package negotiation finds out what a platform can do and what it has in
// common with a shop.
package negotiation

import (
	_ "embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// Profile is what matters of a platform's profile. It is shared between
// requests and never changed.
type Profile struct {
	version string
	// Entries that fail authority binding are left out of both registries, but
	// their names stay.
	capabilities, handlers map[string][]entry
	keys                   []signing.PublicKey
}

type entry struct {
	Version string `json:"version"`
	Schema  string `json:"schema"`
	Config  struct {
		WebhookURL string `json:"webhook_url"`
	} `json:"config"`
	Instruments []instrument `json:"available_instruments"`
}

type instrument struct {
	Type string `json:"type"`
}

//go:embed profile.schema.json
var profileSchemaSource []byte

var profileSchema = sync.OnceValue(func() *jsonschema.Schema {
	return protocol.Schemas(profileSchemaSource, "profile")["profile"]
})

func parseProfile(body []byte) (*Profile, error) {
	var untyped any
	if err := json.Unmarshal(body, &untyped); err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %w", err)
	}
	if err := protocol.Validate(profileSchema(), untyped); err != nil {
		return nil, err
	}
	var document struct {
		UCP struct {
			Version      string             `json:"version"`
			Capabilities map[string][]entry `json:"capabilities"`
			Handlers     map[string][]entry `json:"payment_handlers"`
		} `json:"ucp"`
		Keys    []jsontext.Value `json:"keys"`
		OldKeys []jsontext.Value `json:"signing_keys"`
	}
	if err := json.Unmarshal(body, &document); err != nil {
		return nil, err
	}
	profile := &Profile{
		version:      document.UCP.Version,
		capabilities: dropUnbound(document.UCP.Capabilities),
		handlers:     dropUnbound(document.UCP.Handlers),
	}
	// An empty keys[] revokes everything, so the older list counts only when
	// keys[] is absent.
	if document.Keys == nil {
		document.Keys = document.OldKeys
	}
	for _, published := range document.Keys {
		if key, forSignatures := signing.ParsePublicKey(published); forSignatures {
			profile.keys = append(profile.keys, key)
		}
	}
	return profile, nil
}

func dropUnbound(registry map[string][]entry) map[string][]entry {
	for name, entries := range registry {
		registry[name] = slices.DeleteFunc(entries, func(e entry) bool { return !isBound(name, e.Schema) })
	}
	return registry
}

// Key finds a verification key by its kid.
func (p *Profile) Key(id string) (signing.PublicKey, bool) {
	i := slices.IndexFunc(p.keys, func(key signing.PublicKey) bool { return key.ID == id })
	if i < 0 {
		return signing.PublicKey{}, false
	}
	return p.keys[i], true
}
