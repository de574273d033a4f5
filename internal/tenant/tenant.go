// Package tenant is a hosting provider's shop: what is stored of it, what it inherits, and
// the little of the machine that it may reach.
package tenant

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"golang.org/x/net/idna"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Tenant is a shop as its provider describes it.
type Tenant struct {
	// ID ties its orders and keys to it, and never changes.
	ID string `json:"id"`
	// URL is its public origin.
	URL string `json:"url"`
	// Aliases are other host names that lead to it, such as www or a former domain.
	Aliases []string `json:"aliases,omitempty"`
	// Upstream is the host and port of its storefront. Default: the provider's.
	Upstream string `json:"upstream,omitempty"`
	// Logins are the users who see it in the console.
	Logins    []string `json:"logins,omitempty"`
	Suspended bool     `json:"suspended,omitzero"`
	// Settings are those of a bcp handler in JSON, laid over the provider's defaults.
	Settings jsontext.Value `json:"settings,omitempty"`
	// Secrets are its environment variables, and Files its files. Neither is ever shown.
	Secrets map[string]string `json:"secrets,omitempty"`
	Files   map[string][]byte `json:"files,omitempty"`
}

// Hosts are the host name of its URL, and then its aliases.
func (t Tenant) Hosts() []string { return append([]string{hostOf(t.URL)}, t.Aliases...) }

// Listed is a tenant as it is shown. It may be sent back as a description of the tenant,
// and its other members are then passed over.
type Listed struct {
	Tenant
	SecretNames []string `json:"secret_names,omitempty"`
	FileNames   []string `json:"file_names,omitempty"`
	// Problem is why it cannot be read or loaded.
	Problem string `json:"problem,omitempty"`
}

// Listed has the names of its secrets and files, and not their contents.
func (t Tenant) Listed() Listed {
	listed := Listed{Tenant: t, SecretNames: slices.Sorted(maps.Keys(t.Secrets)), FileNames: slices.Sorted(maps.Keys(t.Files))}
	listed.Secrets, listed.Files = nil, nil
	return listed
}

// MostBytes bounds a tenant's settings, secrets and files together.
const MostBytes = 4 << 20

// sealedDoc is a stored format.
type sealedDoc struct {
	Version  int               `json:"v"`
	Settings jsontext.Value    `json:"settings,omitempty"`
	Secrets  map[string]string `json:"secrets,omitempty"`
	Files    map[string][]byte `json:"files,omitempty"`
}

// Seal returns a tidy tenant as it is stored.
func (t Tenant) Seal(v Vault) (store.Tenant, error) {
	plain, err := json.Marshal(sealedDoc{1, t.Settings, t.Secrets, t.Files})
	if err != nil {
		return store.Tenant{}, err
	}
	if len(plain) > MostBytes {
		return store.Tenant{}, fmt.Errorf("its settings, secrets and files are over %d MiB", MostBytes>>20)
	}
	stored := store.Tenant{
		ID: t.ID, State: store.TenantActive, URL: t.URL, Hosts: t.Hosts(), Logins: t.Logins, Upstream: t.Upstream,
		Sealed: v.seal("settings "+t.ID, plain), KeyID: v.KeyID,
	}
	if t.Suspended {
		stored.State = store.TenantSuspended
	}
	return stored, nil
}

// Unseal reads a tenant that has not been removed.
func Unseal(stored store.Tenant, v Vault) (Tenant, error) {
	var doc sealedDoc
	plain, err := v.open("settings "+stored.ID, stored.Sealed)
	if err == nil {
		err = json.Unmarshal(plain, &doc)
	}
	if err == nil && doc.Version != 1 {
		err = fmt.Errorf("it is stored in version %d, and this build knows only 1", doc.Version)
	}
	return Tenant{
		ID: stored.ID, URL: stored.URL, Aliases: stored.Hosts[1:], Upstream: stored.Upstream, Logins: stored.Logins,
		Suspended: stored.State == store.TenantSuspended, Settings: doc.Settings, Secrets: doc.Secrets, Files: doc.Files,
	}, err
}

// Patched is the tenant after a JSON merge patch (RFC 7386).
func (t Tenant) Patched(patch jsontext.Value) (Tenant, error) {
	settings, err := settingsIn(patch)
	if err != nil {
		return Tenant{}, err
	}
	t.Settings = withoutReplacedModules(t.Settings, settings)
	merged, err := json.Marshal(t)
	if err == nil {
		merged, err = jsonpatch.MergePatch(merged, patch)
	}
	var patched Listed
	if err == nil {
		err = json.Unmarshal(merged, &patched, json.RejectUnknownMembers(true))
	}
	// Its own text may quote the value, which may be a secret.
	if mistake, ok := errors.AsType[*json.SemanticError](err); ok {
		return Tenant{}, explain(mistake)
	}
	if err == nil {
		// Merging escapes and orders in its own way, which must not count as a change.
		patched.Settings, err = canonical(patched.Settings)
	}
	return patched.Tenant, err
}

// Replaced is the tenant as it is described. Its secrets, its files and its suspension stay
// unless they are given, so that a list of tenants need hold no secret.
func (t Tenant) Replaced(described jsontext.Value) (Tenant, error) {
	replaced, err := Tenant{Suspended: t.Suspended, Secrets: t.Secrets, Files: t.Files}.Patched(described)
	// Merging drops a null, by which the tenant declines to inherit a setting.
	if settings, _ := settingsIn(described); err == nil && settings.Kind() == '{' {
		replaced.Settings, err = canonical(settings)
	}
	return replaced, err
}

func settingsIn(described jsontext.Value) (jsontext.Value, error) {
	if described.Kind() != '{' {
		return nil, errors.New("a tenant must be a JSON object")
	}
	var sent struct {
		Settings jsontext.Value `json:"settings"`
	}
	err := json.Unmarshal(described, &sent)
	return sent.Settings, err
}

func canonical(settings jsontext.Value) (jsontext.Value, error) {
	if len(settings) == 0 {
		return nil, nil
	}
	if settings.Kind() != '{' {
		return nil, errors.New("settings: it must be a JSON object")
	}
	settings = settings.Clone()
	err := settings.Format(jsontext.ReorderRawObjects(true))
	return settings, err
}

func explain(mistake *json.SemanticError) error {
	path := strings.Join(slices.Collect(mistake.JSONPointer.Tokens()), ".")
	switch {
	case errors.Is(mistake, json.ErrUnknownName):
		return fmt.Errorf("%s: a tenant has id, url, aliases, upstream, logins, suspended, settings, secrets and files; a shop's own settings go in settings", path)
	case strings.HasPrefix(path, "files."):
		return fmt.Errorf("%s: a file's content must be in base64", path)
	}
	return fmt.Errorf("%s: it must be of the type %s", path, mistake.GoType)
}

var idPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,252}$`)

// TidyID is an id as it is stored.
func TidyID(id string) string { return strings.ToLower(strings.TrimSpace(id)) }

// tidy checks all but the settings, and writes each value in its one form.
func (t Tenant) tidy() (_ Tenant, err error) {
	if t.ID = TidyID(t.ID); !idPattern.MatchString(t.ID) {
		return t, fmt.Errorf("id: %q is not a name of letters, digits, dots, hyphens and underscores", t.ID)
	}
	if t.URL = strings.TrimSpace(t.URL); t.URL != "" && !strings.Contains(t.URL, "://") {
		t.URL = "https://" + t.URL
	}
	aliases := t.Aliases
	t.Aliases, t.Upstream = nil, strings.TrimSpace(t.Upstream)
	for _, alias := range aliases {
		name, err := idna.Lookup.ToASCII(strings.TrimSuffix(strings.TrimSpace(alias), "."))
		if err != nil || name == "" || len(name) > 253 {
			return t, fmt.Errorf("aliases: %q is not a host name such as www.loja.example", alias)
		}
		t.Aliases = append(t.Aliases, name)
	}
	t.Logins = slices.Clone(t.Logins)
	for i, login := range t.Logins {
		if t.Logins[i] = strings.TrimSpace(login); t.Logins[i] == "" || len(login) > 253 || strings.ContainsFunc(t.Logins[i], unicode.IsControl) {
			return t, fmt.Errorf("logins: %q is not a user's name as Caddy's authentication gives it", login)
		}
	}
	t.Aliases, t.Logins = slices.Compact(slices.Sorted(slices.Values(t.Aliases))), slices.Compact(slices.Sorted(slices.Values(t.Logins)))
	t.Settings, err = canonical(t.Settings)
	return t, err
}

// Differences names the members in which two tidy tenants differ.
func Differences(a, b Tenant) (names []string) {
	for name, same := range map[string]bool{
		"url": a.URL == b.URL, "aliases": slices.Equal(a.Aliases, b.Aliases), "upstream": a.Upstream == b.Upstream,
		"logins": slices.Equal(a.Logins, b.Logins), "suspended": a.Suspended == b.Suspended,
		"settings": string(a.Settings) == string(b.Settings) || max(len(a.Settings), len(b.Settings)) <= len("{}"),
		"secrets":  maps.Equal(a.Secrets, b.Secrets), "files": maps.EqualFunc(a.Files, b.Files, slices.Equal),
	} {
		if !same {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func hostOf(origin string) string {
	parsed, err := url.Parse(origin)
	if err != nil {
		return ""
	}
	return HostName(parsed.Host)
}

// HostName is a request's Host as tenants are found by it.
func HostName(authority string) string {
	if name, _, err := net.SplitHostPort(authority); err == nil {
		authority = name
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(authority, "[]"), "."))
}
