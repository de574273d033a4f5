package gateway

import (
	"slices"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/transport/a2a"
)

func (g *Gateway) mountA2A(shop Shop) error {
	if !shop.serves(protocol.A2A) {
		return nil
	}
	server := a2a.Server(g.pipelines)
	cards, err := server.Cards(shop.credentials())
	if err != nil {
		return err
	}
	for path, card := range cards {
		g.publish(path, card)
	}
	for _, p := range g.pipelines {
		g.endpoints[p.Dialect.Path(protocol.A2A)] = server
	}
	g.transports = append(g.transports, protocol.A2A)
	return nil
}

func (s Shop) credentials() a2a.Credentials {
	taken := a2a.Credentials{BuyerToken: s.linksIdentities(), NoGuests: slices.Contains(s.scopes(), protocol.Checkout+":manage")}
	for _, platform := range s.Config.Platforms {
		taken.APIKey = taken.APIKey || len(platform.APIKeys) > 0
		taken.Certificate = taken.Certificate || len(platform.Certificates) > 0 || platform.ClientCA != ""
		taken.PlatformToken = taken.PlatformToken || len(platform.OAuthClients) > 0
	}
	return taken
}
