package setup

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/weburl"
)

const (
	wooCommerce = "woocommerce"
	mappingFile = "mapping"
)

// shop is the chosen adapter, and what it can do.
type shop struct {
	block
	url      *url.URL
	settings []setting
	// headless says that the API's address is not the storefront's.
	headless bool
	// These say whether it can take Pix by a provider, by `pix shop` and by `pix sandbox`.
	places, issuesPix, rehearses bool
}

// Shops lists the answers to which shop it is.
func Shops() []string { return namesOf(shopChoices()) }

func shopChoices() []choice {
	titles := map[string]string{"magento2": "Magento", "vendure": "Vendure", "vtex": "VTEX"}
	choices := []choice{{wooCommerce, "WooCommerce"}}
	for _, preset := range mapping.Presets() {
		choices = append(choices, choice{preset, cmp.Or(titles[preset], preset)})
	}
	return append(choices, choice{mappingFile, "Any other, through a mapping file"})
}

func (s *site) askShop() error {
	choices, given := shopChoices(), s.answers.Shop
	if s.answers.Mapping != "" {
		given = cmp.Or(given, mappingFile)
	}
	err := s.ask(question{
		flag: "--shop", given: given, menu: menuOf(choices), text: "Which shop is it",
		accept: func(answer string) error {
			i, err := choose(choices, answer)
			s.plan.Shop = choices[i].name
			return err
		},
	})
	if err != nil {
		return err
	}
	return s.learnShop()
}

func (s *site) learnShop() (err error) {
	switch kind := s.plan.Shop; {
	case kind == mappingFile:
		return s.ask(question{
			flag: "--mapping", given: s.answers.Mapping, text: "The mapping file (`caddy bcp adapter init` starts one)",
			accept: func(answer string) error {
				path, err := filepath.Abs(answer)
				if err = cmp.Or(err, s.checkValue(path)); err == nil {
					s.shop, err = mappedShop(mapping.Config{File: path}, "SHOP", mappingFile, path)
				}
				return err
			},
		})
	case s.answers.Mapping != "":
		return fmt.Errorf("--mapping goes with --shop mapping, not with %s", kind)
	case kind == wooCommerce:
		const key = " of a REST API key with Read/Write permission (WooCommerce, Settings, Advanced, REST API)"
		s.shop = shop{block: block{words: []string{kind}}, places: true, issuesPix: true, rehearses: true, settings: []setting{
			{name: "key", variable: "WC_KEY", meaning: "the consumer key" + key},
			{name: "secret", variable: "WC_SECRET", meaning: "that key's consumer secret"},
		}}
	default:
		s.shop, err = mappedShop(mapping.Config{Preset: kind}, strings.ToUpper(strings.TrimRight(kind, "0123456789")), kind)
		s.shop.headless = kind == "vendure" || kind == "vtex"
	}
	return err
}

// mappedShop loads a mapping with stand-ins for its settings, which checks it and
// shows what it can do. It makes no call.
func mappedShop(cfg mapping.Config, prefix string, words ...string) (shop, error) {
	declared, err := mapping.DeclaredSettings(cfg, host.System())
	if err != nil {
		return shop{}, err
	}
	mapped := shop{block: block{words: words}}
	cfg.URL, cfg.Settings = "https://shop.invalid", map[string]string{}
	for _, d := range declared {
		one := setting{name: d.Name, optional: !d.Required, meaning: "the shop's " + strings.ReplaceAll(d.Name, "_", " "), parse: oneOf(d.OneOf)}
		if d.Secret {
			one.variable = prefix + "_" + strings.ToUpper(d.Name)
		}
		if d.Required {
			cfg.Settings[d.Name] = append(d.OneOf, "stand-in")[0]
		}
		mapped.settings = append(mapped.settings, one)
	}
	adapter, err := mapping.New(cfg, host.System())
	if err != nil {
		return shop{}, err
	}
	can := adapters.AbilitiesOf(adapter)
	follows := can.Placer != nil && can.Canceler != nil && (can.OrderReader != nil || can.Finder != nil)
	mapped.places, mapped.issuesPix, mapped.rehearses = can.Placer != nil, follows && can.PixIssuer != nil, follows && can.HoldsOrders()
	return mapped, nil
}

func oneOf(values []string) func(string) (string, error) {
	return func(answer string) (string, error) {
		if values != nil && !slices.Contains(values, answer) {
			return "", fmt.Errorf("it is one of: %s", strings.Join(values, "; "))
		}
		return answer, nil
	}
}

func (s *site) askShopURL() error {
	return s.ask(question{
		flag: "--shop-url", given: s.answers.ShopURL, text: "The address at which Caddy reaches the shop (127.0.0.1:8080, or its domain)",
		accept: func(answer string) (err error) {
			if s.shop.url, err = weburl.Parse(answer); err != nil {
				return err
			}
			if s.shop.url.RawQuery != "" {
				return errors.New("the shop's address cannot have a query")
			}
			return s.checkValue(trimmed(s.shop.url))
		},
	})
}

// askShopSettings comes after the choice of Pix, which can add to them.
func (s *site) askShopSettings() error {
	settings := s.shop.settings
	if s.plan.Shop == wooCommerce && s.plan.Pix == shopPix {
		settings = append(settings,
			setting{name: "pix_method", meaning: "the id of the Pix plugin's payment method, such as woo-mercado-pago-pix"},
			setting{name: "pix_code_field", meaning: "the order's custom field in which the plugin leaves the Pix code, such as mp_pix_qr_code"},
			setting{name: "pix_expiry_field", optional: true})
	}
	s.shop.words = append(s.shop.words, trimmed(s.shop.url))
	return s.askSettings(&s.shop.block, settings, "--shop-setting", s.answers.ShopSetting)
}

func trimmed(address *url.URL) string { return strings.TrimRight(address.String(), "/") }
