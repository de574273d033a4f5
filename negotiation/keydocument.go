package negotiation

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
)

const directoryType = "application/http-message-signatures-directory+json"

// maxKeys is what the profile's schema allows too.
const maxKeys = 100

type jwkSet struct {
	Keys []jsontext.Value `json:"keys"`
}

var errNoKeySet = fmt.Errorf("it is not a JWK Set of at most %d keys", maxKeys)

func (s jwkSet) valid() bool { return s.Keys != nil && len(s.Keys) <= maxKeys }

// parse reads a fetched document. Any but a profile gives a Profile that has only
// keys, or only their URL.
func (f KeyFormat) parse(request *http.Request, response *http.Response, body []byte, now time.Time) (*Profile, error) {
	switch f {
	case "":
		return ParseProfile(body)
	case ClientMetadata:
		return parseClientMetadata(request.URL.String(), body)
	}
	var set jwkSet
	if err := json.Unmarshal(body, &set); err != nil || !set.valid() {
		return nil, errNoKeySet
	}
	found := &Profile{}
	if f == JWKS {
		found.keepKeys(set.Keys, signing.ParsePublicKey)
		return found, nil
	}
	if mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); mediaType != directoryType {
		return nil, errors.New("its Content-Type must be " + directoryType)
	}
	directory, err := signing.ReadDirectory(request, response, body, now)
	if err != nil {
		return nil, err
	}
	if found.keepKeys(set.Keys, directory.ParseKey); len(found.keys) == 0 {
		return nil, errors.New("none of its keys has signed it, with its thumbprint as keyid, for the host that it was fetched from")
	}
	return found, nil
}

func parseClientMetadata(address string, body []byte) (*Profile, error) {
	var document struct {
		ClientID string  `json:"client_id"`
		KeysURL  string  `json:"jwks_uri"`
		Keys     *jwkSet `json:"jwks"`
	}
	if err := json.Unmarshal(body, &document); err != nil {
		return nil, fmt.Errorf("it is not client metadata: %w", err)
	}
	if named, err := protocol.ParseURL(document.ClientID); err != nil || named.String() != address {
		return nil, errors.New("its client_id must be its own URL")
	}
	if (document.KeysURL == "") == (document.Keys == nil) {
		return nil, errors.New("it must have either jwks_uri or jwks")
	}
	found := &Profile{keysURL: document.KeysURL, footprint: len(document.KeysURL)}
	if document.Keys != nil {
		if !document.Keys.valid() {
			return nil, fmt.Errorf("jwks: %w", errNoKeySet)
		}
		found.keepKeys(document.Keys.Keys, signing.ParsePublicKey)
	}
	return found, nil
}
