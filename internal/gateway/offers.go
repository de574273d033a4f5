package gateway

import (
	"errors"
	"fmt"
	"slices"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/extension"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// loadOffers keeps the profiles to what works.
func (s *Shop) loadOffers() error {
	shop := adapters.AbilitiesOf(s.Adapter)
	features := protocol.Features{
		Shipping: !shop.NoShipping, Coupons: !shop.NoCoupons, Orders: shop.Placer != nil || (shop.HandOverFinder != nil && shop.CartOpener != nil),
		Search: shop.Searcher != nil, Lookup: shop.ProductReader != nil, Linking: s.linksIdentities(),
		Consent: shop.RecordsConsent, Tax: s.Config.Tax != nil, Invoices: shop.ReadsInvoices,
	}
	features.Pix = shop.Placer != nil && (s.Pix != nil || s.PixInShop || s.Sandbox != nil)
	features.Sandbox = s.Sandbox != nil || (s.Pix != nil && s.Pix.Account().Sandbox)
	features.Mandates = s.Config.Serves("ap2") && shop.Placer != nil && (features.Pix || len(s.Cards) > 0)
	s.offers = map[protocol.Dialect]protocol.Offers{
		protocol.BCP: protocol.NewOffers(features, s.Config.Versions), protocol.UCP: protocol.NewUCPOffers(features),
	}
	for _, offers := range s.offers {
		if shop.Placer != nil {
			offers.AddHandlers(s.cardHandlers())
		}
	}
	for i, settings := range s.Config.Extensions {
		if err := s.addExtension(settings); err != nil {
			return fmt.Errorf("extensions.%d: %s: %w", i, settings.File, err)
		}
	}
	return nil
}

func (s *Shop) addExtension(settings config.Extension) error {
	content, err := s.Host.ReadFile(settings.File)
	if err != nil {
		return err
	}
	parsed, err := extension.Parse(content, settings)
	if err != nil {
		return err
	}
	served := false
	for dialect, capability := range parsed {
		for _, offer := range s.offers[dialect] {
			if offer.Has(capability.Name) {
				return fmt.Errorf("%s is declared twice", capability.Name)
			}
		}
		served = (s.offers[dialect].Add(capability) && slices.Contains(s.dialects(), dialect)) || served
	}
	if !served {
		return errors.New("no protocol version that is served fits its requires and its $defs")
	}
	return nil
}
