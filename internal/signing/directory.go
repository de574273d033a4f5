package signing

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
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
	// untried has, by keyid, the label of each signature that is well formed.
	untried map[string]string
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
		untried:  map[string]string{},
	}
	if inputs, err := httpsfv.UnmarshalDictionary(response.Header.Values("Signature-Input")); err == nil {
		labels := inputs.Names()
		for _, label := range labels[:min(len(labels), maxBindings)] {
			member, _ := inputs.Get(label)
			if input, isList := member.(httpsfv.InnerList); isList && isBinding(input, now) {
				keyID, _ := input.Params.Get("keyid")
				d.untried[fmt.Sprint(keyID)] = label
			}
		}
	}
	if len(d.untried) == 0 {
		return nil, errors.New(`each key must sign the response, covering "@authority";req, with created, an expires in the future and the tag ` + directoryTag)
	}
	return d, nil
}

func isBinding(input httpsfv.InnerList, now time.Time) bool {
	tag, _ := input.Params.Get("tag")
	at := func(name string) int64 {
		value, _ := input.Params.Get(name)
		number, _ := value.(int64)
		return number
	}
	timely := at("created") > 0 && at("created") <= now.Add(bindingSkew).Unix() && at("expires") >= now.Unix()
	return tag == directoryTag && timely && len(input.Items) <= maxBindingComponents &&
		slices.ContainsFunc(input.Items, func(item httpsfv.Item) bool {
			req, _ := item.Params.Get("req")
			return item.Value == "@authority" && req == true
		})
}

// ParseKey reads one of the directory's JWKs, and returns false unless it has signed
// the response. Its ID is its thumbprint, whatever its kid.
func (d *Directory) ParseKey(document []byte) (PublicKey, bool) {
	key, forSignatures := ParsePublicKey(withoutHTTPAlg(document))
	label, signed := d.untried[key.Thumbprint]
	if !forSignatures || key.Unusable != nil || !signed {
		return PublicKey{}, false
	}
	delete(d.untried, key.Thumbprint)
	key.ID = key.Thumbprint
	return key, key.verifyMessage(label, d.response) == nil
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
