package workbench

import (
	"strings"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/mask"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

// Target is an adapter and the shop that it is configured for.
type Target struct {
	create func(host.Host) (adapters.Shop, error)
	host   host.Host
	// url tells one shop from another. It and the secrets may hold {env.NAME}.
	url     string
	secrets []secret
}

type secret struct{ name, value string }

// MappingTarget is a mapping or a preset, which says itself what is secret.
func MappingTarget(cfg mapping.Config, h host.Host) (Target, error) {
	target := Target{create: func(h host.Host) (adapters.Shop, error) { return mapping.New(cfg, h) }, host: h, url: cfg.URL}
	settings, err := mapping.DeclaredSettings(cfg, h)
	for _, setting := range settings {
		if setting.Secret || mask.IsCredential(setting.Name) {
			target.secrets = append(target.secrets, secret{setting.Name, cfg.Settings[setting.Name]})
		}
	}
	return target, err
}

// AdapterTarget is any other adapter. Of its JSON configuration, a value counts as
// secret if it is named like a credential, or comes from the environment or a file.
func AdapterTarget(create func(host.Host) (adapters.Shop, error), configuration []byte, h host.Host) (Target, error) {
	settings, err := tree.FromJSON(string(configuration))
	target := Target{create: create, host: h, url: settings.Get("url").Value}
	for name, value := range settings.Without("url").Leaves() {
		if mask.IsCredential(name) || strings.HasSuffix(name, "key") || strings.Contains(value, "{env.") || strings.Contains(value, "{file.") {
			target.secrets = append(target.secrets, secret{name, value})
		}
	}
	return target, err
}

// mask hides what the configuration holds. An origin's headers are how the gateway
// gets past a firewall.
func (t Target) mask() *mask.Mask {
	m := &mask.Mask{}
	for _, s := range t.secrets {
		value, _ := t.host.Resolve(s.value) // Making the adapter reports what cannot be resolved.
		m.Add(s.name, value)
	}
	for name, value := range tree.FromFields(t.host.Origin.Header).Leaves() {
		m.AddNamed(name, value)
	}
	return m
}

func (t Target) address() string {
	address, _ := t.host.Resolve(t.url)
	return strings.TrimSuffix(address, "/")
}
