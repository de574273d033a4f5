package auth

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/dunglas/httpsfv"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// Anyone can have a signature checked, so the work is bounded. Each signature
// costs a verification, and each component a reading of the whole header that it names.
const (
	maxSignatures = 8
	maxComponents = 64
	// maxHeaderBytes holds for the two signature headers together, and for all
	// that one signature covers.
	maxHeaderBytes = 16 << 10
)

// dictionaries are the required headers that mean the same once re-serialised.
// Another may parse as a dictionary by chance, as some UUIDs do, and the sf
// flag would then let one signature pass for several idempotency keys.
var dictionaries = []string{"bcp-agent", "ucp-agent", "signature-agent", "content-digest"}

// signature is one that a request came with.
type signature struct{ signing.Signature }

func parseSignatures(header http.Header) ([]signature, error) {
	inputLines, valueLines := header.Values("Signature-Input"), header.Values("Signature")
	if len(inputLines) == 0 && len(valueLines) == 0 {
		return nil, nil
	}
	if len(inputLines) == 0 || len(valueLines) == 0 {
		return nil, protocol.Errorf(protocol.SignatureMissing, "Signature-Input and Signature must be sent together.")
	}
	if size(inputLines)+size(valueLines) > maxHeaderBytes {
		return nil, protocol.Errorf(protocol.SignatureInvalid, "Signature-Input and Signature are larger than %d KiB.", maxHeaderBytes>>10)
	}
	read, err := signing.ReadSignatures(header)
	if err != nil {
		return nil, protocol.Errorf(protocol.SignatureInvalid, "No signature can be read: %v.", err)
	}
	if len(read) == 0 || len(read) > maxSignatures {
		return nil, protocol.Errorf(protocol.SignatureInvalid, "Signature-Input must list between 1 and %d signatures.", maxSignatures)
	}
	signatures := make([]signature, len(read))
	for i, s := range read {
		signatures[i] = signature{s}
	}
	return signatures, nil
}

func size(lines []string) (bytes int) {
	for _, line := range lines {
		bytes += len(line) + len(", ")
	}
	return bytes
}

// coveredBytes is how much of the headers and of the query has to be parsed to verify the signature.
func (s signature) coveredBytes(message Message) (bytes int) {
	for _, item := range s.Input.Items {
		name, _ := item.Value.(string)
		if name == "@query-param" {
			bytes += len(message.Target.RawQuery)
		}
		bytes += size(message.Header.Values(name))
	}
	return bytes
}

// covers reports whether the signature covers the whole of a component.
func (s signature) covers(name string) bool {
	return slices.ContainsFunc(s.Input.Items, func(item httpsfv.Item) bool {
		return item.Value == name && !slices.ContainsFunc(item.Params.Names(), func(flag string) bool {
			return flag != "bs" && (flag != "sf" || !slices.Contains(dictionaries, name))
		})
	})
}

// coversMember reports whether it covers one member of a dictionary header.
func (s signature) coversMember(name, member string) bool {
	return slices.ContainsFunc(s.Input.Items, func(item httpsfv.Item) bool {
		key, _ := item.Params.Get("key")
		return item.Value == name && key == member && len(item.Params.Names()) == 1
	})
}

// id is the first half of the value. Anyone can turn an ECDSA signature (r, s)
// into the equally valid (r, −s), so the second half identifies nothing.
func (s signature) id() []byte { return s.Value[:len(s.Value)/2] }

// repeatable reports whether a valid signature holds neither time nor chance.
func (s signature) repeatable(key signing.PublicKey) bool {
	_, created := s.Input.Params.Get("created")
	_, nonce := s.Input.Params.Get("nonce")
	return key.Algorithm == "ed25519" && !created && !nonce
}

func (s signature) keyID() string {
	id, _ := signing.Parameter[string](s.Signature, "keyid")
	return id
}

func (s signature) isBotAuth() bool {
	tag, _ := signing.Parameter[string](s.Signature, "tag")
	return tag == webBotAuthTag
}

func (s signature) refuse(code protocol.Code, format string, args ...any) *protocol.Error {
	return protocol.Errorf(code, "Signature %.40q: %s.", s.Label, fmt.Sprintf(format, args...))
}
