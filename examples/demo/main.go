// Command demo shows a whole purchase on this machine: it starts a legacy shop,
// a fake bank and Caddy, and then plays a signed agent.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig"
	_ "github.com/caddyserver/caddy/v2/modules/standard"

	_ "github.com/caddybcp/caddy-bcp/caddymodule"
	"github.com/caddybcp/caddy-bcp/internal/agent"
	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

//go:embed shop.yaml
var shopMapping []byte

func main() {
	serve := flag.Bool("serve", false, "stay up after the purchase, and print what to try")
	dir := flag.String("backends", "", "start only the shop and the bank, and write Caddyfile and demo.json to this `folder`")
	buy := flag.String("buy", "", "only make a purchase, at the running gateway of this `folder` of -backends")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	switch {
	case *dir != "":
		err = runBackends(ctx, *dir)
	case *buy != "":
		err = runBuyer(ctx, *buy)
	default:
		err = runDemo(ctx, *serve)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func runBackends(ctx context.Context, dir string) error {
	b, err := backends.Start(backends.Options{Dir: dir, Mapping: shopMapping})
	if err != nil {
		return err
	}
	defer b.Close()
	fmt.Printf("The shop is at %s and the bank's controls at %s.\nStart the gateway, at %s, with:\n\n  caddy run --config %q\n",
		b.URLs.Shop, b.URLs.Bank, b.URLs.Gateway, b.Caddyfile)
	<-ctx.Done()
	return nil
}

func runDemo(ctx context.Context, serve bool) error {
	dir, err := os.MkdirTemp("", "caddy-bcp-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// curl cannot sign, so a demo that stays up lets anonymous callers in.
	b, err := backends.Start(backends.Options{Dir: dir, Mapping: shopMapping, Quiet: true, Anonymous: serve})
	if err != nil {
		return err
	}
	defer b.Close()
	if err := startCaddy(b.Caddyfile); err != nil {
		return fmt.Errorf("starting Caddy: %w", err)
	}
	defer caddy.Stop() //nolint:errcheck // the process is about to end
	fmt.Printf("\nCaddy is at %s, in front of a shop that knows nothing of agents.\n", b.URLs.Gateway)

	shop, err := agent.Discover(ctx, b.URLs.Gateway)
	if err != nil {
		return err
	}
	buyer, err := startAgent(shop)
	if err != nil {
		return err
	}
	defer buyer.Close()
	if err := (&purchase{backends: b, shop: shop, agent: buyer}).run(ctx); err != nil || !serve {
		return err
	}
	printThingsToTry(b, shop, buyer)
	<-ctx.Done()
	return nil
}

// startAgent starts an agent that also knows the demo shop's card.
func startAgent(shop agent.Shop) (*agent.Agent, error) {
	const schema = "https://example.com/schemas/card_token.json"
	card := object{"id": "card", "version": protocol.CurrentVersion, "spec": schema, "schema": schema}
	return agent.Start(shop, agent.Options{Handlers: object{"com.example.card_token": []any{card}}})
}

func startCaddy(path string) error {
	caddyfile, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	config, _, err := caddyconfig.GetAdapter("caddyfile").Adapt(caddyfile, map[string]any{"filename": path})
	if err != nil {
		return err
	}
	return caddy.Load(config, true)
}

func printThingsToTry(b *backends.Backends, shop agent.Shop, buyer *agent.Agent) {
	fmt.Printf(`
Still running; Ctrl-C stops it. The storefront is at %[1]s and the configuration in
%[2]s.

Buy in a browser, from an assistant that embeds the checkout: %[8]s

Unsigned requests are let in, so also try these, and open a reply's continue_url:

  curl %[1]s/.well-known/bcp

  bcp() { curl -H 'BCP-Agent: profile="%[3]s"' -H 'Content-Type: application/json' "%[4]s$1" "${@:2}"; }
  bcp /checkout-sessions -d '{"line_items":[{"item":{"id":"ebook"},"quantity":1}],"buyer":{"first_name":"Ana","email":"ana@example.com"}}'
  bcp /checkout-sessions/ID/complete -d '{"payment":{"instruments":[{"handler_id":"%[5]s","type":"pix"}]}}'
  curl %[6]s/control/pay -d '{"copia_e_cola":"CODE"}'
  bcp /checkout-sessions/ID

  curl %[7]s/control/orders
  curl %[6]s/control/charges
`, b.URLs.Gateway, b.Caddyfile, buyer.ProfileURL, shop.Endpoint, shop.PixHandlerID, b.URLs.Bank, b.URLs.Shop, hostCheckouts(buyer, b.URLs.Bank))
}
