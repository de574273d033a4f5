// Package protocol holds what the layers that speak BCP and UCP share: names and
// versions, what a shop offers, what is agreed with a platform, and errors.
package protocol

// The gateway's paths. [Dialect] has those that UCP doubles.
const (
	ProfilePath  = "/.well-known/bcp"
	PathPrefix   = "/bcp/"
	RESTPath     = "/bcp/v1"
	PixHookPath  = "/bcp/hooks/pix"
	ShopHookPath = "/bcp/hooks/shop"
	CardHookPath = "/bcp/hooks/card"
	// HandlersPath has the specifications of the shop's own card handlers below it.
	HandlersPath = "/bcp/handlers/"
	// CallbackPath has paths of the shop's choosing below it.
	CallbackPath = "/bcp/hooks/callback"
	// ContinuePath is followed by a checkout's or a cart's link.
	ContinuePath = "/bcp/continue/"
	// OrderPagePath is followed by the link of the order's checkout.
	OrderPagePath = "/bcp/order/"
	LogoPath      = "/bcp/logo"
)

// ACP's name in stored checkouts, its paths and its one version.
const (
	ACP              = "acp"
	ACPPathPrefix    = "/acp/"
	ACPBasePath      = "/acp/v1"
	ACPDiscoveryPath = "/.well-known/acp.json"
	ACPVersion       = "2026-04-17"
)

// The headers that name the sender's profile. BCP renamed UCP's header, but
// some of its pages still have signatures cover the old name.
const (
	AgentHeader    = "BCP-Agent"
	OldAgentHeader = "UCP-Agent"
)

// The names of the service, the capabilities and the payment handler.
const (
	Shopping       = "br.dev.bcp.shopping"
	Checkout       = Shopping + ".checkout"
	Order          = Shopping + ".order"
	Cart           = Shopping + ".cart"
	CatalogSearch  = Shopping + ".catalog.search"
	CatalogLookup  = Shopping + ".catalog.lookup"
	Fulfillment    = Shopping + ".fulfillment"
	Discount       = Shopping + ".discount"
	BuyerConsent   = Shopping + ".buyer_consent"
	FiscalIdentity = Shopping + ".fiscal_identity"
	Tax            = Shopping + ".tax"
	NFe            = Shopping + ".nfe"
	Returns        = Shopping + ".returns"
	AP2Mandate     = Shopping + ".ap2_mandate"
	// MovedAP2Mandate is the same extension in UCP 2026-08-25.
	MovedAP2Mandate = "br.dev.bcp.common.payment.ap2_mandate"
	IdentityLinking = "br.dev.bcp.common.identity_linking"
	PixHandler      = "br.dev.bcp.pix"
)

// The versions of BCP that are always served.
const (
	CurrentVersion = "2026-07-28"
	// FixtureVersion is the one that BCP's own fixtures and playground use.
	FixtureVersion = "2026-04-08"
)
