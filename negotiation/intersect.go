package negotiation

import (
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// Agree intersects a shop's offers with a platform's profile, in the
// platform's protocol version.
func Agree(offers protocol.Offers, platform *Profile) (protocol.Agreement, error) {
	offer, served := offers[platform.version]
	if !served {
		return protocol.Agreement{}, protocol.Errorf(protocol.VersionUnsupported,
			"Protocol version %s is not supported. This business supports %s.",
			platform.version, strings.Join(slices.Sorted(maps.Keys(offers)), ", "))
	}
	agreement := protocol.Agreement{Dialect: offer.Dialect, Version: offer.Version, Capabilities: make([]protocol.Capability, 0, len(offer.Capabilities))}
	for _, capability := range offer.Capabilities {
		theirs, mutual := latestMutual(capability.Versions, platform.capabilities[offer.Dialect.WireName(capability.Name)])
		if !mutual {
			continue
		}
		capability.Versions = []string{theirs.version}
		agreement.Capabilities = append(agreement.Capabilities, capability)
		if capability.Name == protocol.Order {
			agreement.WebhookURL = theirs.webhookURL
		}
	}
	agreed := slices.Clone(agreement.Capabilities)
	agreement.Capabilities = pruneOrphans(slices.DeleteFunc(agreement.Capabilities, func(c protocol.Capability) bool { return !c.Fits(agreed) }))
	for _, handler := range offer.Handlers {
		if resolved, usable := resolveHandler(handler, platform); usable {
			agreement.Handlers = append(agreement.Handlers, resolved)
		}
	}
	return agreement, nil
}

func latestMutual(ours []string, theirs []entry) (latest entry, found bool) {
	for _, candidate := range theirs {
		if candidate.version > latest.version && slices.Contains(ours, candidate.version) {
			latest, found = candidate, true
		}
	}
	return latest, found
}

// pruneOrphans removes extensions that have no parent left, until none is.
func pruneOrphans(active []protocol.Capability) []protocol.Capability {
	for {
		orphan := slices.IndexFunc(active, func(extension protocol.Capability) bool {
			return len(extension.Extends) > 0 && !slices.ContainsFunc(active, func(parent protocol.Capability) bool {
				return slices.Contains(extension.Extends, parent.Name)
			})
		})
		if orphan < 0 {
			return active
		}
		active = slices.Delete(active, orphan, orphan+1)
	}
}

// resolveHandler narrows a handler to the instruments that the platform can
// use. A platform that declares no handler at all has ruled none out. Unlike a
// capability, a handler needs no version in common.
func resolveHandler(ours protocol.Handler, platform *Profile) (protocol.Handler, bool) {
	theirs := platform.handlers[ours.Name]
	version := ours.Versions[0]
	if mutual, found := latestMutual(ours.Versions, theirs); found {
		version = mutual.version
	}
	ours.Versions = []string{version}
	if !platform.declaresHandlers {
		return ours, true
	}
	ours.Instruments = slices.DeleteFunc(slices.Clone(ours.Instruments), func(kind string) bool {
		return !slices.ContainsFunc(theirs, func(e entry) bool {
			return len(e.instruments) == 0 || slices.Contains(e.instruments, kind)
		})
	})
	if ours.Card == nil || len(ours.Instruments) == 0 || slices.ContainsFunc(theirs, func(e entry) bool { return e.brands == nil }) {
		return ours, len(ours.Instruments) > 0
	}
	card := *ours.Card
	card.Brands = nil
	for _, e := range theirs {
		for _, brand := range e.brands {
			if ours.Card.Brands == nil || slices.Contains(ours.Card.Brands, brand) {
				card.Brands = append(card.Brands, brand)
			}
		}
	}
	card.Brands, ours.Card = slices.Compact(slices.Sorted(slices.Values(card.Brands))), &card
	return ours, len(card.Brands) > 0
}
