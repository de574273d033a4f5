package gateway

import (
	"github.com/caddybcp/caddy-bcp/internal/mandate"
	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/webhook"
	"github.com/caddybcp/caddy-bcp/translate/acp"
	"github.com/caddybcp/caddy-bcp/translate/ap2"
)

func (s *Shop) loadSisters() (err error) {
	if s.issuers, err = mandate.LoadIssuers(s.Config.AP2.Issuers, s.Host); err != nil {
		return err
	}
	s.acpWebhooks, err = webhook.LoadACP(s.Config.ACP.Platforms, s.Host)
	s.acpWebhooks.Seller = s.acpSeller()
	return err
}

func (s *Shop) servesACP() bool {
	return len(s.Config.ACP.Platforms) > 0 && s.Config.Serves(protocol.ACP)
}

func (s *Shop) currentOffer() protocol.Offer { return s.offers[protocol.BCP][protocol.CurrentVersion] }

func (s *Shop) acpSeller() acp.Seller {
	settings := s.Config
	seller := acp.Seller{
		Origin: settings.URL, ContinueURL: settings.ContinueURL, Name: settings.Pages.Name, WithdrawalNotice: settings.Withdrawal.Notice, Offer: s.currentOffer(),
	}
	for _, link := range settings.Links {
		seller.Links = append(seller.Links, acp.Link(link))
	}
	for _, acquirer := range settings.ACP.Acquirers {
		seller.Acquirers = append(seller.Acquirers, acp.Acquirer(acquirer))
	}
	return seller
}

func (g *Gateway) mountACP(shop Shop) error {
	if !shop.servesACP() {
		return nil
	}
	g.acp = &pipeline.ACP{Pipeline: g.common, Seller: shop.acpWebhooks.Seller, Webhooks: map[string]string{}}
	for _, platform := range shop.Config.ACP.Platforms {
		g.acp.Webhooks[platform.Identity()] = platform.WebhookURL
	}
	discovery, err := g.acp.Seller.RenderDiscovery()
	g.publish(protocol.ACPDiscoveryPath, discovery)
	return err
}

func (s *Shop) merchant() ap2.Merchant {
	return ap2.Merchant{Origin: s.Config.URL, LegalName: s.Config.Seller.Name, CNPJ: s.Config.Seller.CNPJ}
}

// ap2Seller is nil unless a PaymentMandate could be verified, and then paid.
func (s *Shop) ap2Seller() *ap2.Seller {
	settings, offer := s.Config, s.currentOffer()
	if !offer.Has(protocol.AP2Mandate) || len(s.issuers) == 0 {
		return nil
	}
	return &ap2.Seller{
		Merchant: s.merchant(), TradeName: settings.Pages.Name, RefundDays: settings.Withdrawal.Days, NonRefundable: settings.AP2.NonRefundable,
		Handlers: offer.Handlers, PricesByMethod: settings.PixDiscount != nil,
	}
}
