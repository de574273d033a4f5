package caddymodule

import (
	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/host"
)

func init() {
	caddy.RegisterModule(new(MappingShop))
	for _, name := range mapping.Presets() {
		caddy.RegisterModule(&PresetShop{preset: name})
	}
}

// MappingShop reaches a shop through a mapping file.
//
//	shop mapping <file> <url> {
//		<setting> <value>
//	}
type MappingShop struct {
	// File is the mapping file. A relative name starts at Caddy's working
	// directory.
	File string `json:"file"`
	MappedAPI
}

// PresetShop reaches a shop through a mapping that ships with the gateway.
//
//	shop <preset> <url> {
//		<setting> <value>
//	}
type PresetShop struct {
	MappedAPI
	preset string
}

// MappedAPI is where a mapping is applied. Values may hold {env.NAME} and
// {file.PATH}.
type MappedAPI struct {
	// URL is the address that the mapping's paths are added to.
	URL string `json:"url"`
	// Settings are the values of the settings that the mapping declares.
	Settings map[string]string `json:"settings,omitempty"`
}

// CaddyModule returns the Caddy module information.
func (*MappingShop) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "bcp.shops.mapping", New: func() caddy.Module { return new(MappingShop) }}
}

// CaddyModule returns the Caddy module information.
func (p *PresetShop) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: caddy.ModuleID("bcp.shops." + p.preset), New: func() caddy.Module { return &PresetShop{preset: p.preset} }}
}

// NewShop implements adapters.Factory.
func (m *MappingShop) NewShop(h host.Host) (adapters.Shop, error) {
	return mapping.New(mapping.Config{File: m.File, URL: m.URL, Settings: m.Settings}, h)
}

// NewShop implements adapters.Factory.
func (p *PresetShop) NewShop(h host.Host) (adapters.Shop, error) {
	return mapping.New(mapping.Config{Preset: p.preset, URL: p.URL, Settings: p.Settings}, h)
}

// UnmarshalCaddyfile implements caddyfile.Unmarshaler.
func (m *MappingShop) UnmarshalCaddyfile(d *caddyfile.Dispenser) error {
	d.Next()
	if !d.AllArgs(&m.File, &m.URL) {
		return d.Err("shop mapping takes a mapping file and the address of the shop's API")
	}
	return m.readSettings(d)
}

// UnmarshalCaddyfile implements caddyfile.Unmarshaler.
func (p *PresetShop) UnmarshalCaddyfile(d *caddyfile.Dispenser) error {
	d.Next()
	if !d.AllArgs(&p.URL) {
		return d.Errf("shop %s takes the address of the shop", p.preset)
	}
	return p.readSettings(d)
}

func (m *MappedAPI) readSettings(d *caddyfile.Dispenser) error {
	for d.NextBlock(0) {
		name := d.Val()
		var value string
		if !d.AllArgs(&value) {
			return d.Errf("%s takes one value; put quotes around one that has spaces", name)
		}
		if err := putOnce(&m.Settings, name, value); err != nil {
			return d.WrapErr(err)
		}
	}
	return nil
}
