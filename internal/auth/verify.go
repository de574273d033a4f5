package auth

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
)

const (
	webBotAuthTag = "web-bot-auth"
	// clockSkew is how far ahead of ours a signer's clock may be.
	clockSkew = 5 * time.Minute
)

// keyring is a profile, or the keys of a Signature-Agent.
type keyring interface {
	Key(id string) (signing.PublicKey, bool)
}

// verifyAll goes on past the first valid signature: a replay could leave that
// one out and pass for a new request. Errors call the keyring by its name.
func (a *Authenticator) verifyAll(message Message, signatures []signature, keys keyring, name string) (caller Caller, failures []*protocol.Error) {
	for _, s := range signatures {
		base, failure := a.verify(message, s, keys, name)
		if failure != nil {
			failures = append(failures, failure)
			continue
		}
		key, _ := keys.Key(s.keyID())
		caller.SignatureIDs = append(caller.SignatureIDs, s.id())
		caller.Signatures = append(caller.Signatures, Verified{Key: key, signature: s, base: base})
		caller.Repeatable = caller.Repeatable || s.repeatable(key)
	}
	return caller, failures
}

// verify judges one signature, and returns its base.
func (a *Authenticator) verify(message Message, s signature, keys keyring, name string) ([]byte, *protocol.Error) {
	if len(s.Input.Items) == 0 || len(s.Input.Items) > maxComponents {
		return nil, s.refuse(protocol.SignatureInvalid, "Signature-Input must give it a list of 1 to %d components", maxComponents)
	}
	tag, tagged := signing.Parameter[string](s.Signature, "tag")
	if tagged && tag != webBotAuthTag {
		return nil, s.refuse(protocol.SignatureMissing, "the tag %.40q marks it as meant for something else; sign with no tag", tag)
	}
	keyID := s.keyID()
	if keyID == "" {
		return nil, s.refuse(protocol.SignatureInvalid, "it has no keyid")
	}
	key, found := keys.Key(keyID)
	if !found {
		return nil, s.refuse(protocol.KeyNotFound, "%s has no signing key with the kid %.100q", name, keyID)
	}
	if key.Unusable != nil {
		return nil, s.refuse(protocol.AlgorithmUnsupported, "the key %.100q cannot be used: %v", keyID, key.Unusable)
	}
	if tagged && keyID != key.Thumbprint {
		return nil, s.refuse(protocol.SignatureInvalid, "with the tag %s, keyid must be the key's RFC 7638 thumbprint, %s", tag, key.Thumbprint)
	}
	if alg, stated := signing.Parameter[string](s.Signature, "alg"); stated && alg != key.Algorithm {
		return nil, s.refuse(protocol.SignatureInvalid, "alg is %.40q, but the key is for %s", alg, key.Algorithm)
	}
	if failure := a.checkForm(message, s); failure != nil {
		return nil, failure
	}
	return a.check(message, s, key)
}

// checkForm finds the faults that have nothing to do with the key.
func (a *Authenticator) checkForm(message Message, s signature) *protocol.Error {
	if missing := uncovered(message, s); len(missing) > 0 {
		return s.refuse(protocol.SignatureInvalid, "it must also cover %s", strings.Join(missing, ", "))
	}
	if s.coveredBytes(message) > maxHeaderBytes {
		return s.refuse(protocol.SignatureInvalid, "it covers more than %d KiB of headers", maxHeaderBytes>>10)
	}
	if fault := a.untimely(s); fault != "" {
		return s.refuse(protocol.SignatureInvalid, "%s", fault)
	}
	return nil
}

// uncovered lists the components that the signature should cover and does not.
func uncovered(message Message, s signature) (missing []string) {
	sent := func(name string) bool { return len(message.Header.Values(name)) > 0 }
	need := func(component string, needed, coveredOtherwise bool) {
		if needed && !coveredOtherwise && !s.covers(component) {
			missing = append(missing, component)
		}
	}
	need("@method", true, false)
	need("@authority", true, false)
	need("@path", true, false)
	need("@query", message.Target.RawQuery != "", false)
	// With no header, the profile is named in the body, which is covered.
	need(strings.ToLower(message.Dialect.AgentHeader()), sent(protocol.AgentHeader) || sent(protocol.OldAgentHeader), s.covers("ucp-agent") || s.covers("bcp-agent"))
	need("signature-agent", sent("Signature-Agent"), s.coversMember("signature-agent", s.Label))
	need("idempotency-key", sent("Idempotency-Key"), false)
	need("content-digest", len(message.Body) > 0, false)
	need("content-type", len(message.Body) > 0, false)
	return missing
}

// untimely tells what is wrong with the signature's times. Both are optional.
func (a *Authenticator) untimely(s signature) string {
	now := a.Now()
	if expires, stated := signing.Parameter[int64](s.Signature, "expires"); stated && now.Unix() > expires {
		return "it has expired"
	}
	created, stated := signing.Parameter[int64](s.Signature, "created")
	switch {
	case !stated:
		return ""
	case created > now.Add(clockSkew).Unix():
		return "created is in the future; it counts seconds since 1970"
	case created < now.Add(-a.SignatureAge).Unix():
		return fmt.Sprintf("it was created more than %s ago", a.SignatureAge)
	}
	return ""
}

// check verifies the signature as one made for the shop's public origin. The
// Host header is no guide to that: a proxy may have replaced it, and a request
// signed for another shop would bring its own.
func (a *Authenticator) check(message Message, s signature, key signing.PublicKey) ([]byte, *protocol.Error) {
	request := signing.Message{Method: message.Method, Scheme: a.Origin.Scheme, Target: message.Target, Header: message.Header}
	if s.covers("ucp-agent") && message.Header.Get(protocol.OldAgentHeader) == "" {
		request.Header = message.Header.Clone()
		request.Header[http.CanonicalHeaderKey(protocol.OldAgentHeader)] = message.Header.Values(protocol.AgentHeader)
	}
	authorities := []string{a.Origin.Host}
	// Some libraries sign the Host header as it is, with capitals or ":443".
	if message.Host != a.Origin.Host && protocol.NormalAuthority(a.Origin.Scheme, message.Host) == a.Origin.Host {
		authorities = append(authorities, message.Host)
	}
	var mismatch error
	for _, request.Authority = range authorities {
		base, err := request.Base(s.Input)
		if err != nil {
			return nil, s.refuse(protocol.SignatureInvalid, "%.200v", err)
		}
		if mismatch = key.Verify(base, s.Value); mismatch == nil {
			return base, nil
		}
	}
	return nil, s.refuse(protocol.SignatureInvalid, "it does not verify for @authority %s and @path %.200s (%.200v); ECDSA values are raw r||s, not DER",
		a.Origin.Host, message.Target.EscapedPath(), mismatch)
}
