package negotiation

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func (r *rig) keys(format KeyFormat, address *url.URL) error {
	_, err := r.platforms.Keys(r.t.Context(), KeyQuery{Format: format, URL: address, KeyID: "k", Refuses: func(*url.URL) bool { return false }})
	return err
}

func TestKeySourcesAreUnderTheGuardAndTheBudget(t *testing.T) {
	r := newRig(t, config.Discovery{})
	plain, secure := r.address("/keys"), r.address("/keys")
	secure.Scheme = "https"
	r.platforms = r.view(config.Shop{})
	for _, format := range []KeyFormat{JWKS, ClientMetadata, Directory} {
		if _, err := r.platforms.ParseKeyURL(format, r.server.URL); err == nil {
			t.Errorf("%s may use plain HTTP", format)
		}
		wantCode(t, r.keys(format, secure), protocol.InvalidProfileURL)
	}
	// No public host is at hand to serve client metadata, so it is put in the cache.
	outer := secure.JoinPath("agent")
	for inner, code := range map[*url.URL]protocol.Code{secure.JoinPath("inner"): protocol.InvalidProfileURL, plain: protocol.ProfileMalformed} {
		r.cache.strangers.save(r.platforms.key(Platform{URL: outer, format: ClientMetadata}),
			&record{profile: &Profile{keysURL: inner.String()}, freshUntil: r.cache.now().Add(time.Hour)})
		if content := wantCode(t, r.keys(ClientMetadata, outer), code).Content; !strings.Contains(content, "jwks") {
			t.Errorf("%q is not about the jwks_uri", content)
		}
	}
	r.wantFetches(0)

	r = newRig(t, config.Discovery{FetchesPerMinute: 6})
	r.wantVersion("/p", first)
	wantCode(t, r.keys(JWKS, r.address("/keys")), protocol.DiscoveryBusy)
}

func TestAFetchOfKeysTimesOut(t *testing.T) {
	r := newRig(t, config.Discovery{})
	r.platforms = r.view(config.Shop{Development: true, Timeouts: config.Timeouts{Profile: config.Duration(20 * time.Millisecond)}})
	r.serve(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	if content := wantCode(t, r.keys(JWKS, r.address("/keys")), protocol.ProfileUnreachable).Content; !strings.Contains(content, "timed out") {
		t.Errorf("%q does not give the cause", content)
	}
}

func TestADocumentFetchedForItsKeysIsNeverTakenForAProfile(t *testing.T) {
	r := newRig(t, config.Discovery{})
	r.publish(object{"keys": []object{}})
	if err := r.keys(JWKS, r.address("/p")); err != nil {
		t.Fatal(err)
	}
	r.wantFailure("/p", protocol.ProfileMalformed)
}
