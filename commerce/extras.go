package commerce

// Extras is what a platform tells of a purchase besides what is bought, by whom
// and where to.
type Extras struct {
	Customer Customer
	Consent  Consent
	// Claims are benefits that the buyer claims, by reverse-domain name. A Basket
	// has only those that the merchant accepts, and is placed only once they are verified.
	Claims []string
	// Signals are what the platform observed, such as [SignalBuyerIP]. A value that
	// was not text is JSON. They are gone once the order is paid.
	Signals map[string]string
	// Attribution tells where the buyer came from: campaign_source, gclid and the like.
	Attribution map[string]string
	// Fields holds, as JSON, each member of the request that a vendor extension declares.
	Fields map[string]string
}

// The well-known signals, whichever protocol brought them.
const (
	SignalBuyerIP   = "br.dev.bcp.buyer_ip"
	SignalUserAgent = "br.dev.bcp.user_agent"
)

// Customer is a buyer who has signed in at the merchant's own identity provider.
// The zero value is a guest.
type Customer struct {
	// ID is what the provider calls them.
	ID string
	// Email is empty unless the provider vouches for one.
	Email string
}

// Consent is what the buyer allows the merchant to do with their data.
type Consent struct {
	// Granted lacks the purposes that the buyer has not decided on.
	Granted map[Purpose]bool
	// Lasting is true if a decision stands until it is changed, even when the rest of
	// the checkout is replaced.
	Lasting bool
}

// Purpose is a use of a buyer's data.
type Purpose string

// The purposes.
const (
	Analytics   Purpose = "analytics"
	Preferences Purpose = "preferences"
	Marketing   Purpose = "marketing"
	SaleOfData  Purpose = "sale_of_data"
)

// Purposes lists them all.
func Purposes() []Purpose { return []Purpose{Analytics, Preferences, Marketing, SaleOfData} }

// Grant is what an accepted claim has earned or, with no Claim, paying by Pix.
//
// Gateway only.
type Grant struct {
	Claim, Title string
	// Coupon is the shop's code for the benefit, or empty. Agents never see it.
	Coupon string
	// Verified is false while the benefit is provisional.
	Verified bool
}
