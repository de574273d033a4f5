package signing

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/dunglas/httpsfv"
)

const (
	directoryTag = "http-message-signatures-directory"
	// A stranger writes the directory, so the work is bounded.
	maxBindings          = 16
	maxBindingComponents = 8
	bindingSkew          = 5 * time.Minute
)

// Directory is the response that carried a Web Bot Auth key directory. Each of its
// keys signs it, so that nobody can list another's key as their own.
type Directory struct {
	response Message
	// untried has, by keyid, each signature that is well formed.
	untried map[string]Signature
}

// ReadDirectory checks all but the keys.
func ReadDirectory(request *http.Request, response *http.Response, body []byte, now time.Time) (*Directory, error) {
	if len(response.Header.Values("Content-Digest")) > 0 {
		if err := CheckDigest(response.Header, body); err != nil {
			return nil, errors.New("its Content-Digest is not that of its body")
		}
	}
	d := &Directory{
		response: Message{Status: response.StatusCode, Header: response.Header, Request: new(ofRequest(request))},
		untried:  map[string]Signature{},
	}
	signatures, _ := ReadSignatures(response.Header) // unreadable ones are as good as none
	for _, s := range signatures[:min(len(signatures), maxBindings)] {
		if keyID, _ := Parameter[string](s, "keyid"); isBinding(s, now) {
			d.untried[keyID] = s
		}
	}
	if len(d.untried) == 0 {
		return nil, errors.New(`each key must sign the response, covering "@authority";req, with created, an expires in the future and the tag ` + directoryTag)
	}
	return d, nil
}

func isBinding(s Signature, now time.Time) bool {
	tag, _ := Parameter[string](s, "tag")
	created, _ := Parameter[int64](s, "created")
	expires, _ := Parameter[int64](s, "expires")
	timely := created > 0 && created <= now.Add(bindingSkew).Unix() && expires >= now.Unix()
	return tag == directoryTag && timely && len(s.Input.Items) <= maxBindingComponents &&
		slices.ContainsFunc(s.Input.Items, func(item httpsfv.Item) bool {
			req, _ := item.Params.Get("req")
			return item.Value == "@authority" && req == true
		})
}

// ParseKey reads one of the directory's JWKs, and returns false unless it has signed
// the response. Its ID is its thumbprint, whatever its kid.
func (d *Directory) ParseKey(document []byte) (PublicKey, bool) {
	key, forSignatures := ParsePublicKey(withoutHTTPAlg(document))
	signature, signed := d.untried[key.Thumbprint]
	if !forSignatures || key.Unusable != nil || !signed {
		return PublicKey{}, false
	}
	delete(d.untried, key.Thumbprint)
	key.ID = key.Thumbprint
	return key, key.verifySignature(signature, d.response) == nil
}

// withoutHTTPAlg drops an alg that has RFC 9421's name for the key's algorithm, as
// directories do and JOSE does not.
func withoutHTTPAlg(document []byte) []byte {
	var published publishedKey
	var members map[string]jsontext.Value
	if json.Unmarshal(document, &published) != nil || json.Unmarshal(document, &members) != nil ||
		published.Alg != curves[[2]string{published.Type, published.Curve}].algorithm {
		return document
	}
	delete(members, "alg")
	rewritten, _ := json.Marshal(members) // what was just read can be written
	return rewritten
}

// ValidAt reports whether a time, in seconds since 1970, is within the nbf and exp
// that Web Bot Auth lets a JWK have.
func (k PublicKey) ValidAt(now int64) bool {
	return (k.notBefore == nil || float64(now) >= *k.notBefore) && (k.expires == nil || float64(now) < *k.expires)
}
