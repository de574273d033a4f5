package gateway

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/negotiation"
)

var (
	handlerID   = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)
	handlerName = regexp.MustCompile(`^[a-z][a-z0-9]*(\.[a-z][a-z0-9_]*)+$`)
)

// ownHandlerVersion dates the specification that handlerSchema writes.
const ownHandlerVersion = "2026-12-01"

func (s *Shop) handlerURL(id string) string { return s.Config.URL + handlerPath(id) }
func handlerPath(id string) string          { return protocol.HandlersPath + id + ".json" }

func (s *Shop) resolveHandler(h *card.Handler) error {
	if h.ID == "" {
		h.ID = h.Name[strings.LastIndex(h.Name, ".")+1:]
	}
	if !handlerID.MatchString(h.ID) {
		return fmt.Errorf("the handler needs an id of lower-case letters, digits and underscores, not %q", h.ID)
	}
	h.Brands = slices.Clone(h.Brands)
	for i, brand := range h.Brands {
		h.Brands[i] = strings.ToLower(brand)
	}
	h.Brands = slices.Compact(slices.Sorted(slices.Values(h.Brands)))
	if h.Name == "" {
		public, _ := url.Parse(s.Config.URL) // it is resolved
		labels := strings.Split(public.Hostname(), ".")
		slices.Reverse(labels)
		h.Name, h.Version, h.Spec, h.Schema = strings.Join(labels, ".")+".card."+h.ID, ownHandlerVersion, s.handlerURL(h.ID), s.handlerURL(h.ID)
		if !handlerName.MatchString(h.Name) || !negotiation.IsBound(h.Name, h.Schema) {
			return fmt.Errorf("a handler cannot be named after %s, since a name takes an HTTPS domain with no hyphen; name one in a handler block", public.Hostname())
		}
	}
	_, undated := time.Parse(time.DateOnly, h.Version)
	switch {
	case !handlerName.MatchString(h.Name) || h.Name == protocol.PixHandler:
		return fmt.Errorf("%q is not the reverse-domain name of a card handler, such as com.google.pay", h.Name)
	case undated != nil:
		return fmt.Errorf("the handler %s needs its version, a date such as 2026-01-11", h.Name)
	case !negotiation.IsBound(h.Name, h.Schema):
		return fmt.Errorf("platforms would reject the handler %s: its schema must be a URL on HTTPS at the domain that its name starts with", h.Name)
	}
	h.Spec = cmp.Or(h.Spec, h.Schema)
	return nil
}

func (s *Shop) cardHandlers() (handlers []protocol.Handler) {
	for _, c := range s.Cards {
		h := c.Handler
		handlers = append(handlers, protocol.Handler{
			Name: h.Name, ID: h.ID, Versions: []string{h.Version}, Instruments: []string{"card"},
			Sandbox: c.Processor != nil && c.Processor.Account().Sandbox,
			Card: &protocol.CardHandler{
				Spec: h.Spec, Schema: h.Schema, Brands: h.Brands, Config: h.Config, Installments: max(h.Installments, 1),
				PSP: h.PSP, DelegatedTo: h.DelegatedTo, TakesAuthentication: h.TakesAuthentication,
			},
		})
	}
	return handlers
}

// publishHandlers serves the handlers that nobody else has published.
func (g *Gateway) publishHandlers(shop Shop) error {
	for _, c := range shop.Cards {
		if c.Handler.Schema != shop.handlerURL(c.Handler.ID) {
			continue
		}
		body, err := json.Marshal(handlerSchema(c.Handler), json.Deterministic(true))
		if err != nil {
			return err
		}
		g.publish(handlerPath(c.Handler.ID), body)
	}
	return nil
}

func handlerSchema(h card.Handler) any {
	type object = map[string]any
	text := object{"type": "string"}
	return object{
		"$schema": "https://json-schema.org/draft/2020-12/schema", "$id": h.Schema, "name": h.Name, "version": h.Version,
		"description": strings.TrimSpace("The instrument with which to complete a checkout. " + h.Instructions),
		"type":        "object", "required": []string{"handler_id", "type", "credential"},
		"properties": object{
			"handler_id": object{"const": h.ID}, "type": object{"const": "card"},
			"installments": object{"type": "integer", "minimum": 1, "maximum": max(h.Installments, 1)},
			"display":      object{"type": "object", "properties": object{"brand": text}},
			"credential":   object{"type": "object", "required": []string{"type", "token"}, "properties": object{"type": text, "token": text}},
		},
	}
}
