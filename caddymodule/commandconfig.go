package caddymodule

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/caddyserver/caddy/v2"
	caddycmd "github.com/caddyserver/caddy/v2/cmd"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench"
)

// target finds the shop. Of a configuration only the shop's own module is loaded, so
// no database is opened and no credential of the bank is needed.
func (f shopFlags) target(ctx context.Context) (target workbench.Target, release func(), err error) {
	byMapping := f.mapping.File != "" || f.mapping.Preset != ""
	switch {
	case byMapping && f.configFile+f.configAdapter+f.id != "":
		return target, nil, errors.New("name the shop either by --config, or by --mapping or --preset")
	case byMapping:
		target, err = f.mappingTarget()
		return target, func() {}, err
	case f.mapping.URL != "" || f.settings != nil:
		return target, nil, errors.New("--url and --set go with --mapping or --preset")
	}
	handler, err := f.handler()
	if err != nil {
		return target, nil, err
	}
	modules, release := caddy.NewContext(caddy.Context{Context: ctx})
	if target, err = handler.target(modules); err != nil {
		release()
	}
	return target, release, err
}

func (f shopFlags) handler() (*Handler, error) {
	configuration, file, _, err := caddycmd.LoadConfig(f.configFile, f.configAdapter)
	if err != nil {
		return nil, err
	}
	if file == "" {
		return nil, errors.New("there is no Caddyfile here: name the shop by --config, or by --mapping or --preset and --url")
	}
	byID := map[string]*Handler{}
	for _, block := range findHandlers(configuration, "bcp") {
		h := new(Handler)
		if err := h.read(block); err != nil {
			return nil, err
		}
		byID[h.ID] = h
	}
	ids := slices.Sorted(maps.Keys(byID))
	switch {
	case len(ids) == 0:
		return nil, fmt.Errorf("%s has no bcp block", file)
	case len(ids) == 1 && f.id == "":
		return byID[ids[0]], nil
	case byID[f.id] == nil:
		return nil, fmt.Errorf("choose a shop of %s with --shop: %s", file, strings.Join(ids, ", "))
	}
	return byID[f.id], nil
}

// findHandlers returns the settings of the handlers of one name. It looks everywhere, since
// routes nest in modules of any kind.
func findHandlers(value json.RawMessage, name string) (found []json.RawMessage) {
	var (
		members map[string]json.RawMessage
		inner   []json.RawMessage
	)
	if json.Unmarshal(value, &members) != nil {
		_ = json.Unmarshal(value, &inner) // A single value holds no handler.
	}
	if string(members["handler"]) == `"`+name+`"` {
		delete(members, "handler")
		settings, _ := json.Marshal(members) // they came from JSON
		return []json.RawMessage{settings}
	}
	for _, member := range slices.Sorted(maps.Keys(members)) {
		inner = append(inner, members[member])
	}
	for _, entry := range inner {
		found = append(found, findHandlers(entry, name)...)
	}
	return found
}

func (h *Handler) target(modules caddy.Context) (workbench.Target, error) {
	if h.AdapterRaw == nil {
		return workbench.Target{}, h.located("bcp", errNoShop)
	}
	lent, err := h.shopHost(host.System())
	if err != nil {
		return workbench.Target{}, h.located("origin", err)
	}
	configuration := h.AdapterRaw // Loading the module clears it.
	factory, err := loadGuest[adapters.Factory](modules, h, "AdapterRaw")
	if err != nil {
		return workbench.Target{}, h.locatedInGuest("shop", err)
	}
	switch shop := factory.(type) {
	case *MappingShop:
		return workbench.MappingTarget(mapping.Config{File: shop.File, URL: shop.URL, Settings: shop.Settings}, lent)
	case *PresetShop:
		return workbench.MappingTarget(mapping.Config{Preset: shop.preset, URL: shop.URL, Settings: shop.Settings}, lent)
	}
	return workbench.AdapterTarget(func(lent host.Host) (adapters.Shop, error) {
		shop, err := factory.NewShop(lent)
		if err != nil {
			return nil, h.locatedInGuest("shop", err)
		}
		return shop, nil
	}, configuration, lent)
}
