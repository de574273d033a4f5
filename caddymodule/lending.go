package caddymodule

import (
	"fmt"
	"log/slog"
	"net/http"

	"golang.org/x/net/http/httpguts"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/doctor"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func newHost(logger *slog.Logger) host.Host {
	system := host.System()
	system.Logger = logger
	return system
}

// behindGateway tells an adapter where its gateway is.
func behindGateway(lent host.Host, settings config.Shop, hookPath string) host.Host {
	lent.PublicURL, lent.WebhookURL, lent.CallbackURL = settings.URL, settings.URL+hookPath, settings.URL+protocol.CallbackPath
	return doctor.Overheard(lent)
}

// withOrigin tells a shop's adapter how its shop is reached.
func withOrigin(lent host.Host, origin config.Origin) (host.Host, error) {
	lent.Origin = host.Origin{Address: origin.Address, Host: origin.Host, Header: http.Header{}}
	for name, configured := range origin.Headers {
		value, err := lent.Resolve(configured)
		if err != nil {
			return lent, fmt.Errorf("origin.headers: %s: %w", name, err)
		}
		if !httpguts.ValidHeaderFieldValue(value) {
			return lent, fmt.Errorf("origin.headers: the value of %s holds a line break or another control character", name)
		}
		lent.Origin.Header.Set(name, value)
	}
	return lent, nil
}

func (h *Handler) shopHost(lent host.Host) (host.Host, error) {
	return withOrigin(behindGateway(lent, h.Shop, protocol.ShopHookPath), h.Origin)
}
