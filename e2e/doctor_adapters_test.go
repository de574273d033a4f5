package e2e

import (
	"fmt"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/asaas"
	"github.com/caddybcp/caddy-bcp/internal/testenv/magento2"
	"github.com/caddybcp/caddy-bcp/internal/testenv/mercadopago"
	"github.com/caddybcp/caddy-bcp/internal/testenv/stripetest"
	"github.com/caddybcp/caddy-bcp/internal/testenv/vtex"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

func TestDoctorLeavesNothingInWooCommerce(t *testing.T) {
	t.Parallel()
	wootest.Each(t, func(t *testing.T, merchant *wootest.Merchant) {
		store, s := merchant.Seed(), newSite(t, "shop 5s", "shop 1m")
		orders := func() string {
			var placed, drafts []object
			store.Call("GET", "orders?_fields=id", nil, &placed)
			store.Call("GET", "orders?_fields=id&status=checkout-draft", nil, &drafts)
			return fmt.Sprint(placed, drafts)
		}
		before := orders()
		s.replaceShop(fmt.Sprintf("shop woocommerce %s {\nkey %s\nsecret %s\n}", store.URL, store.Key, store.Secret))
		s.start()
		s.doctor("", 0).finds("ok shop", "R$").finds("ok orders")
		s.edit("\nsecret ", "\nsecret wrong")
		check(t, s.reload())
		s.doctor("", 1).finds("failure orders", "check the key and the secret")
		if after := orders(); after != before || len(store.Webhooks(s.URLs.Gateway)) > 0 {
			t.Errorf("the orders were %s and are %s; the webhooks are %+v", before, after, store.Webhooks(s.URLs.Gateway))
		}
		s.expectNothingSold()
	})
}

func TestDoctorTriesTheCredentialsOfEachPresetAndPSP(t *testing.T) {
	t.Parallel()
	s, magento := newSite(t), magento2.Start(t)
	s.replaceBlock("pix bacen", "pix asaas {\nbase_url "+asaas.Start(t, asaas.Options{}).URL+"\napi_key "+asaas.APIKey+"\naccount loja\n}")
	s.replaceShop(fmt.Sprintf("shop magento2 %s {\nconsumer_key %s\nconsumer_secret %s\naccess_token %s\naccess_token_secret %s\n}",
		magento.URL, magento2.ConsumerKey, magento2.ConsumerSecret, magento2.AccessToken, magento2.AccessTokenSecret))
	s.edit(setting("card stripe {", "base_url "+stripetest.Start(t).URL, "account "+stripetest.Account, "secret_key "+stripetest.SecretKey,
		"publishable_key "+stripetest.PublishableKey, "webhook_secret "+stripetest.WebhookSecret,
		"handler com.example.stripe {", "version 2026-07-28", "schema https://example.com/stripe.json", "}", "}")...)
	s.doctor("", 0).finds("ok shop", "R$").finds("ok orders").finds("ok psp", "asaas").finds("ok psp", "stripe").finds("warning psp_webhook", "notifies nobody")
	s.edit("access_token_secret ", "access_token_secret wrong", asaas.APIKey, asaas.APIKey+"0", stripetest.SecretKey, stripetest.SecretKey+"0")
	s.doctor("", 1).finds("failure orders", "credentials").finds("failure psp", "pix").finds("failure psp", "stripe")
	if len(magento.Orders()) > 0 {
		t.Errorf("Magento has %+v", magento.Orders())
	}

	s = newSite(t)
	s.replaceBlock("pix bacen", mercadoPagoBlock(t, "pix", mercadopago.Start(t, mercadopago.Options{})))
	s.replaceShop(fmt.Sprintf("shop vtex %s {\napp_key %s\napp_token %s\n}", vtex.Start(t).URL, vtex.AppKey, vtex.AppToken))
	s.doctor("", 0).finds("ok shop", "R$").finds("ok orders").finds("ok psp", "mercadopago").finds("skipped psp_webhook", "dashboard")
	s.edit("app_token ", "app_token wrong")
	s.doctor("", 1).finds("failure orders", "credentials")
}
