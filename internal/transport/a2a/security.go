package a2a

import (
	"encoding/json/jsontext"
	"encoding/json/v2"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/caddybcp/caddy-bcp/internal/auth"
)

// Credentials are what a shop takes besides signatures, for which A2A has no scheme.
// A2A's clients send only what the card asks for.
type Credentials struct {
	APIKey, Certificate, PlatformToken, BuyerToken bool
	// NoGuests is true if a checkout needs the buyer's token.
	NoGuests bool
}

const (
	apiKey        sdk.SecuritySchemeName = "api_key"
	certificate   sdk.SecuritySchemeName = "client_certificate"
	platformToken sdk.SecuritySchemeName = "platform_token"
	buyerToken    sdk.SecuritySchemeName = "buyer_token"
)

// schemes have the members of both versions. The SDK's own union of the two lacks those of 1.0,
// whose clients then cannot read the card.
var schemes = map[sdk.SecuritySchemeName]map[string]any{
	apiKey: {
		"type": "apiKey", "in": "header", "name": auth.APIKeyHeader,
		"apiKeySecurityScheme": map[string]string{"location": "header", "name": auth.APIKeyHeader},
	},
	certificate:   {"type": "mutualTLS", "mtlsSecurityScheme": map[string]string{}},
	platformToken: bearerScheme("The platform's own access token, in place of a signature."),
	buyerToken:    bearerScheme("A buyer's access token, beside the platform's signature or credential."),
}

func bearerScheme(description string) map[string]any {
	return map[string]any{
		"type": "http", "scheme": "Bearer", "description": description,
		"httpAuthSecurityScheme": map[string]string{"scheme": "Bearer", "description": description},
	}
}

// requirements are alternatives. In those with no credential of the platform, it signs.
func (c Credentials) requirements() (options sdk.SecurityRequirementsOptions) {
	if c == (Credentials{}) {
		return nil
	}
	offer := func(offered bool, names ...sdk.SecuritySchemeName) {
		if !offered {
			return
		}
		option := sdk.SecurityRequirements{}
		for _, name := range names {
			option[name] = sdk.SecuritySchemeScopes{}
		}
		if c.NoGuests {
			option[buyerToken] = sdk.SecuritySchemeScopes{}
		}
		options = append(options, option)
	}
	offer(c.APIKey, apiKey)
	offer(c.Certificate, certificate)
	// A request has room for one bearer token.
	offer(c.PlatformToken && !c.NoGuests, platformToken)
	offer(c.BuyerToken && !c.NoGuests, buyerToken)
	offer(true)
	return options
}

// withSchemes declares in a card the schemes that its requirements name.
func withSchemes(card []byte, options sdk.SecurityRequirementsOptions) (_ []byte, err error) {
	named := map[sdk.SecuritySchemeName]any{}
	for _, option := range options {
		for name := range option {
			named[name] = schemes[name]
		}
	}
	var whole map[string]jsontext.Value
	if err := json.Unmarshal(card, &whole); err != nil {
		return nil, err
	}
	if len(named) > 0 {
		if whole["securitySchemes"], err = canonical(named); err != nil {
			return nil, err
		}
	}
	return json.Marshal(whole, json.Deterministic(true))
}
