package bcp

import (
	"encoding/json/jsontext"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// Listing is what a profile says besides its offer.
type Listing struct {
	Transports []protocol.Transport
	Keys       []jsontext.Value
}

// RenderProfile writes the business profile of one version. Only that of the
// current version links to the others.
func RenderProfile(offers protocol.Offers, version string, listing Listing, business Business) ([]byte, error) {
	offer := offers[version]
	dialect := offer.Dialect
	declared := envelope{
		Version:           version,
		Services:          registry{dialect.WireName(protocol.Shopping): servicesOf(offer, listing.Transports, business.Origin)},
		Capabilities:      capabilitiesOf(offer, business),
		Handlers:          handlersOf(offer.Whole(), ""),
		SupportedVersions: map[string]string{},
	}
	for other := range offers {
		if version == dialect.Current() && other != version {
			declared.SupportedVersions[other] = business.Origin + dialect.ProfilePath(other)
		}
	}
	profile := struct {
		UCP  envelope         `json:"ucp"`
		Keys []jsontext.Value `json:"keys"`
		// UCP's older version, and BCP platforms that come from it, look for the keys here. They
		// verify a webhook by the well-known profile, whichever version that describes.
		SigningKeys []jsontext.Value `json:"signing_keys,omitempty"`
	}{declared, listing.Keys, listing.Keys}
	return wire.Marshal(profile)
}

// RenderCapabilities writes an offer's capabilities as its profile lists them.
func RenderCapabilities(offer protocol.Offer, business Business) ([]byte, error) {
	return wire.Marshal(capabilitiesOf(offer, business))
}

func servicesOf(offer protocol.Offer, transports []protocol.Transport, origin string) (services []entity) {
	site := offer.Dialect.Site(offer.Version)
	for _, transport := range transports {
		service := entity{
			Version: offer.Version, Transport: string(transport),
			Endpoint: origin + offer.Dialect.Path(transport), Spec: site + "/specification/overview",
		}
		switch transport {
		case protocol.REST:
			service.Schema = site + "/services/shopping/rest.openapi.json"
		case protocol.MCP:
			service.Schema = site + "/services/shopping/mcp.openrpc.json"
		case protocol.A2A:
			service.Endpoint = origin + offer.Dialect.CardPath(offer.Version)
		case protocol.Embedded:
			service.Endpoint, service.Schema, service.Config = "", site+"/services/shopping/embedded.openrpc.json", embeddedConfigOf(offer.Whole())
		}
		services = append(services, service)
	}
	return services
}

func capabilitiesOf(offer protocol.Offer, business Business) registry {
	capabilities := registry{}
	for _, capability := range offer.Capabilities {
		declared := declarationOf(capability, offer)
		declared.Config = configOf(capability.Name, offer.Dialect, business)
		name := offer.Dialect.WireName(capability.Name)
		for _, declared.Version = range capability.Versions {
			capabilities[name] = append(capabilities[name], declared)
		}
	}
	return capabilities
}

// folderOf is where a capability's page is. The new UCP sorts them, and the others do not.
func folderOf(capability protocol.Capability, service string, offer protocol.Offer) string {
	switch {
	case !offer.Whole().IsNewUCP():
		return ""
	case len(capability.Extends) > 0:
		return service + "/extensions/"
	default:
		return service + "/"
	}
}

func declarationOf(capability protocol.Capability, offer protocol.Offer) entity {
	site := offer.Dialect.Site(offer.Version)
	service, name, _ := strings.Cut(strings.TrimPrefix(capability.Name, "br.dev.bcp."), ".")
	declared := entity{
		Spec:   site + "/specification/" + folderOf(capability, service, offer) + strings.NewReplacer("_", "-", ".", "/").Replace(name),
		Schema: site + "/schemas/" + service + "/" + strings.ReplaceAll(name, ".", "_") + ".json",
	}
	switch capability.Name {
	case protocol.AP2Mandate:
		declared.Spec += "s"
	case protocol.MovedAP2Mandate:
		declared.Spec = site + "/specification/payment/extensions/ap2-mandates"
	}
	if vendor := capability.Vendor; vendor != nil {
		declared = entity{Spec: vendor.SpecURL, Schema: vendor.SchemaURL}
	}
	var parents []string
	for _, parent := range capability.Extends {
		parents = append(parents, offer.Dialect.WireName(parent))
	}
	if len(parents) == 1 {
		declared.Extends = parents[0]
	} else if len(parents) > 1 {
		declared.Extends = parents
	}
	return declared
}

// configOf is nil for a capability that has no settings to publish.
func configOf(capability string, dialect protocol.Dialect, business Business) any {
	switch capability {
	case protocol.Returns:
		return struct {
			Days    int    `json:"withdrawal_period_days,omitzero"`
			Channel string `json:"request_channel,omitempty"`
		}{business.WithdrawalDays, business.ReturnsChannel}
	case protocol.AP2Mandate, protocol.MovedAP2Mandate:
		return object{"vp_formats_supported": object{"dc+sd-jwt": object{}}}
	case protocol.IdentityLinking:
		return linkingConfigOf(business.Scopes, dialect)
	}
	return nil
}
