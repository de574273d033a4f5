// Package sdjwt verifies SD-JWTs (RFC 9901) with their key binding, and the chains of
// them by which AP2 delegates (draft-gco-oauth-delegate-sd-jwt-00).
package sdjwt

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// Anyone can have a token checked, so the work is bounded.
const (
	mostLinks       = 6
	mostDisclosures = 1000
)

// Object is a JSON object. In its lists, an entry that was not disclosed is nil.
type Object = map[string]any

// Token is a chain of signed links: the issuer's, and then each holder's. It has been
// taken apart, and proves nothing until it is verified.
type Token struct {
	links []Link
}

// Link is one JWT with its disclosures.
type Link struct {
	// Claims have the disclosures in place.
	Claims Object
	// Contents are the disclosed entries of delegate_payload, if Delegates, or else the
	// claims alone. Only the last link can have more than one.
	Contents  []Object
	Delegates bool

	jws         signing.JWS
	text        string
	disclosures []string
	hash        func(string) string
}

// Parse reads a token in compact form.
func Parse(text string) (token Token, err error) {
	if strings.Count(text, "~") > mostDisclosures {
		return token, fmt.Errorf("it has over %d disclosures", mostDisclosures)
	}
	for part := range strings.SplitSeq(text, "~") {
		switch last := len(token.links) - 1; {
		case last < 0 || strings.Contains(part, "."):
			token.links = append(token.links, Link{text: part})
		case part != "":
			token.links[last].disclosures = append(token.links[last].disclosures, part)
		}
	}
	if len(token.links) > mostLinks {
		return token, fmt.Errorf("it has over %d links", mostLinks)
	}
	for i := range token.links {
		if err := token.links[i].read(); err != nil {
			return token, inLink(i, err)
		}
	}
	return token, nil
}

func inLink(i int, err error) error {
	if i == 0 {
		return fmt.Errorf("the issuer's JWT: %w", err)
	}
	return fmt.Errorf("key binding %d: %w", i, err)
}

func (l *Link) read() (err error) {
	if l.jws, err = signing.ParseJWS(l.text); err != nil {
		return err
	}
	if json.Unmarshal(l.jws.Payload, &l.Claims) != nil || l.Claims == nil {
		return errors.New("its payload is not a JSON object")
	}
	if l.hash, err = hashNamed(l.Claims["_sd_alg"]); err != nil {
		return err
	}
	if err := disclose(l.Claims, l.disclosures, l.hash); err != nil {
		return err
	}
	delete(l.Claims, "_sd_alg")
	delegated, delegates := l.Claims["delegate_payload"]
	if l.Delegates = delegates; !delegates {
		l.Contents = []Object{l.Claims}
		return nil
	}
	entries, _ := delegated.([]any)
	for _, entry := range entries {
		if content, disclosed := entry.(Object); disclosed {
			l.Contents = append(l.Contents, content)
		}
	}
	if len(l.Contents) == 0 {
		return errors.New("its delegate_payload discloses no object")
	}
	return nil
}

// Issuer is who the first link says has signed it. Either may be empty.
func (t Token) Issuer() (issuer, keyID string) {
	issuer, _ = t.links[0].Claims["iss"].(string)
	return issuer, t.links[0].jws.Header.KeyID
}

// Reference is the hash of the last link, made as an sd_hash is.
func (t Token) Reference() string { return t.links[len(t.links)-1].sdHash() }

// Hash is the base64url of a text's hash, by the link's own algorithm.
func (l Link) Hash(text string) string { return l.hash(text) }

// ID is the same for every presentation of the link, whatever it discloses.
func (l Link) ID() string { return l.hash(l.jws.Input) }

func (l Link) sdHash() string {
	return l.hash(strings.Join(append([]string{l.text}, l.disclosures...), "~") + "~")
}
