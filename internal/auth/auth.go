// Package auth finds out which platform is calling, for which buyer, and whether it may.
package auth

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/negotiation"
)

// Message is an HTTP request as the platform sent it, before any rewrite.
type Message struct {
	Method string
	// Host is the Host header. Target has the path and the query.
	Host   string
	Target *url.URL
	Header http.Header
	Body   []byte
	// TLS is nil unless the request came to this process over TLS.
	TLS *tls.ConnectionState
	// Profile is the platform's profile URL where the body names it, as in MCP.
	Profile string
	// Dialect and Operation are what the request is for.
	Dialect   protocol.Dialect
	Operation protocol.Operation
}

// Caller is the platform behind a request.
type Caller struct {
	// Platform is the one that the request names. Unless its URL is the Identity,
	// that is a mere claim, good for negotiation alone. Approved is said of the Identity.
	negotiation.Platform
	// Identity is the URL that supplied the verifying key, or that a credential is
	// bound to; empty if anonymous.
	Identity string
	// Customer is the buyer whose token came with the request, if one did.
	Customer commerce.Customer
	// SignatureIDs has a value for each valid signature that a replay of the
	// request cannot change.
	SignatureIDs [][]byte
	// Signatures are those signatures.
	Signatures []Verified
	// Repeatable is true if one of them comes out the same whenever the same
	// request is signed.
	Repeatable bool
}

// OwnsProfile reports whether the caller has proved the profile that it names. A key
// from a Signature-Agent proves only its own source.
func (c Caller) OwnsProfile() bool { return c.URL != nil && c.Identity == c.URL.String() }

// Authenticator authenticates the requests to one shop.
type Authenticator struct {
	Platforms *negotiation.Platforms
	// Origin is the shop's public URL. Signatures made for another are invalid.
	Origin *url.URL
	// Anonymous lets in requests that have no signature at all.
	Anonymous    bool
	SignatureAge time.Duration
	Now          func() time.Time
	Policy       Policy
}

// Authenticate decides whether an operation is served, and for whom. It counts
// against the rate limits, so it is called once for each. Its errors are *protocol.Error.
func (a *Authenticator) Authenticate(ctx context.Context, message Message) (Caller, error) {
	caller, shown, err := a.identify(ctx, message)
	if err != nil {
		return Caller{}, err
	}
	// The limits come first, so that they bound the calls to the buyers' provider too.
	if failure := a.Policy.limiter.take(caller, a.Policy.registry[caller.Identity].RateLimit, a.Now()); failure != nil {
		return Caller{}, failure
	}
	if caller.Customer, err = a.customer(ctx, message, caller.Identity, shown.bearer); err != nil {
		return Caller{}, err
	}
	return caller, nil
}

// identify finds the platform. Faults of the request as a whole are found before its
// profile is fetched.
func (a *Authenticator) identify(ctx context.Context, message Message) (caller Caller, shown credentials, err error) {
	address, err := a.profileURL(message)
	if err != nil {
		return caller, shown, err
	}
	if failure := a.admit(address, message.Operation); failure != nil {
		return caller, shown, failure
	}
	signatures, err := parseSignatures(message.Header)
	if err != nil {
		return caller, shown, err
	}
	signed := len(signatures) > 0
	if shown, err = a.checkCredentials(ctx, message, address.String(), signed); err != nil {
		return caller, shown, err
	}
	if !signed && !shown.proved && !a.Anonymous && !a.Policy.isOpen(message.Operation) {
		return caller, shown, a.unproved(message)
	}
	if len(message.Header.Values("Content-Digest")) > 0 {
		if err := signing.CheckDigest(message.Header, message.Body); err != nil {
			return caller, shown, protocol.Errorf(protocol.DigestMismatch, "Content-Digest is not the SHA-256 of the body as it arrived: %v.", err)
		}
	}
	platform, err := a.Platforms.Resolve(ctx, address)
	if err != nil {
		return caller, shown, err
	}
	caller.Platform, caller.Approved = platform, false
	if signed {
		signer, failure := a.findSigner(ctx, message, signatures, platform)
		// Signatures that are all tagged for something else are no fault beside a credential.
		if failure == nil {
			caller = signer
		} else if !shown.proved || failure.Code != protocol.SignatureMissing {
			return caller, shown, failure
		}
	}
	if shown.proved {
		caller.Identity, caller.Approved = address.String(), platform.Approved
	}
	return caller, shown, nil
}

// unproved refuses a request with no credential. RFC 6750 wants a challenge for tokens, where they are taken.
func (a *Authenticator) unproved(message Message) *protocol.Error {
	failure := protocol.Errorf(protocol.SignatureMissing,
		"The request must be signed (RFC 9421) with a key from the profile's keys[]: send Signature-Input and Signature.")
	if a.Policy.platformTokens != nil {
		failure.Challenge = fmt.Sprintf("Signature realm=%[1]q, Bearer realm=%[1]q", cmp.Or(message.Dialect, protocol.BCP))
	}
	return failure
}

// findSigner follows BCP's identity resolution algorithm. The profile comes first: a
// key that is in it proves the profile, wherever else it is published.
func (a *Authenticator) findSigner(ctx context.Context, message Message, signatures []signature, platform negotiation.Platform) (Caller, *protocol.Error) {
	const name = "the profile's keys[]"
	caller, failures := a.verifyAll(message, signatures, platform.Profile, name)
	if len(caller.SignatureIDs) == 0 && slices.ContainsFunc(failures, isUnknownKey) {
		if refreshed := a.Platforms.Refresh(ctx, platform); refreshed.Profile != platform.Profile {
			platform = refreshed
			caller, failures = a.verifyAll(message, signatures, platform.Profile, name)
		}
	}
	if len(caller.SignatureIDs) > 0 {
		caller.Platform, caller.Identity = platform, platform.URL.String()
		return caller, nil
	}
	caller, byAgents := a.verifyByAgents(ctx, message, signatures, platform)
	if caller.Identity == "" {
		return Caller{}, mostTelling(append(byAgents, failures...))
	}
	return caller, nil
}

func isUnknownKey(failure *protocol.Error) bool { return failure.Code == protocol.KeyNotFound }

// mostTelling prefers the failure of a signature that was meant for us to that
// of one which, by its tag or its key, probably was not. Of equals it takes the first.
func mostTelling(failures []*protocol.Error) *protocol.Error {
	rank := []protocol.Code{
		protocol.DiscoveryBusy, protocol.ProfileNotTrusted,
		protocol.AlgorithmUnsupported, protocol.SignatureInvalid, protocol.KeyNotFound, protocol.SignatureMissing,
	}
	return slices.MinFunc(failures, func(a, b *protocol.Error) int {
		return slices.Index(rank, a.Code) - slices.Index(rank, b.Code)
	})
}
