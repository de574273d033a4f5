package signing

import (
	"errors"
	"net/http"
	"sync"

	"github.com/lestrrat-go/jwx/v4/jwa"
	"github.com/lestrrat-go/jwx/v4/jws"
	"github.com/yaronf/httpsign"
)

// httpsign shows a signature base only to a verifier. So here is an algorithm that notes
// what it is shown, and verifies nothing. A second way to build the base could differ.
type notedBase struct{ text string }

var notingAlgorithm = sync.OnceValues(func() (jwa.SignatureAlgorithm, error) {
	algorithm := jwa.NewSignatureAlgorithm("caddy-bcp-base")
	return algorithm, errors.Join(jwa.RegisterSignatureAlgorithm(algorithm), jws.RegisterVerifier(algorithm, jws.VerifierFunc(func(key any, base, _ []byte) error {
		if noted, ours := key.(*notedBase); ours {
			noted.text = string(base)
		}
		return errors.New("this algorithm verifies nothing")
	})))
})

// BaseOf returns what one of a request's signatures has signed (RFC 9421, section 2.5).
func BaseOf(label string, request *http.Request) (string, error) {
	algorithm, err := notingAlgorithm()
	if err != nil {
		return "", err
	}
	var noted notedBase
	verifier, err := httpsign.NewJWSVerifierWithAlg(nil, algorithm, &noted, mathematicsOnly(), httpsign.Fields{})
	if err != nil {
		return "", err
	}
	if err := httpsign.VerifyRequest(label, *verifier, request); noted.text == "" {
		return "", err
	}
	return noted.text, nil
}
