package doctor

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/negotiation"
)

const exportAgain = "If it is a copy, export it again with `caddy bcp profile`. If a CDN caches it, purge that. Otherwise the URL leads to another gateway."

// checkProfile looks at the gateway's own origin or at the storefront's, where a copy may be.
func (p publicExam) checkProfile(ctx context.Context, topic Topic, origin string, dialect protocol.Dialect) Finding {
	reply, err := p.fetch(ctx, topic.Subject, "")
	const offer = "Have the shop proxy this path to the gateway, or serve what `caddy bcp profile` prints there, with no redirect."
	const unfound = "agents do not find the gateway from the shop's own domain"
	switch own := origin == p.Config.URL; {
	case !own && err != nil:
		return topic.Warn(offer, "%s: %v", unfound, err)
	case !own && (reply.Status != http.StatusOK || reply.IsPage()):
		return topic.Warn(offer, "%s: %s", unfound, describe(reply))
	case err != nil || (p.Stopped && reply.Status >= 500):
		return p.unreached(topic, err)
	case reply.Status == http.StatusServiceUnavailable && bytes.Contains(reply.Body, []byte(protocol.GatewayUnavailable)):
		return topic.Fail(unavailableCure, unavailable)
	case reply.Status != http.StatusOK || reply.IsPage():
		return topic.Fail(passOn, "%s", describe(reply))
	}
	profile, err := negotiation.ParseProfile(reply.Body)
	if err != nil {
		return topic.Fail("Serve what `caddy bcp profile` prints, byte for byte, with no byte order mark.", "it is not a valid profile: %.300s", err.Error())
	}
	if endpoint := p.foreignEndpoint(reply.Body); endpoint != "" {
		return topic.Fail(exportAgain, "it sends agents to %.200q, and the gateway is at %s", originOf(endpoint, "no URL"), p.Config.URL)
	}
	published, err := p.Published(ctx)
	if err != nil {
		return topic.Skip("it is valid, but there are no keys to compare: %v", err)
	}
	unlisted, foreign := keysNotIn(published.Keys, profile.Keys()), keysNotIn(profile.Keys(), published.Keys)
	current := published.Documents[dialect.ProfilePath(dialect.Current())]
	switch signer := published.Keys[0].ID; {
	case slices.Contains(unlisted, signer):
		return topic.Fail(exportAgain, "it is stale: it lacks the key %s, which signs now, so platforms refuse replies and webhooks", signer)
	case len(foreign) > 0:
		return topic.Fail(exportAgain, "it is stale: it has the key %.100q, which the gateway has revoked or retired", foreign[0])
	case len(unlisted) > 0:
		return topic.Warn(exportAgain, "it is stale: it lacks the key %s, which is about to sign or signed lately", unlisted[0])
	case current != nil && !sameJSON(current, reply.Body):
		return topic.Warn(exportAgain, "it is stale: it has the gateway's keys, but not its present settings")
	}
	return judgeHeaders(topic, reply)
}

func (p publicExam) foreignEndpoint(body []byte) string {
	var profile struct {
		UCP struct {
			Services map[string][]struct {
				Endpoint string `json:"endpoint"`
			} `json:"services"`
		} `json:"ucp"`
	}
	_ = json.Unmarshal(body, &profile) // an endpoint that is no text shows as a difference in the settings
	for _, services := range profile.UCP.Services {
		for _, service := range services {
			if service.Endpoint != "" && !strings.HasPrefix(service.Endpoint, p.Config.URL+"/") {
				return service.Endpoint
			}
		}
	}
	return ""
}

func keysNotIn(keys, others []signing.PublicKey) (ids []string) {
	for _, key := range keys {
		if !slices.ContainsFunc(others, func(other signing.PublicKey) bool { return other.ID == key.ID && other.Thumbprint == key.Thumbprint }) {
			ids = append(ids, key.ID)
		}
	}
	return ids
}

// sameJSON lets an editor have indented a copy, or changed its line ends.
func sameJSON(a, b []byte) bool {
	first, second := jsontext.Value(a).Clone(), jsontext.Value(b).Clone()
	return first.Canonicalize() == nil && second.Canonicalize() == nil && bytes.Equal(first, second)
}

func judgeHeaders(topic Topic, reply host.Reply) Finding {
	const cure = "Serve it with the headers that `caddy bcp profile` lists."
	if kind, _, _ := mime.ParseMediaType(reply.Header.Get("Content-Type")); kind != "application/json" {
		return topic.Warn(cure, "it is current, but its Content-Type is %.100q and not application/json", kind)
	}
	caching := strings.ToLower(strings.Join(reply.Header.Values("Cache-Control"), ","))
	if !strings.Contains(caching, "max-age=") || slices.ContainsFunc([]string{"private", "no-store", "no-cache"}, func(word string) bool { return strings.Contains(caching, word) }) {
		return topic.Warn(cure, "it is current, but its Cache-Control does not let platforms keep it for a stated time")
	}
	return topic.OK("it is valid, and has this gateway's keys and endpoints")
}

// checkOtherDocuments covers agent cards, ACP's discovery, older versions and handlers.
func (p publicExam) checkOtherDocuments(ctx context.Context, topic Topic) Finding {
	published, _ := p.Published(ctx) // the profile's own finding says why there are none
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(published.Documents)), func(path string) bool {
		return path == protocol.BCP.ProfilePath(protocol.BCP.Current()) || path == protocol.UCP.ProfilePath(protocol.UCP.Current())
	})
	if published.Documents == nil {
		return topic.Skip("only a running gateway knows its other discovery documents")
	}
	var wrong []string
	for _, path := range paths {
		switch reply, err := p.fetch(ctx, p.Config.URL+path, ""); {
		case err != nil:
			return p.unreached(topic, err)
		case reply.Status != http.StatusOK:
			wrong = append(wrong, path+" gives "+describe(reply))
		case !sameJSON(reply.Body, published.Documents[path]):
			wrong = append(wrong, path+" is not the gateway's")
		}
	}
	if wrong != nil {
		return topic.Fail(passOn+" Export any copies again with `caddy bcp profile --output`.", "%s", strings.Join(wrong, "; "))
	}
	return topic.OK("the %d other discovery documents are the gateway's", len(paths))
}
