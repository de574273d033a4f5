package config

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// ACP is the Agentic Commerce Protocol, which is served once it has a platform.
type ACP struct {
	// Platforms count as approved.
	Platforms []ACPPlatform `json:"platforms,omitempty"`
	// Acquirers let platforms run 3-D Secure themselves. Default: the buyer is sent to
	// the PSP's own challenge.
	Acquirers []Acquirer `json:"acquirers,omitempty"`
}

// ACPPlatform is a platform that the merchant has given a key.
type ACPPlatform struct {
	// Name owns its checkouts, as "acp:NAME". Changing it takes them from the platform.
	Name string `json:"name"`
	// Keys are sent as bearer tokens. They may hold {env.NAME} and {file.PATH}.
	Keys []string `json:"keys"`
	// WebhookURL gets the platform's orders, signed with WebhookSecret, which may hold
	// {env.NAME} and {file.PATH}. Default: it is told of none.
	WebhookURL    string `json:"webhook_url,omitempty"`
	WebhookSecret string `json:"webhook_secret,omitempty"`
	// RateLimit stands for that of RateLimits.Platform.
	RateLimit int `json:"rate_limit,omitempty"`
}

// Identity is what the platform is known by in checkouts, rules and the shop's orders.
func (p ACPPlatform) Identity() string { return "acp:" + p.Name }

// Acquirer is how one card network knows the merchant. The PSP tells these values.
type Acquirer struct {
	// Network is visa, mastercard or american_express.
	Network    string `json:"network"`
	BIN        string `json:"bin"`
	MerchantID string `json:"merchant_id"`
	// RequestorID may be empty.
	RequestorID string `json:"requestor_id,omitempty"`
}

// AP2 is the Agent Payments Protocol.
type AP2 struct {
	// Issuers vouch for buyers' keys. With none, mandates come only from the platform's
	// own key, and AP2 v0.1 is not served.
	Issuers []MandateIssuer `json:"issuers,omitempty"`
	// NonRefundable are the ids of items that cannot be given back.
	NonRefundable []string `json:"non_refundable,omitempty"`
}

// MandateIssuer is a bank, a wallet or a platform whose credentials are trusted.
type MandateIssuer struct {
	// Issuer is the iss of its credentials.
	Issuer string `json:"issuer"`
	// Keys is the URL of its JWK Set, or a file with one.
	Keys string `json:"keys"`
}

// Fetched reports whether Keys is a URL.
func (i MandateIssuer) Fetched() bool { return strings.Contains(i.Keys, "://") }

// Serves reports whether a protocol is turned on.
func (s Shop) Serves(protocol string) bool { return slices.Contains(s.Protocols, protocol) }

var (
	platformName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,62}$`)
	acquirerBIN  = regexp.MustCompile(`^[0-9]{1,11}$`)
	acquirerID   = regexp.MustCompile(`^[!-~]{1,35}$`)
)

func (c *checker) sisters(s *Shop) {
	s.ACP.Platforms, s.ACP.Acquirers = slices.Clone(s.ACP.Platforms), slices.Clone(s.ACP.Acquirers)
	for i := range s.ACP.Platforms {
		c.acpPlatform(entry("acp.platforms", i), &s.ACP.Platforms[i], s.ACP.Platforms[:i])
	}
	for i := range s.ACP.Acquirers {
		c.acquirer(entry("acp.acquirers", i), &s.ACP.Acquirers[i], s.ACP.Acquirers[:i])
	}
	servesACP := s.Serves("acp") && len(s.ACP.Platforms) > 0
	if linking := s.IdentityLinking; servesACP && linking != nil && slices.ContainsFunc(linking.Scopes, func(scope string) bool { return strings.HasSuffix(scope, ":manage") }) {
		c.fail("acp", "has no way for a buyer to sign in, so it would let in the guests that the scopes of identity_linking keep out")
	}
	if !servesACP && !s.Serves("bcp") && !s.Serves("ucp") {
		c.fail("protocols", "leaves nothing to serve: ap2 goes with bcp or ucp, and acp needs a platform in the acp block")
	}
	for i, issuer := range s.AP2.Issuers {
		setting := entry("ap2.issuers", i)
		switch c.word(setting, issuer.Issuer); {
		case issuer.Keys == "":
			c.fail(setting, "needs the URL or the file of its JWK Set")
		case slices.ContainsFunc(s.AP2.Issuers[:i], func(earlier MandateIssuer) bool { return earlier.Issuer == issuer.Issuer }):
			c.fail(setting, "%s is listed twice; put all its keys in one set", issuer.Issuer)
		case issuer.Fetched() && c.secureURL(setting, issuer.Keys).Scheme == "http" && !s.Development:
			c.fail(setting, "%q can be fetched only with development on", issuer.Keys)
		}
	}
	c.words("ap2.non_refundable", s.AP2.NonRefundable)
}

func (c *checker) acpPlatform(setting string, p *ACPPlatform, earlier []ACPPlatform) {
	switch p.Name = strings.ToLower(p.Name); {
	case !platformName.MatchString(p.Name):
		c.fail(setting, "%q is not a name such as chatgpt, of letters, digits, dots and hyphens", p.Name)
	case slices.ContainsFunc(earlier, func(other ACPPlatform) bool { return other.Name == p.Name }):
		c.fail(setting, "%s is there twice; put all its keys in one block", p.Name)
	case len(p.Keys) == 0:
		c.fail(setting, "needs keys; make one with openssl rand -hex 32, and give it to the platform")
	case (p.WebhookURL == "") != (p.WebhookSecret == ""):
		c.fail(setting, "webhook_url and webhook_secret go together")
	case p.RateLimit < 0:
		c.fail(setting+".rate_limit", "must be at least 1, not %d", p.RateLimit)
	case p.WebhookURL != "":
		c.secureURL(setting+".webhook_url", p.WebhookURL)
	}
}

func (c *checker) acquirer(setting string, a *Acquirer, earlier []Acquirer) {
	switch network := commerce.CardNetwork(a.Network); {
	case network == "":
		c.fail(setting, "%q is not one of visa, mastercard and american_express, the only networks that ACP names", a.Network)
	case slices.ContainsFunc(earlier, func(other Acquirer) bool { return other.Network == network }):
		c.fail(setting, "%s is there twice", network)
	case !acquirerBIN.MatchString(a.BIN):
		c.fail(setting, "%q is not an acquirer's BIN, of up to 11 digits", a.BIN)
	case !acquirerID.MatchString(a.MerchantID) || !acquirerID.MatchString(cmp.Or(a.RequestorID, "none")):
		c.fail(setting, "the merchant's and the requestor's ids have up to 35 characters, and no space")
	default:
		a.Network = network
	}
}
