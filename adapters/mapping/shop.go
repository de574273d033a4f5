// Package mapping connects a shop's JSON, form, GraphQL, XML or SOAP API to the
// gateway, as a YAML file describes it. docs/mapping.md is the file's reference.
//
// The JSON of its Config is kept from release to release, but the package is no part of the
// promised API.
package mapping

import (
	"fmt"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

// Config names a mapping and the shop that it is used on.
type Config struct {
	// File is the path of a mapping file. Either it or Preset is required.
	File string `json:"file,omitempty"`
	// Preset is one of [Presets].
	Preset string `json:"preset,omitempty"`
	// URL is the address of the shop's API, to which the mapping's paths are added.
	URL string `json:"url"`
	// Settings gives values to the settings that the mapping declares. They and
	// URL may hold {env.NAME} and {file.PATH}.
	Settings map[string]string `json:"settings,omitempty"`
}

// Shop is a shop that is reached through a mapping. Its [Shop.Traits] list the
// operations that the mapping omits, whose methods only fail.
type Shop struct {
	traits     adapters.Traits
	quote      *quoteOperation
	place      *orderOperation
	find       *orderOperation
	order      *orderOperation
	pay        *orderOperation
	cancel     *orderOperation
	refund     *orderOperation
	note       *orderOperation
	pix        paymentOperation[adapters.ShopPix]
	card       paymentOperation[commerce.Challenge]
	webhook    *webhook
	callback   *callback
	search     *catalogOperation
	lookup     *catalogOperation
	handOver   *handOverOperation
	handedOver *handOverFinder
}

var _ interface {
	adapters.Shop
	adapters.Placer
	adapters.Finder
	adapters.PaymentMarker
	adapters.Canceler
	adapters.OrderReader
	adapters.Notifier
	adapters.Acknowledger
	adapters.RefundRecorder
	adapters.NoteAdder
	adapters.PixIssuer
	adapters.CardCharger
	adapters.Searcher
	adapters.ProductReader
	adapters.CartOpener
	adapters.HandOverFinder
	adapters.Describer
} = (*Shop)(nil)

// New reads and checks a mapping. It makes no network call.
func New(cfg Config, h host.Host) (*Shop, error) {
	text, err := cfg.read(h)
	if err != nil {
		return nil, err
	}
	address, err := h.Resolve(cfg.URL)
	if err != nil {
		return nil, fmt.Errorf("the shop's URL: %w", err)
	}
	base, err := host.ParseBaseURL(address)
	if err != nil {
		return nil, fmt.Errorf("the shop's URL: %w", err)
	}
	return text.compile(base, cfg.Settings, h)
}

// Traits implements [adapters.Describer].
func (s *Shop) Traits() adapters.Traits { return s.traits }

func lacking(name adapters.Operation) error {
	return commerce.Fail(commerce.Misconfigured, fmt.Errorf("the mapping has no %s", name))
}

// unusable is the failure of an operation whose steps succeeded.
func unusable(name adapters.Operation, kind commerce.FailureKind, cause error) error {
	return commerce.Fail(kind, fmt.Errorf("%s, result: %w", name, cause))
}
