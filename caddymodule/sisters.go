package caddymodule

import "github.com/caddybcp/caddy-bcp/config"

func (h *Handler) sisterSettings(p *parser) settings {
	return settings{
		"acp": p.block(settings{"platform": p.acpPlatform(&h.ACP.Platforms), "acquirer": p.acquirer(&h.ACP.Acquirers)}),
		"ap2": p.block(settings{"issuer": p.mandateIssuer(&h.AP2.Issuers), "non_refundable": list(p, &h.AP2.NonRefundable)}),
	}
}

func (p *parser) acpPlatform(platforms *[]config.ACPPlatform) reader {
	return func() error {
		var platform config.ACPPlatform
		if !p.AllArgs(&platform.Name) {
			return p.Err("platform takes a name of your choice, and a block with its keys")
		}
		p.path = p.markEntry("acp.platforms", len(*platforms))
		err := p.block(settings{
			"keys":           list(p, &platform.Keys),
			"webhook_url":    p.text(&platform.WebhookURL),
			"webhook_secret": p.text(&platform.WebhookSecret),
			"rate_limit":     p.count(&platform.RateLimit),
		})()
		*platforms = append(*platforms, platform)
		return err
	}
}

func (p *parser) acquirer(acquirers *[]config.Acquirer) reader {
	return func() error {
		var a config.Acquirer
		if !p.Args(&a.Network, &a.BIN, &a.MerchantID) || (p.Args(&a.RequestorID) && p.NextArg()) {
			return p.Err("acquirer takes a card network, the acquirer's BIN, the merchant's id and optionally the 3-D Secure requestor's id")
		}
		p.markEntry("acp.acquirers", len(*acquirers))
		*acquirers = append(*acquirers, a)
		return nil
	}
}

func (p *parser) mandateIssuer(issuers *[]config.MandateIssuer) reader {
	return func() error {
		var issuer config.MandateIssuer
		if !p.AllArgs(&issuer.Issuer, &issuer.Keys) {
			return p.Err("issuer takes the iss of its credentials, and the URL or the file of its JWK Set")
		}
		p.markEntry("ap2.issuers", len(*issuers))
		*issuers = append(*issuers, issuer)
		return nil
	}
}
