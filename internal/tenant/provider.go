package tenant

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
)

// Provider is what all tenants inherit, and how they are confined.
type Provider struct {
	// Defaults are settings in JSON, and may be empty.
	Defaults jsontext.Value
	// Locked are the names of the settings that only Defaults may have.
	Locked   []string
	Upstream string
	Allowed  Addresses
	// Files are lent to every tenant, by their FileName.
	Files map[string][]byte
	Vault Vault
}

// reserved are no tenant's to set: they would give it another's identity, or the machine.
var reserved = []string{"id", "url", "development", "declared_at", "handler"}

// Check returns the tenant tidied, unless it oversteps. Its settings have yet to be loaded.
func (p Provider) Check(t Tenant) (Tenant, error) {
	t, err := t.tidy()
	if err != nil {
		return t, err
	}
	if t.URL, err = config.PublicURL(t.URL); err != nil {
		return t, err
	}
	t.Aliases = slices.DeleteFunc(t.Aliases, func(alias string) bool { return alias == hostOf(t.URL) })
	if _, err := p.UpstreamOf(t.Upstream); err != nil {
		return t, err
	}
	if err := p.checkFiles(t); err != nil {
		return t, err
	}
	_, err = p.Settings(t)
	return t, err
}

// UpstreamOf is where a tenant's storefront is, given the upstream that it names, if any.
// reverse_proxy dials it with no guard of ours.
func (p Provider) UpstreamOf(named string) (string, error) {
	if named == "" {
		return p.Upstream, nil
	}
	if err := p.Allowed.check(named, true); err != nil || strings.ContainsAny(named, "%*{}/") {
		return "", fmt.Errorf("upstream: %w", cmp.Or(err, errNotAllowed))
	}
	return named, nil
}

// Settings are a tenant's own laid over the defaults, without id and url.
func (p Provider) Settings(t Tenant) (jsontext.Value, error) {
	own, defaults := orEmpty(t.Settings), orEmpty(p.Defaults)
	var members map[string]any
	if err := json.Unmarshal(own, &members); err != nil {
		return nil, fmt.Errorf("settings: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		// Caddy's decoder takes a name in any case, and so would take it past these lists.
		if name != strings.ToLower(strings.ToUpper(name)) {
			return nil, fmt.Errorf("%s: the name of a setting is in lower case", name)
		}
		if slices.Contains(reserved, name) || slices.Contains(p.Locked, name) {
			return nil, fmt.Errorf("%s: a tenant's settings cannot have it", name)
		}
	}
	merged, err := jsonpatch.MergePatch(withoutReplacedModules(defaults, own), own)
	if members = nil; err == nil {
		err = json.Unmarshal(merged, &members)
	}
	if err != nil {
		return nil, fmt.Errorf("settings: %w", err)
	}
	return merged, p.checkReach(t, members)
}

func orEmpty(object jsontext.Value) jsontext.Value {
	if len(object) == 0 {
		return jsontext.Value("{}")
	}
	return object
}

// withoutReplacedModules drops a shop or a PSP for which the patch names another, since the
// settings of one mean nothing to the other.
func withoutReplacedModules(settings, patch jsontext.Value) jsontext.Value {
	type modules struct {
		Shop struct {
			Name string `json:"adapter"`
		} `json:"shop"`
		Pix struct {
			Name string `json:"provider"`
		} `json:"pix"`
	}
	var below, above modules
	if json.Unmarshal(settings, &below) != nil || json.Unmarshal(patch, &above) != nil {
		return settings // loading them tells what is wrong
	}
	for member, names := range map[string][2]string{"shop": {below.Shop.Name, above.Shop.Name}, "pix": {below.Pix.Name, above.Pix.Name}} {
		if names[1] != "" && names[0] != names[1] {
			settings, _ = jsonpatch.MergePatch(settings, []byte(`{"`+member+`":null}`)) // both are valid
		}
	}
	return settings
}

func (p Provider) checkFiles(t Tenant) error {
	owners := map[string]string{}
	for name := range p.Files {
		owners[FileName(name)] = "the provider lends a file of this name, which would be read instead"
	}
	for _, name := range slices.Sorted(maps.Keys(t.Files)) {
		if clash := owners[FileName(name)]; clash != "" {
			return fmt.Errorf("files.%s: %s", name, clash)
		}
		owners[FileName(name)] = "it is another spelling of " + name
	}
	return nil
}

// FileName is a name as a tenant's files and the provider's are found by it.
func FileName(name string) string { return path.Clean(filepath.ToSlash(name)) }

var errNoFile = errors.New("the tenant has no file of this name, and the provider lends none")

// Host is a tenant's whole outside world.
func (p Provider) Host(t Tenant, logger *slog.Logger) host.Host {
	lent := host.System()
	lent.Logger, lent.Dial = logger, p.Allowed.dial
	lent.LookupEnv = func(name string) (string, bool) {
		value, found := t.Secrets[name]
		return value, found
	}
	lent.ReadFile = func(name string) ([]byte, error) {
		// The provider's come first, or a tenant could replace a mapping that is locked.
		for _, files := range []map[string][]byte{p.Files, t.Files} {
			for own, content := range files {
				if FileName(own) == FileName(name) {
					return slices.Clone(content), nil
				}
			}
		}
		// A setting that names a file may have been given a secret by mistake.
		for _, secret := range slices.Sorted(maps.Keys(t.Secrets)) {
			if t.Secrets[secret] == name {
				name = "{env." + secret + "}"
			}
		}
		return nil, &fs.PathError{Op: "open", Path: name, Err: errNoFile}
	}
	return lent
}
