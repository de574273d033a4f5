package bcp

import (
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// envelope is the ucp member of profiles and responses.
type envelope struct {
	Version           string            `json:"version"`
	Status            string            `json:"status,omitempty"`
	SupportedVersions map[string]string `json:"supported_versions,omitempty"`
	Services          registry          `json:"services,omitzero"`
	Capabilities      registry          `json:"capabilities"`
	Handlers          registry          `json:"payment_handlers,omitzero"`
}

type registry map[string][]entity

// entity is a service, a capability or a payment handler.
type entity struct {
	ID          string           `json:"id,omitempty"`
	Version     string           `json:"version"`
	Spec        string           `json:"spec,omitempty"`
	Schema      string           `json:"schema,omitempty"`
	Transport   string           `json:"transport,omitempty"`
	Endpoint    string           `json:"endpoint,omitempty"`
	Extends     any              `json:"extends,omitempty"`
	Instruments []instrumentType `json:"available_instruments,omitempty"`
	Config      any              `json:"config,omitempty"`
}

func envelopeOf(agreement protocol.Agreement) envelope {
	written := envelope{Version: agreement.Version, Status: "success", Capabilities: registry{}}
	for _, capability := range agreement.Capabilities {
		written.Capabilities[agreement.Dialect.WireName(capability.Name)] = []entity{{Version: capability.Versions[0]}}
	}
	return written
}
