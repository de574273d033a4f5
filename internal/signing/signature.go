package signing

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/dunglas/httpsfv"
)

// Signature is one member of Signature-Input, with its value from Signature.
type Signature struct {
	Label string
	// Input has no items if the member is not a list.
	Input httpsfv.InnerList
	// Value is nil if Signature has none under the label.
	Value []byte
}

// ReadSignatures reads a message's two signature headers.
func ReadSignatures(header http.Header) ([]Signature, error) {
	inputs, err := httpsfv.UnmarshalDictionary(header["Signature-Input"])
	if err != nil {
		return nil, fmt.Errorf("the header Signature-Input is not a structured dictionary: %w", err)
	}
	values, err := httpsfv.UnmarshalDictionary(header["Signature"])
	if err != nil {
		return nil, fmt.Errorf("the header Signature is not a structured dictionary: %w", err)
	}
	signatures := make([]Signature, len(inputs.Names()))
	for i, label := range inputs.Names() {
		member, _ := inputs.Get(label)
		input, isList := member.(httpsfv.InnerList)
		if !isList {
			input.Params = noParameters
		}
		signatures[i] = Signature{label, input, bytesOf(values, label)}
	}
	return signatures, nil
}

// Parameter reads a signature's parameter. One of the wrong type is present, with the zero value.
func Parameter[T any](s Signature, name string) (value T, present bool) {
	raw, present := s.Input.Params.Get(name)
	value, _ = raw.(T)
	return value, present
}

// VerifyRequest checks the mathematics of one signature, and nothing else.
func (k PublicKey) VerifyRequest(label string, request *http.Request) error {
	return k.verifyLabelled(label, ofRequest(request))
}

// VerifyResponse is VerifyRequest for a response.
func (k PublicKey) VerifyResponse(label string, response *http.Response) error {
	return k.verifyLabelled(label, Message{Status: response.StatusCode, Header: response.Header})
}

func (k PublicKey) verifyLabelled(label string, message Message) error {
	signatures, err := ReadSignatures(message.Header)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(signatures, func(s Signature) bool { return s.Label == label && len(s.Input.Items) > 0 })
	if i < 0 {
		return fmt.Errorf("the message has no signature %s", label)
	}
	return k.verifySignature(signatures[i], message)
}

func (k PublicKey) verifySignature(s Signature, message Message) error {
	base, err := message.Base(s.Input)
	if err != nil {
		return err
	}
	return k.Verify(base, s.Value)
}
