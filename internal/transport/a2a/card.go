package a2a

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"slices"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2asrv"

	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/transport"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// Cards returns the agent cards by their paths. The well-known one offers every
// extension, so it can require none; a version with a card of its own requires its own.
func (s Server) Cards(credentials Credentials) (cards map[string][]byte, err error) {
	cards = map[string][]byte{}
	var all []sdk.AgentExtension
	for _, p := range s {
		for _, version := range versionsOf(p) {
			extension, err := extensionOf(p, version)
			if err != nil {
				return nil, err
			}
			all = append(all, extension)
			if path := p.Dialect.CardPath(version); path != protocol.AgentCardPath {
				extension.Required = true
				if cards[path], err = renderCard(p, version, credentials, extension); err != nil {
					return nil, err
				}
			}
		}
	}
	if s[0].AP2 != nil {
		all = append(all, sdk.AgentExtension{URI: ap2URI, Description: "Payment by AP2 v0.1", Params: map[string]any{"roles": []string{"merchant"}}})
	}
	cards[protocol.AgentCardPath], err = renderCard(s[0], s[0].Dialect.Current(), credentials, all...)
	return cards, err
}

// versionsOf has the latest first.
func versionsOf(p *pipeline.Pipeline) []string {
	return slices.SortedFunc(maps.Keys(p.Offers), func(a, b string) int { return cmp.Compare(b, a) })
}

func extensionOf(p *pipeline.Pipeline, version string) (sdk.AgentExtension, error) {
	offer := p.Offers[version]
	offer.Capabilities = offer.Whole().For(protocol.Checkout).Capabilities
	capabilities, err := bcp.RenderCapabilities(offer, p.Business)
	return sdk.AgentExtension{
		URI:         extensionURI(p.Dialect, version),
		Description: fmt.Sprintf("Checkout by %s %s", p.Dialect.Title(), version),
		Params:      map[string]any{"capabilities": jsontext.Value(capabilities)},
	}, err
}

// renderCard writes one document with the members of both versions of A2A.
func renderCard(p *pipeline.Pipeline, version string, credentials Credentials, extensions ...sdk.AgentExtension) ([]byte, error) {
	endpoint := p.Business.Origin + p.Dialect.Path(protocol.A2A)
	skills := []sdk.AgentSkill{{ID: "checkout", Name: "Checkout", Description: instructions, Tags: []string{"shopping", "checkout"}}}
	if extensions[len(extensions)-1].URI == ap2URI {
		skills = append(skills, sdk.AgentSkill{ID: "ap2", Name: "Buy with AP2 mandates", Description: ap2Instructions, Tags: []string{"shopping", "ap2"}})
	}
	producer, writesJSON := a2av0.NewStaticAgentCardProducer(&sdk.AgentCard{
		Name: cmp.Or(p.Business.LegalName, p.Business.Origin),
		Description: "Checks out at " + p.Business.Origin + ". It takes actions in data parts, and no free text. " +
			"A platform names its profile in " + p.Dialect.AgentHeader() + ", and signs (RFC 9421) with a key from it unless it holds another credential.",
		Version: version,
		SupportedInterfaces: []*sdk.AgentInterface{
			sdk.NewAgentInterface(endpoint, sdk.TransportProtocolJSONRPC),
			{URL: endpoint, ProtocolBinding: sdk.TransportProtocolJSONRPC, ProtocolVersion: a2av0.Version},
		},
		Capabilities:         sdk.AgentCapabilities{Extensions: extensions},
		DefaultInputModes:    []string{transport.JSON},
		DefaultOutputModes:   []string{transport.JSON, "text/plain"},
		Skills:               skills,
		SecurityRequirements: credentials.requirements(),
	}).(a2asrv.AgentCardJSONProducer)
	if !writesJSON {
		return nil, errors.New("the A2A SDK cannot write a card for version 0.3")
	}
	indented, err := producer.CardJSON(context.Background())
	if err != nil {
		return nil, err
	}
	card, err := withSchemes(indented, credentials.requirements())
	return slices.Clone(card), err
}
