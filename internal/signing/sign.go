package signing

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"

	"github.com/yaronf/httpsign"
)

const label = "sig1"

// SignResponse adds the digest of a body and a signature to a response's
// header, which has its Content-Type already.
func (k *Key) SignResponse(status int, header http.Header, body []byte) error {
	signer, err := k.signer(header, body, []string{"@status"})
	if err != nil {
		return err
	}
	input, signature, err := httpsign.SignResponse(label, *signer, &http.Response{StatusCode: status, Header: header}, nil)
	if err != nil {
		return err
	}
	setSignature(header, input, signature)
	return nil
}

// SignRequest signs the request's target, its body and the given headers.
func (k *Key) SignRequest(request *http.Request, body []byte, headers ...string) error {
	if err := checkQuery(request.URL); err != nil {
		return err
	}
	components := []string{"@method", "@authority", "@path"}
	if request.URL.RawQuery != "" {
		components = append(components, "@query")
	}
	signer, err := k.signer(request.Header, body, append(components, headers...))
	if err != nil {
		return err
	}
	input, signature, err := httpsign.SignRequest(label, *signer, request)
	if err != nil {
		return err
	}
	setSignature(request.Header, input, signature)
	return nil
}

func (k *Key) signer(header http.Header, body []byte, components []string) (*httpsign.Signer, error) {
	if len(body) > 0 {
		sum := sha256.Sum256(body)
		header.Set("Content-Digest", "sha-256=:"+base64.StdEncoding.EncodeToString(sum[:])+":")
		components = append(components, "content-digest", "content-type")
	}
	// BCP derives the algorithm from the key, and forbids the alg parameter.
	config := httpsign.NewSignConfig().SignAlg(false).SetKeyID(k.ID)
	return httpsign.NewP256Signer(*k.private, config, httpsign.Headers(components...))
}

func setSignature(header http.Header, input, signature string) {
	header.Set("Signature-Input", input)
	header.Set("Signature", signature)
}
