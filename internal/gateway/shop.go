package gateway

import (
	"cmp"
	"log/slog"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/alert"
	"github.com/caddybcp/caddy-bcp/internal/auth/oauth"
	"github.com/caddybcp/caddy-bcp/internal/guard"
	"github.com/caddybcp/caddy-bcp/internal/mandate"
	"github.com/caddybcp/caddy-bcp/internal/pages"
	"github.com/caddybcp/caddy-bcp/internal/policy"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/webhook"
	"github.com/caddybcp/caddy-bcp/pix"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// Shop is what a gateway is made from.
type Shop struct {
	// Config is resolved.
	Config  config.Shop
	Adapter adapters.Shop
	// Pix may be nil.
	// At most one of Pix, PixInShop and Sandbox is set.
	Pix       pix.Provider
	PixInShop bool
	Sandbox   *config.Sandbox
	Cards     []Card
	// Host reads the secrets and files that Config names, and reaches the servers.
	Host      host.Host
	Logger    *slog.Logger
	Suspended bool
	// Announce makes an event of an alert, and may be nil.
	Announce func(alert.Message) error

	// guarded outlasts a change of keys, and so do the rate limits in access.
	guarded      adapters.Abilities
	access       access
	policy       policy.Policy
	look         pages.Look
	issuers      mandate.Issuers
	acpWebhooks  webhook.ACP
	alertWebhook *alert.Webhook
	// offers has both dialects, since an order's webhooks go on after its dialect is
	// turned off.
	offers map[protocol.Dialect]protocol.Offers
}

// Load reads and checks all that the settings name. It calls nobody, and its error
// starts with a setting's path.
func (s *Shop) Load() (err error) {
	if err := s.loadPayments(); err != nil {
		return err
	}
	if err := s.loadAccess(); err != nil {
		return err
	}
	if s.policy, err = policy.New(s.Config.Policy); err != nil {
		return err
	}
	if s.look, err = pages.LoadLook(s.Config, s.Host.ReadFile); err != nil {
		return err
	}
	if err := s.loadOffers(); err != nil {
		return err
	}
	if s.alertWebhook, err = alert.LoadWebhook(s.Config, s.Host); err != nil {
		return err
	}
	s.guarded = guard.Protect(adapters.AbilitiesOf(s.Adapter), s.Config.Calls, s.Logger)
	return s.loadSisters()
}

// LogShortcomings tells the operator what they must see to outside the gateway.
func (s Shop) LogShortcomings() {
	s.logAccessShortcomings()
	if abilities := adapters.AbilitiesOf(s.Adapter); abilities.Placer != nil && !abilities.EmailsBuyer {
		s.Logger.Warn("the shop is not known to e-mail buyers a confirmation of their order, which BCP requires, and the gateway sends none; " +
			"once it does, say emails_buyer: true in its mapping")
	}
}

// MayOwn reports whether any shop's gateway could own a path.
func MayOwn(path string) bool {
	return strings.HasPrefix(path, protocol.ACPPathPrefix) || isOf(protocol.BCP, path) || isOf(protocol.UCP, path) ||
		path == protocol.ACPDiscoveryPath || path == protocol.AgentCardPath || path == oauth.ResourceMetadataPath || path == oauth.ServerMetadataPath
}

// Owns reports whether a path is the gateway's. All others are the shop's.
func (s *Shop) Owns(path string) bool {
	// Webhooks and buyers' links are under it whatever the dialects.
	if strings.HasPrefix(path, protocol.PathPrefix) {
		return true
	}
	if path == protocol.ACPDiscoveryPath || strings.HasPrefix(path, protocol.ACPPathPrefix) {
		return s.servesACP()
	}
	if !strings.HasPrefix(path, "/.well-known/") && !strings.HasPrefix(path, protocol.UCP.PathPrefix()) {
		return false
	}
	return (path == protocol.AgentCardPath && s.serves(protocol.A2A)) || s.ownsForAccess(path) ||
		slices.ContainsFunc(s.dialects(), func(dialect protocol.Dialect) bool { return isOf(dialect, path) })
}

func isOf(dialect protocol.Dialect, path string) bool {
	profile := dialect.ProfilePath(dialect.Current())
	return strings.HasPrefix(path, dialect.PathPrefix()) || path == profile || strings.HasPrefix(path, profile+"/")
}

func (s Shop) dialects() []protocol.Dialect {
	return slices.DeleteFunc([]protocol.Dialect{protocol.BCP, protocol.UCP}, func(dialect protocol.Dialect) bool {
		return !slices.Contains(s.Config.Protocols, string(dialect))
	})
}

func (s Shop) serves(transport protocol.Transport) bool {
	return slices.Contains(s.Config.Transports, string(transport)) && len(s.dialects()) > 0
}

func (s Shop) business() bcp.Business {
	settings := s.Config
	business := bcp.Business{
		Origin: settings.URL, LegalName: settings.Seller.Name, CNPJ: settings.Seller.CNPJ,
		ContinueURL: settings.ContinueURL, WithdrawalNotice: settings.Withdrawal.Notice, Scopes: s.scopes(), Embeds: s.serves(protocol.Embedded),
		WithdrawalDays: settings.Withdrawal.Days, ReturnsChannel: cmp.Or(settings.Withdrawal.Channel, settings.ContinueURL),
	}
	if a := settings.Seller.Address; a != nil {
		business.Address = &commerce.Address{Line1: a.Street, City: a.City, State: a.State, PostalCode: a.PostalCode, Country: "BR"}
	}
	for _, link := range settings.Links {
		business.Links = append(business.Links, bcp.Link(link))
	}
	return business
}
