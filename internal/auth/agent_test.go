package auth_test

import (
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func TestABadAgentHeaderIsRefusedWithoutAFetch(t *testing.T) {
	r := newRig(t)
	for value, cause := range map[string]string{
		"":                                 "with the quotes",
		"profile":                          "with the quotes",
		"profile=" + r.profileURL:          "with the quotes",
		`profile=("` + r.profileURL + `")`: "with the quotes",
		`url="` + r.profileURL + `"`:       "with the quotes",
		`profile="` + r.profileURL:         "with the quotes",
		`profile="/profile"`:               "absolute",
	} {
		message := r.post()
		message.Header.Set(protocol.AgentHeader, value)
		r.key.add(message, signing{})
		r.refuses(message, protocol.InvalidProfileURL, cause)
	}
	message := r.post()
	message.Header.Del(protocol.AgentHeader)
	r.refuses(message, protocol.InvalidProfileURL, "missing")
	r.wantFetches(0)
}

func TestTheIdentityIsTheNormalisedProfileURL(t *testing.T) {
	r := newRig(t)
	message := r.post()
	message.Header.Set(protocol.AgentHeader, `version="1", profile="`+strings.Replace(r.profileURL, "http", "HTTP", 1)+`#main";x=1`)
	r.key.add(message, signing{})
	if !r.accepts(message).Approved {
		t.Error("the platform is not Approved under another spelling")
	}
}

func TestTheAgentMayBeSentAndCoveredUnderItsOldName(t *testing.T) {
	r := newRig(t)
	agent, other := `profile="`+r.profileURL+`"`, `profile="`+r.profileURL+`/other"`
	old := signing{without: []string{"bcp-agent"}, with: []string{"ucp-agent"}, values: map[string]string{"ucp-agent": agent}}

	message := r.signed(r.key, old)
	r.accepts(message)
	if message.Header.Get(protocol.OldAgentHeader) != "" {
		t.Error("the request's header was changed")
	}
	// The other profile has the same key, so only the signature tells them apart.
	message.Header.Set(protocol.AgentHeader, other)
	r.refuses(message, protocol.SignatureInvalid, "does not verify")
	message.Header.Set(protocol.OldAgentHeader, agent)
	r.refuses(message, protocol.InvalidProfileURL, "different profiles")
	message.Header.Set(protocol.AgentHeader, agent)
	r.accepts(message)
	message.Header.Del(protocol.AgentHeader)
	r.accepts(message)
}
