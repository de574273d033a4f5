package bcp

import (
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// purposes has each purpose's name in the newer of the two forms of consent, where
// the older has a boolean under the purpose's own.
var purposes = []struct {
	commerce.Purpose
	name, description string
}{
	{commerce.Analytics, "br.dev.bcp.consent.analytics", "Usar os meus dados para medir e melhorar a loja."},
	{commerce.Preferences, "br.dev.bcp.consent.preferences", "Guardar as minhas preferências."},
	{commerce.Marketing, "br.dev.bcp.consent.marketing", "Receber ofertas e novidades da loja."},
	{commerce.SaleOfData, "br.dev.bcp.consent.sale_or_sharing", "Compartilhar os meus dados com terceiros."},
}

type consentPurpose struct {
	Granted     bool   `json:"granted"`
	Source      string `json:"source"`
	Description string `json:"description"`
}

// readConsent reads both forms. A purpose that merely repeats the shop's default is
// no decision of the buyer's.
func readConsent(buyer *buyerRequest, agreement protocol.Agreement) (consent commerce.Consent, err error) {
	if !agreement.Has(protocol.BuyerConsent) {
		return consent, nil
	}
	var stated map[string]any
	if buyer != nil {
		if err := readMember(buyer.Consent, &stated); err != nil {
			return consent, unreadable(err)
		}
	}
	consent.Lasting = agreement.IsNewUCP()
	for _, purpose := range purposes {
		granted, decided := stated[string(purpose.Purpose)].(bool)
		if detailed, sent := stated[agreement.Dialect.WireName(purpose.name)].(map[string]any); sent {
			consent.Lasting = true
			if detail, said := detailed["granted"].(bool); said && detailed["source"] != "business" {
				// Where the two forms differ, the refusal holds.
				granted, decided = detail && (granted || !decided), true
			}
		}
		if decided {
			wire.Put(&consent.Granted, purpose.Purpose, granted)
		}
	}
	return consent, nil
}

// consentOf has the newer form for a platform that uses it, and the older one
// wherever that is the schema's.
func consentOf(consent commerce.Consent, agreement protocol.Agreement) (written map[string]any) {
	if !agreement.Has(protocol.BuyerConsent) {
		return nil
	}
	for _, purpose := range purposes {
		granted, decided := consent.Granted[purpose.Purpose]
		if decided && !agreement.IsNewUCP() {
			wire.Put(&written, string(purpose.Purpose), any(granted))
		}
		if consent.Lasting || agreement.IsNewUCP() {
			detailed := consentPurpose{granted, "business", purpose.description}
			if decided {
				detailed.Source = "platform"
			}
			wire.Put(&written, agreement.Dialect.WireName(purpose.name), any(detailed))
		}
	}
	return written
}
