package auth

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"time"

	"github.com/dunglas/httpsfv"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/negotiation"
)

const (
	// maxKeySources bounds the fetches that one request can cause.
	maxKeySources = 3
	maxValidity   = 24 * time.Hour
)

// keySource is a member of Signature-Agent.
type keySource struct {
	format negotiation.KeyFormat
	// address is that of the document, normalised. It is the identity of its keys' holder.
	address string
}

// verifyByAgents tries the Web Bot Auth signatures whose keys the profile lacks. The
// first source that verifies one is the caller, who has proved nothing about the profile.
func (a *Authenticator) verifyByAgents(ctx context.Context, message Message, signatures []signature, platform negotiation.Platform) (_ Caller, failures []*protocol.Error) {
	if lines := message.Header.Values("Signature-Agent"); len(lines) == 0 || size(lines) > maxHeaderBytes {
		return Caller{}, nil
	}
	var sources []keySource
	bySource := map[keySource][]signature{}
	for _, s := range signatures {
		if _, inProfile := platform.Profile.Key(s.keyID()); inProfile || !s.isBotAuth() || s.keyID() == "" || len(s.Input.Items) > maxComponents {
			continue
		}
		source, failure := a.sourceOf(message, s)
		switch {
		case failure != nil:
			failures = append(failures, failure)
		case source == keySource{negotiation.JWKS, platform.URL.String()}:
			// It is the profile, which has been tried.
		case slices.Contains(sources, source):
			bySource[source] = append(bySource[source], s)
		case len(sources) < maxKeySources:
			sources, bySource[source] = append(sources, source), []signature{s}
		}
	}
	for _, source := range sources {
		keys, failure := a.keysOf(ctx, source, bySource[source], message.Operation)
		if failure != nil {
			failures = append(failures, failure)
			continue
		}
		caller, failed := a.verifyAll(message, bySource[source], keys, "the key set of its Signature-Agent")
		if len(caller.SignatureIDs) > 0 {
			caller.Platform, caller.Identity = platform, source.address
			caller.Approved = keys.Approved()
			return caller, nil
		}
		failures = append(failures, failed...)
	}
	return Caller{}, failures
}

// sourceOf finds all that is wrong with a signature and can be told without a fetch.
func (a *Authenticator) sourceOf(message Message, s signature) (keySource, *protocol.Error) {
	if failure := a.checkForm(message, s); failure != nil {
		return keySource{}, failure
	}
	created, hasCreated := signing.Parameter[int64](s.Signature, "created")
	expires, hasExpires := signing.Parameter[int64](s.Signature, "expires")
	if !hasCreated || !hasExpires || expires-created > int64(maxValidity.Seconds()) {
		return keySource{}, s.refuse(protocol.SignatureInvalid, "its key is not in the profile, so it needs created and expires, at most 24 hours apart")
	}
	var item httpsfv.Item
	if members, err := httpsfv.UnmarshalDictionary(message.Header.Values("Signature-Agent")); err == nil {
		member, _ := members.Get(s.Label)
		item, _ = member.(httpsfv.Item)
	}
	text, isString := item.Value.(string)
	if !isString {
		return keySource{}, s.refuse(protocol.KeyNotFound, `its key is not in the profile, and Signature-Agent has no member %.40s="https://…"`, s.Label)
	}
	format := negotiation.Directory
	if stated, found := item.Params.Get("type"); found {
		token, _ := stated.(httpsfv.Token)
		format = negotiation.KeyFormat(token)
	}
	address, err := a.Platforms.ParseKeyURL(format, text)
	if err != nil {
		return keySource{}, s.refuse(protocol.KeyNotFound, "its key is not in the profile, and its Signature-Agent cannot be used: %v", err)
	}
	return keySource{format, address.String()}, nil
}

func (a *Authenticator) keysOf(ctx context.Context, source keySource, signatures []signature, operation protocol.Operation) (keys negotiation.KeySet, _ *protocol.Error) {
	address, err := url.Parse(source.address)
	if err == nil {
		if failure := a.admit(address, operation); failure != nil {
			return keys, failure
		}
		keys, err = a.Platforms.Keys(ctx, negotiation.KeyQuery{
			Format: source.format, URL: address, KeyID: signatures[0].keyID(), Refuses: a.Policy.denies,
		})
	}
	if err == nil {
		return keys, nil
	}
	failure, _ := errors.AsType[*protocol.Error](err)
	if failure == nil {
		return keys, signatures[0].refuse(protocol.KeyNotFound, "its Signature-Agent is malformed")
	}
	if failure.Code == protocol.DiscoveryBusy || failure.Code == protocol.ProfileNotTrusted {
		return keys, failure
	}
	return keys, protocol.Errorf(protocol.KeyNotFound, "Signature %.40q: its key is not in the profile, and its Signature-Agent gave no keys. %s", signatures[0].Label, failure.Content)
}
