package caddymodule

import (
	"errors"

	"github.com/caddyserver/caddy/v2/caddyconfig"
	"github.com/caddyserver/caddy/v2/caddyconfig/httpcaddyfile"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"
)

func init() {
	registerDirective("bcp_tenants", parseTenants)
}

func parseTenants(helper httpcaddyfile.Helper) (caddyhttp.MiddlewareHandler, error) {
	helper.Next()
	t, p := new(Tenants), newParser(helper.Dispenser)
	err := p.block(settings{
		"encryption_keys": list(p, &t.EncryptionKeys),
		"allow":           list(p, &t.Allow),
		"upstream":        p.text(&t.Upstream),
		"files":           list(p, &t.Files),
		"locked":          list(p, &t.Locked),
		"defaults": func() error {
			// A parser of its own, since a handler's settings know their paths from the top.
			defaults, inner := new(Handler), newParser(p.Dispenser)
			err := inner.block(defaults.settings(inner))()
			t.Defaults = caddyconfig.JSON(defaults, nil)
			return err
		},
	})()
	if err != nil {
		return nil, err
	}
	if len(t.EncryptionKeys) == 0 {
		return nil, p.locate(errors.New("encryption_keys: is required: it encrypts the tenants' secrets; make a key with openssl rand -hex 32"))
	}
	_, err = t.provider()
	return t, p.locate(err)
}
