package auth

import (
	"net/http"
	"slices"

	"github.com/dunglas/httpsfv"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// Each signature costs a verification, and each component a line of its base.
const (
	maxSignatures = 8
	maxComponents = 64
)

// signature is one member of Signature-Input with its value from Signature.
type signature struct {
	label string
	input httpsfv.InnerList
	// value is nil if Signature has none under the label.
	value []byte
}

func parseSignatures(header http.Header) ([]signature, error) {
	inputLines, valueLines := header.Values("Signature-Input"), header.Values("Signature")
	if len(inputLines) == 0 && len(valueLines) == 0 {
		return nil, nil
	}
	if len(inputLines) == 0 || len(valueLines) == 0 {
		return nil, protocol.Errorf(protocol.SignatureMissing, "Signature-Input and Signature must be sent together.")
	}
	inputs, err := httpsfv.UnmarshalDictionary(inputLines)
	if err != nil {
		return nil, protocol.Errorf(protocol.SignatureInvalid, "Signature-Input is not a structured dictionary: %v.", err)
	}
	values, err := httpsfv.UnmarshalDictionary(valueLines)
	if err != nil {
		return nil, protocol.Errorf(protocol.SignatureInvalid, "Signature is not a structured dictionary: %v.", err)
	}
	labels := inputs.Names()
	if len(labels) == 0 || len(labels) > maxSignatures {
		return nil, protocol.Errorf(protocol.SignatureInvalid, "Signature-Input must list between 1 and %d signatures.", maxSignatures)
	}
	signatures := make([]signature, len(labels))
	for i, label := range labels {
		input, _ := inputs.Get(label)
		list, ok := input.(httpsfv.InnerList)
		if !ok || len(list.Items) > maxComponents {
			return nil, protocol.Errorf(protocol.SignatureInvalid, "Signature-Input %.40q must be a list of at most %d components.", label, maxComponents)
		}
		value, _ := values.Get(label)
		item, _ := value.(httpsfv.Item)
		bytes, _ := item.Value.([]byte)
		signatures[i] = signature{label: label, input: list, value: bytes}
	}
	return signatures, nil
}

// parameter reads a signature parameter. One of the wrong type is present,
// with the zero value.
func parameter[T any](s signature, name string) (value T, present bool) {
	raw, present := s.input.Params.Get(name)
	value, _ = raw.(T)
	return value, present
}

// covers reports whether the signature covers the whole of a component.
func (s signature) covers(name string) bool {
	return slices.ContainsFunc(s.input.Items, func(item httpsfv.Item) bool {
		return item.Value == name && !slices.ContainsFunc(item.Params.Names(), func(flag string) bool {
			return flag != "sf" && flag != "bs"
		})
	})
}

// coversMember reports whether it covers one member of a dictionary header.
func (s signature) coversMember(name, member string) bool {
	return slices.ContainsFunc(s.input.Items, func(item httpsfv.Item) bool {
		key, _ := item.Params.Get("key")
		return item.Value == name && key == member && len(item.Params.Names()) == 1
	})
}

// repeated returns a component that is listed twice, which RFC 9421 forbids.
func (s signature) repeated() (string, bool) {
	seen := map[string]bool{}
	for _, item := range s.input.Items {
		component, _ := httpsfv.Marshal(item)
		if seen[component] {
			return component, true
		}
		seen[component] = true
	}
	return "", false
}

// id is the first half of the value. Anyone can turn an ECDSA signature (r, s)
// into the equally valid (r, −s), so the second half identifies nothing.
func (s signature) id() []byte { return s.value[:len(s.value)/2] }
