// Package gateway wires shops to the database: each becomes an HTTP handler,
// and its jobs get workers.
package gateway

import (
	"context"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/catalog"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/guard"
	"github.com/caddybcp/caddy-bcp/internal/mandate"
	"github.com/caddybcp/caddy-bcp/internal/pages"
	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/webhook"
	"github.com/caddybcp/caddy-bcp/negotiation"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// Gateway serves one shop.
type Gateway struct {
	engine *checkout.Engine
	// pipelines has one for each dialect that is served, BCP's first if it is.
	pipelines []*pipeline.Pipeline
	// common has what they share, and speaks BCP on the paths of no dialect.
	common *pipeline.Pipeline
	// acp is nil unless it is served.
	acp      *pipeline.ACP
	webhooks *webhook.Sender
	pages    *pages.Site
	// transports are those that have been mounted.
	transports []protocol.Transport
	// documents and endpoints are by path. REST, which has many, is not among them.
	documents map[string]document
	endpoints map[string]endpoint
}

// An endpoint is a transport with one path.
type endpoint interface {
	// Serve answers a request whose body has been read into the message.
	Serve(w http.ResponseWriter, r *http.Request, message auth.Message)
	// Refuse answers one whose body could not be read.
	Refuse(w http.ResponseWriter, message auth.Message, cause error)
}

// patience is how long a request waits for its twin before it gets Retry-After.
const patience = 5 * time.Second

func newGateway(ctx context.Context, shop Shop, db *store.DB, profiles *negotiation.Cache, products *catalog.Cache) (*Gateway, error) {
	settings, shopStore := shop.Config, db.Shop(shop.Config.ID)
	platforms, err := profiles.For(settings)
	if err != nil {
		return nil, err
	}
	keys, err := keysOf(ctx, shopStore)
	if err != nil {
		return nil, err
	}
	g := &Gateway{documents: map[string]document{}, endpoints: map[string]endpoint{}, engine: &checkout.Engine{
		Config: settings, Shop: guard.Protect(adapters.AbilitiesOf(shop.Adapter), settings.Calls, shop.Logger), Pix: shop.Pix, Store: shopStore,
		PixInShop: shop.PixInShop, Sandbox: shop.Sandbox, Cards: shop.Cards,
		ReturnURL: func(link string) string { return settings.URL + protocol.ContinuePath + link + pages.BackSuffix },
		StampKey:  keys.stamps, Policy: shop.policy, Now: time.Now, NewID: newID, Patience: patience, Logger: shop.Logger,
	}}
	common := pipeline.Pipeline{
		Engine: g.engine, Business: shop.business(), Key: keys.signing, Logger: shop.Logger,
		Limits:  bcp.Limits{Nesting: settings.Limits.Nesting, Lines: settings.Limits.Lines},
		Dialect: protocol.BCP, AP2: shop.ap2Seller(),
		Mandates: &mandate.Authority{Merchant: shop.merchant(), Key: keys.signing, Issuers: shop.issuers, Platforms: platforms, Now: time.Now, Logger: shop.Logger},
	}
	g.common = &common
	if common.Catalog, err = catalog.New(g.engine.Shop, settings, products, keys.cursors, shop.Logger); err != nil {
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
		Store: shopStore, Platforms: platforms, Offers: shop.offers, Business: common.Business, Key: keys.signing, ACP: shop.acpWebhooks,
		Timeout: settings.Timeouts.Webhook.Std(), Now: time.Now, Logger: shop.Logger,
	}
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

// keys are a shop's signing key, and the secrets that are derived from it.
type keys struct {
	signing         *signing.Key
	cursors, stamps []byte
}

func keysOf(ctx context.Context, shopStore *store.Shop) (k keys, err error) {
	der, err := shopStore.SigningKey(ctx, signing.GenerateKey)
	if err != nil {
		return k, err
	}
	if k.cursors, err = hkdf.Key(sha256.New, der, nil, "catalog cursors", 32); err != nil {
		return k, err
	}
	if k.stamps, err = hkdf.Key(sha256.New, der, nil, "page stamps", 32); err != nil {
		return k, err
	}
	k.signing, err = signing.ParseKey(der)
	return k, err
}

func newID() string {
	var random [16]byte
	rand.Read(random[:])
	return hex.EncodeToString(random[:])
}
