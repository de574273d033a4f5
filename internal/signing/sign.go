package signing

import (
	"bytes"
	"net/http"
	"time"

	"github.com/dunglas/httpsfv"
	"github.com/lestrrat-go/jwx/v4/jwa"
	"github.com/lestrrat-go/jwx/v4/jws"
)

const label = "sig1"

// SignResponse adds the digest of a body and a signature to a response's
// header, which has its Content-Type already.
func (k *Key) SignResponse(status int, header http.Header, body []byte) error {
	return k.sign(Message{Status: status, Header: header}, body, []string{"@status"})
}

// SignRequest signs the request's target, its body and the given headers.
func (k *Key) SignRequest(request *http.Request, body []byte, headers ...string) error {
	components := []string{"@method", "@authority", "@path"}
	if request.URL.RawQuery != "" {
		components = append(components, "@query")
	}
	return k.sign(ofRequest(request), body, append(components, headers...))
}

// noParameters is only read.
var noParameters = httpsfv.NewParams()

func (k *Key) sign(message Message, body []byte, components []string) error {
	if len(body) > 0 {
		message.Header.Set("Content-Digest", contentDigest(body))
		components = append(components, "content-digest", "content-type")
	}
	// BCP derives the algorithm from the key, and forbids the alg parameter.
	input := httpsfv.InnerList{Items: make([]httpsfv.Item, len(components)), Params: httpsfv.NewParams()}
	input.Params.Add("created", time.Now().Unix())
	input.Params.Add("keyid", k.ID)
	for i, name := range components {
		input.Items[i] = httpsfv.Item{Value: name, Params: noParameters}
	}
	base, err := message.Base(input)
	if err != nil {
		return err
	}
	signer, err := jws.SignerFor(jwa.ES256())
	if err != nil {
		return err
	}
	signature, err := signer.Sign(k.private, base)
	if err != nil {
		return err
	}
	message.Header.Set("Signature-Input", label+"="+string(base[bytes.LastIndexByte(base, '\n')+1+len(parametersLine):]))
	message.Header.Set("Signature", label+"="+byteSequence(signature))
	return nil
}
