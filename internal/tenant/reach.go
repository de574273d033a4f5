package tenant

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
)

// checkReach gives early notice of a secret that is missing and of an address that is not
// allowed. What it cannot see, in a mapping or behind a name, the Host refuses when it is dialled.
func (p Provider) checkReach(t Tenant, settings map[string]any) error {
	origin, _ := settings["origin"].(map[string]any)
	instead, _ := origin["address"].(string)
	lent, missing := p.Host(t, nil), ""
	lent.LookupEnv = func(name string) (string, bool) {
		if t.Secrets[name] == "" {
			missing = name
		}
		return t.Secrets[name], true
	}
	return eachText("", settings, func(setting, text string) error {
		resolved, _ := lent.Resolve(text) // loading the setting tells of a file that is missing
		target, unparsed := url.Parse(resolved)
		switch {
		case missing != "":
			return fmt.Errorf("{env.%s} is one of the tenant's secrets, and it has none of this name", missing)
		case setting == "origin.address" && text != "":
			return p.Allowed.check(text, false)
		case unparsed != nil || target.Host == "" || !dialled(setting) || (setting == "shop.url" && instead != ""):
			return nil
		}
		address := net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), map[string]string{"http": "80"}[target.Scheme], "443"))
		if strings.HasPrefix(setting, "ap2.") {
			return p.Allowed.checkPublic(address)
		}
		return p.Allowed.check(address, false)
	})
}

// dialled are the settings whose URLs the gateway calls, and does not only show.
func dialled(setting string) bool {
	block, _, _ := strings.Cut(setting, ".")
	name := setting[strings.LastIndex(setting, ".")+1:]
	return slices.Contains([]string{"shop", "pix", "cards", "acp", "alerts", "oauth", "identity_linking", "ap2"}, block) &&
		!strings.Contains(setting, ".handler.") && (name == "url" || strings.HasSuffix(name, "_url") || name == "keys" || (name == "issuer" && block != "ap2"))
}

// eachText stops at the first error. A setting's path is in lower case, since Caddy's
// decoder takes a name in any.
func eachText(setting string, value any, visit func(setting, text string) error) error {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if err := eachText(strings.TrimPrefix(setting+"."+strings.ToLower(strings.ToUpper(name)), "."), value[name], visit); err != nil {
				return err
			}
		}
	case []any:
		for i, entry := range value {
			if err := eachText(fmt.Sprint(setting, ".", i), entry, visit); err != nil {
				return err
			}
		}
	case string:
		if err := visit(setting, value); err != nil {
			return fmt.Errorf("%s: %w", setting, err)
		}
	}
	return nil
}
