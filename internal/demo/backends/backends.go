// Package backends starts the demo's shop and bank on loopback, and writes the
// Caddyfile of a gateway that stands in front of them.
package backends

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/pix/bacen"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

// Options says where the gateway's files go and how it is to behave.
type Options struct {
	// Dir receives the Caddyfile, demo.json and all of the gateway's state.
	Dir string
	// Mapping is the content of the shop's mapping file.
	Mapping []byte
	// Anonymous lets unsigned requests in, and Quiet sends Caddy's log to a file.
	Anonymous, Quiet bool
}

// URLs is the content of demo.json.
type URLs struct {
	Gateway string `json:"gateway"`
	Admin   string `json:"admin"`
	Shop    string `json:"shop"`
	Bank    string `json:"bank"`
	// ACPKey is the bearer key of the one ACP platform.
	ACPKey string `json:"acp_key"`
}

// Issuer is the iss of the one wallet whose credentials the gateway trusts for AP2.
const Issuer = "https://carteira.example"

// Backends is a running shop and bank.
type Backends struct {
	URLs URLs
	// Caddyfile is the path of the gateway's configuration.
	Caddyfile string
	Shop      *legacyshop.Shop
	Bank      *pixtest.Bank
	// IssuerKey signs the buyers' credentials that the gateway trusts, as Issuer. It is in PKCS #8 form.
	IssuerKey []byte

	shopServer *http.Server
}

// Start starts both and writes the files. The gateway is not started.
func Start(options Options) (_ *Backends, err error) {
	if options.Dir, err = filepath.Abs(options.Dir); err != nil {
		return nil, err
	}
	gatewayPort, gatewayErr := FreePort()
	adminPort, adminErr := FreePort()
	if err := errors.Join(gatewayErr, adminErr, os.MkdirAll(options.Dir, 0o755)); err != nil {
		return nil, err
	}
	site := site{
		Options: options, GatewayPort: gatewayPort, AdminAddress: fmt.Sprint("127.0.0.1:", adminPort),
		ShopToken: rand.Text(), ShopSecret: rand.Text(),
	}
	site.Gateway, site.Admin = fmt.Sprint("http://127.0.0.1:", gatewayPort), "http://"+site.AdminAddress

	b := &Backends{Caddyfile: filepath.Join(options.Dir, "Caddyfile")}
	defer func() {
		if err != nil {
			b.Close()
		}
	}()
	if err := b.startShop(&site); err != nil {
		return nil, fmt.Errorf("starting the shop: %w", err)
	}
	if err := b.startBank(&site); err != nil {
		return nil, fmt.Errorf("starting the bank: %w", err)
	}
	if b.IssuerKey, err = signing.GenerateKey(); err != nil {
		return nil, err
	}
	site.ACPKey, site.Issuer, site.issuerKey = rand.Text(), Issuer, b.IssuerKey
	b.URLs = site.URLs
	return b, site.write()
}

func (b *Backends) startShop(site *site) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	site.Shop = "http://" + listener.Addr().String()
	b.Shop = legacyshop.New(legacyshop.Options{
		Token: site.ShopToken, WebhookURL: site.Gateway + protocol.ShopHookPath, WebhookSecret: site.ShopSecret,
	})
	b.shopServer = &http.Server{Handler: b.Shop, ReadHeaderTimeout: 10 * time.Second}
	go b.shopServer.Serve(listener) //nolint:errcheck // it returns when Close is called
	return nil
}

// startBank also registers the gateway's webhook, as a merchant would.
func (b *Backends) startBank(site *site) (err error) {
	if b.Bank, err = pixtest.Start(pixtest.Options{}); err != nil {
		return err
	}
	site.Bank = b.Bank.ControlURL
	if site.Pix, err = b.Bank.WriteConfig(site.Dir); err != nil {
		return err
	}
	lent := host.System()
	lent.WebhookURL = site.Gateway + protocol.PixHookPath
	client, err := bacen.New(site.Pix, lent)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	return client.RegisterWebhook(ctx, false)
}

// Close stops the shop and the bank.
func (b *Backends) Close() {
	if b.Shop != nil {
		b.Shop.Close()
		_ = b.shopServer.Close()
	}
	if b.Bank != nil {
		b.Bank.Close()
	}
}
