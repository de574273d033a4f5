package evidence

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
)

func (v *verification) checkSignature(r Record, s Signature) {
	if s.Base == "" {
		v.unproven("signature", "what it signed held a secret, and is not in the file")
		return
	}
	key, none := keyOf(s.Key), signing.PublicKey{}
	if !v.add("signature", key, key.Verify([]byte(s.Base), s.Value), "this key signed the base; the file says it is that of "+cmp.Or(r.Identity, "an anonymous agent")) {
		return
	}
	base, request := readBase(s.Base), r.Request
	if !v.add("request", none, base.describes(request), "the base is that of "+request.Method+" "+request.URL) {
		return
	}
	if request.Redacted {
		v.unproven("body", "it was redacted, so the signed digest cannot be compared")
	} else if !v.add("body", none, base.digests(request.Body), "it is the one that was signed") {
		return
	}
	v.checkSubject(request)
}

// checkSubject asks whether a signed request is about this sale, and not another by the same platform.
func (v *verification) checkSubject(request Request) {
	id := v.file.Order.CheckoutID
	_, rest, inPath := strings.Cut(request.URL, "/checkout-sessions/")
	rest, _, _ = strings.Cut(rest, "?")
	named, _, _ := strings.Cut(rest, "/")
	switch {
	case !strings.HasPrefix(request.URL, v.file.Seller.URL+"/"):
		v.unproven("subject", "the request went to another address than the seller's present one")
	case inPath && named != id:
		v.add("subject", signing.PublicKey{}, errors.New("the request is for another checkout"), "")
	case inPath || (id != "" && !request.Redacted && strings.Contains(request.Body, id)):
		v.add("subject", signing.PublicKey{}, nil, "what was signed names checkout "+id)
	default:
		v.unproven("subject", "what can be checked of the request does not name the checkout")
	}
}

// base has the components of an RFC 9421 signature base that are covered whole.
type base map[string]string

func readBase(text string) base {
	components := base{}
	for line := range strings.SplitSeq(text, "\n") {
		identifier, value, _ := strings.Cut(line, ": ")
		name, flags, _ := strings.Cut(identifier, ";")
		switch name = strings.Trim(name, `"`); {
		// Written anew, a digest is still a digest; another header could not be compared.
		case flags == "", flags == "sf" && name == "content-digest":
			components[name] = value
		case flags == "bs":
			components[name] = unwrap(value)
		}
	}
	return components
}

// unwrap reads a header whose lines were signed as byte sequences.
func unwrap(value string) string {
	lines := strings.Split(value, ", ")
	for i, line := range lines {
		decoded, _ := base64.StdEncoding.DecodeString(strings.Trim(line, ":")) // a bad one then matches nothing
		lines[i] = string(decoded)
	}
	return strings.Join(lines, ", ")
}

func (b base) describes(request Request) error {
	target, err := url.Parse(request.URL)
	if err != nil {
		return errors.New("the request's URL cannot be read")
	}
	var differing []string
	compare := func(name, signed, recorded string) {
		if signed != recorded {
			differing = append(differing, name)
		}
	}
	compare("method", b["@method"], request.Method)
	compare("authority", protocol.NormalAuthority(target.Scheme, b["@authority"]), protocol.NormalAuthority(target.Scheme, target.Host))
	compare("path", b["@path"], target.EscapedPath())
	compare("query", strings.TrimPrefix(b["@query"], "?"), target.RawQuery)
	for name, recorded := range request.Header {
		if signed, covered := b[strings.ToLower(name)]; covered && !strings.EqualFold(name, "content-digest") {
			compare(name, signed, recorded)
		}
	}
	if slices.Sort(differing); differing != nil {
		return fmt.Errorf("the base is that of a request with another %s", strings.Join(differing, ", "))
	}
	return nil
}

// digests goes by the digest that was signed, not by the recorded header.
func (b base) digests(body string) error {
	digest, covered := b["content-digest"]
	if (covered || body != "") && signing.CheckDigest(http.Header{"Content-Digest": {digest}}, []byte(body)) != nil {
		return errors.New("it is not the one whose digest was signed")
	}
	return nil
}
