// Package gateway wires shops to the database: each becomes an HTTP handler,
// and its jobs get workers.
package gateway

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/alert"
	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/catalog"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/keys"
	"github.com/caddybcp/caddy-bcp/internal/mandate"
	"github.com/caddybcp/caddy-bcp/internal/pages"
	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/webhook"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// Gateway serves one shop, with the settings and the keys that it had at one time.
type Gateway struct {
	shop   Shop
	ring   keys.Ring
	keys   keys.Set
	engine *checkout.Engine
	// pipelines has one for each dialect that is served, BCP's first if it is.
	pipelines []*pipeline.Pipeline
	// common has what they share, and speaks BCP on the paths of no dialect.
	common *pipeline.Pipeline
	// acp is nil unless it is served.
	acp      *pipeline.ACP
	webhooks *webhook.Sender
	alerts   *alert.Sender
	pages    *pages.Site
	// transports are those that have been mounted.
	transports []protocol.Transport
	// documents and endpoints are by path. REST, which has many, is not among them.
	documents map[string]document
	endpoints map[string]endpoint
	// largeBodies is the node's.
	largeBodies *places
}

// An endpoint is a transport with one path.
type endpoint interface {
	// Serve answers a request whose body has been read into the message.
	Serve(w http.ResponseWriter, r *http.Request, message auth.Message)
	// Refuse answers one whose body could not be read.
	Refuse(w http.ResponseWriter, r *http.Request, message auth.Message, cause error)
}

// patience is how long a request waits for its twin before it gets Retry-After.
const patience = 5 * time.Second

func (s *Shops) newGateway(ctx context.Context, shop Shop, ring keys.Ring) (*Gateway, error) {
	settings, shopStore := shop.Config, ring.Store
	view := s.profiles.For
	if s.sites[settings.ID] == nil {
		view = s.profiles.ForTenant
	}
	platforms, err := view(settings)
	if err != nil {
		return nil, err
	}
	inUse, err := ring.Load(ctx)
	if err != nil {
		return nil, err
	}
	observer := s.node.newObserver(shop, shopStore)
	g := &Gateway{shop: shop, ring: ring, keys: inUse, documents: map[string]document{}, endpoints: map[string]endpoint{}, engine: &checkout.Engine{
		Config: settings, Shop: shop.guarded, Pix: shop.Pix, Store: shopStore,
		PixInShop: shop.PixInShop, Sandbox: shop.Sandbox, Cards: shop.Cards, Suspended: shop.Suspended, Observer: observer,
		ReturnURL: func(link string) string { return settings.URL + protocol.ContinuePath + link + pages.BackSuffix },
		StampKey:  inUse.Stamps, Policy: shop.policy, Now: time.Now, NewID: newID, Patience: patience, Logger: shop.Logger,
	}}
	common := pipeline.Pipeline{
		Engine: g.engine, Business: shop.business(), Key: inUse.Signing, Logger: shop.Logger,
		Limits:  bcp.Limits{Nesting: settings.Limits.Nesting, Lines: settings.Limits.Lines},
		Dialect: protocol.BCP, AP2: shop.ap2Seller(),
		Mandates: &mandate.Authority{Merchant: shop.merchant(), Key: inUse.Signing, Issuers: shop.issuers, Platforms: platforms, Now: time.Now, Logger: shop.Logger},
	}
	for _, key := range inUse.Published[1:] {
		common.Mandates.OtherKeys = append(common.Mandates.OtherKeys, key.Public)
	}
	g.common, g.largeBodies = &common, s.node.largeBodies
	if common.Catalog, err = catalog.New(observer.catalog(), settings, s.node.products, inUse.Cursors, shop.Logger); err != nil {
		return nil, err
	}
	if common.Authenticator, err = g.mountAccess(shop, platforms); err != nil {
		return nil, err
	}
	for _, dialect := range shop.dialects() {
		p := common
		p.Dialect, p.Offers = dialect, shop.offers[dialect]
		g.pipelines = append(g.pipelines, &p)
	}
	g.webhooks = &webhook.Sender{
		Store: shopStore, Platforms: platforms, Offers: shop.offers, Business: common.Business, Key: inUse.Signing, ACP: shop.acpWebhooks,
		Timeout: settings.Timeouts.Webhook.Std(), Now: time.Now, Logger: shop.Logger,
	}
	g.alerts = &alert.Sender{Engine: g.engine, Announce: shop.Announce, Webhook: shop.alertWebhook}
	if shop.serves(protocol.REST) {
		g.transports = append(g.transports, protocol.REST)
	}
	if err := errors.Join(g.mountMCP(shop), g.mountA2A(shop), g.mountACP(shop)); err != nil {
		return nil, err
	}
	g.pages = &pages.Site{
		Engine: g.engine, Look: shop.look, Admit: common.Authenticator.Policy.AdmitBuyer,
		Offers: shop.offers, Business: common.Business, Limits: common.Limits,
	}
	if shop.serves(protocol.Embedded) {
		g.transports = append(g.transports, protocol.Embedded)
	}
	return g, errors.Join(g.publishProfiles(), g.publishHandlers(shop))
}

func newID() string {
	var random [16]byte
	rand.Read(random[:])
	return hex.EncodeToString(random[:])
}

// Owns reports whether a path is the gateway's. All others are the shop's.
func (g *Gateway) Owns(path string) bool { return g.shop.Owns(path) }
