package caddymodule

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"sync"

	"github.com/caddyserver/caddy/v2"
	caddycmd "github.com/caddyserver/caddy/v2/cmd"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/doctor"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/tenant"
)

// adapted is a configuration in JSON, which doctor loads piece by piece. Provisioning it
// whole would stop at the first fault, and would open logs and make certificates.
type adapted struct {
	json json.RawMessage
	file string
}

var errNoConfiguration = errors.New("there is no configuration to go by: name one with --config")

func onceLoaded(file, adapter string) func() (adapted, error) {
	return sync.OnceValues(func() (adapted, error) {
		if _, err := os.Stat(file); file != "" && file != "-" && errors.Is(err, os.ErrNotExist) {
			return adapted{}, fmt.Errorf("%s does not exist, so %w", file, errNoConfiguration)
		}
		configuration, file, _, err := caddycmd.LoadConfig(file, adapter)
		if err == nil && file == "" {
			err = errNoConfiguration
		}
		return adapted{configuration, file}, err
	})
}

func (a adapted) adminIsOff() bool {
	var settings struct {
		Admin struct {
			Disabled bool `json:"disabled"`
		} `json:"admin"`
	}
	return json.Unmarshal(a.json, &settings) == nil && settings.Admin.Disabled
}

// unstarted loads what it can, and has a finding for all else.
func (a adapted) unstarted(ctx context.Context) (u gateway.Unstarted, release func()) {
	modules, release := caddy.NewContext(caddy.Context{Context: ctx})
	note := func(shop string, faults ...error) {
		for _, fault := range faults {
			if fault != nil && !slices.Contains(u.Findings, doctor.Unloadable(shop, fault)) {
				u.Findings = append(u.Findings, doctor.Unloadable(shop, fault))
			}
		}
	}
	var faults []error
	u.Database, faults = a.database()
	note("", faults...)
	u.UnloadedPSPs = map[string]bool{}
	declared := map[string]string{}
	for _, block := range findHandlers(a.json, "bcp") {
		var h Handler
		if err := h.read(block); err != nil {
			note(h.ID, err)
			continue
		}
		settings, _ := json.Marshal([]any{h.Shop, h.AdapterRaw, h.PixRaw, h.CardsRaw}) // they came from JSON
		if earlier, known := declared[h.ID]; known && earlier != string(settings) {
			note(h.ID, h.located("bcp", fmt.Errorf("two different bcp blocks have the id %q; give one of them its own with the id setting", h.ID)))
		} else if !known {
			declared[h.ID] = string(settings)
			shop, pspFaults, shopFault := h.loadInParts(modules)
			note(h.ID, append(pspFaults, shopFault)...)
			u.Sites, u.UnloadedPSPs[h.ID] = append(u.Sites, shop), cmp.Or(pspFaults...) != nil
		}
	}
	for _, block := range findHandlers(a.json, "bcp_tenants") {
		hosting, err := hostingOf(block)
		note("", err)
		u.Hosting = hosting
	}
	switch topic := (doctor.Topic{Check: doctor.CheckConfiguration}); {
	case len(u.Findings) > 0:
	case len(u.Sites) == 0 && u.Hosting == nil:
		u.Findings = append(u.Findings, topic.Fail("Write one with `caddy bcp init`, or name another file with --config.", "%s has no bcp block", a.file))
	default:
		u.Findings = append(u.Findings, topic.OK("the gateway's settings in %s load", a.file))
	}
	return u, release
}

// database is empty if its setting is unusable.
func (a adapted) database() (database string, faults []error) {
	var whole struct {
		Apps struct {
			BCP struct {
				Database  string           `json:"database"`
				Discovery config.Discovery `json:"discovery"`
			} `json:"bcp"`
		} `json:"apps"`
	}
	if err := json.Unmarshal(a.json, &whole); err != nil {
		return "", []error{err}
	}
	_, discoveryFault := whole.Apps.BCP.Discovery.Resolve()
	database, err := resolveDatabase(whole.Apps.BCP.Database)
	if err != nil {
		return "", []error{discoveryFault, fmt.Errorf("database: %w", err)}
	}
	return database, []error{discoveryFault}
}

// read refuses an unknown member, as Caddy does.
func (h *Handler) read(block json.RawMessage) error {
	if err := caddy.StrictUnmarshalJSON(block, h); err != nil {
		return err
	}
	resolved, err := h.Resolve()
	if err == nil {
		h.Shop = resolved
	}
	return h.located("bcp", err)
}

// loadInParts goes on after a fault, so that a PSP's missing secret does not keep the shop
// from being tried. Each part takes a copy, since loading a module clears its settings.
func (h *Handler) loadInParts(modules caddy.Context) (shop gateway.Shop, pspFaults []error, shopFault error) {
	lent := newHost(slog.New(slog.DiscardHandler))
	whole, alone, pixOnly, cardsOnly := *h, *h, *h, *h
	shop, wholeFault := whole.load(modules, lent)
	if wholeFault == nil {
		return shop, nil, nil
	}
	alone.PixRaw, alone.CardsRaw, pixOnly.CardsRaw, cardsOnly.PixRaw = nil, nil, nil, nil
	adapter, _ := alone.load(modules, lent)
	shop = gateway.Shop{Config: h.Shop, Host: lent, Logger: lent.Logger}
	// A factory that fails may return a nil pointer inside the interface.
	if adapter.Adapter != nil && !reflect.ValueOf(adapter.Adapter).IsZero() {
		shop.Adapter = adapter.Adapter
	}
	pixFault := pixOnly.loadPayments(modules, &shop)
	if pixFault != nil {
		shop.Pix = nil
	}
	return shop, []error{pixFault, cardsOnly.loadPayments(modules, &shop)}, wholeFault
}

func hostingOf(block json.RawMessage) (*gateway.Hosting, error) {
	var (
		t        Tenants
		provider tenant.Provider
	)
	err := caddy.StrictUnmarshalJSON(block, &t)
	if err == nil {
		provider, err = t.provider()
	}
	if err == nil {
		err = t.readSecrets(&provider)
	}
	if err != nil {
		return nil, fmt.Errorf("bcp_tenants: %w", err)
	}
	return &gateway.Hosting{Provider: provider, Load: func(one tenant.Tenant) (gateway.Shop, error) {
		return loadTenant(provider, one, slog.New(slog.DiscardHandler))
	}}, nil
}
