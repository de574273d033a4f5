package main

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/caddybcp/caddy-bcp/internal/agent"
	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
)

// runBuyer plays only the agent and the buyer, at a gateway that was started from
// the folder of -backends, with whatever mapping it has now.
func runBuyer(ctx context.Context, dir string) error {
	var urls backends.URLs
	content, err := os.ReadFile(filepath.Join(dir, "demo.json"))
	if err == nil {
		err = json.Unmarshal(content, &urls)
	}
	if err != nil {
		return fmt.Errorf("name the folder that was given to -backends: %w", err)
	}
	shop, err := agent.Discover(ctx, urls.Gateway)
	if err != nil {
		return fmt.Errorf("is Caddy running with %s? %w", filepath.Join(dir, "Caddyfile"), err)
	}
	buyer, err := startAgent(shop)
	if err != nil {
		return err
	}
	defer buyer.Close()
	// It knows its items, since a mapping need have no catalog.
	p := &purchase{shop: shop, agent: buyer, lines: []object{lineOf("cafe-500g", 2), lineOf("camiseta-m", 1)}}
	for _, step := range []func(context.Context) error{p.fillCart, p.create, p.giveAddress, p.chooseShipping, p.complete} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if err := payAt(urls.Bank, p.checkout.PixCode()); err != nil {
		return err
	}
	return p.awaitWebhook(ctx)
}

func payAt(bank, code string) error {
	body, err := json.Marshal(map[string]string{"copia_e_cola": code})
	if err != nil {
		return err
	}
	response, err := http.Post(bank+"/control/pay", "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the bank does not take the payment: %s", response.Status)
	}
	return nil
}
