package tenant

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

// ShopAddress is what in a tenant's settings says which shop it sells from.
type ShopAddress struct {
	Shop struct {
		Adapter string `json:"adapter"`
		URL     string `json:"url"`
	} `json:"shop"`
	Origin struct {
		Address string `json:"address"`
		Host    string `json:"host"`
	} `json:"origin"`
}

// ShopAddress has as much as can be read, since a tenant that no longer loads has one too.
func (p Provider) ShopAddress(t Tenant) (address ShopAddress) {
	own := orEmpty(t.Settings)
	merged, _ := jsonpatch.MergePatch(withoutReplacedModules(orEmpty(p.Defaults), own), own)
	// Caddy's decoder takes a name in any case.
	_ = json.Unmarshal(merged, &address, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true))
	if resolved, err := p.Host(t, nil).Resolve(address.Shop.URL); err == nil {
		address.Shop.URL = strings.TrimSuffix(resolved, "/")
	}
	return address
}
