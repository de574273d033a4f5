package woocommerce

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

// attributionPrefix starts the fields behind the Origin column of the list of orders.
const attributionPrefix = "_wc_order_attribution_"

// campaignNames has WooCommerce's name for each of the protocols'.
var campaignNames = map[string]string{
	"campaign_source": "utm_source", "campaign_medium": "utm_medium", "campaign_name": "utm_campaign",
	"campaign_id": "utm_id", "campaign_term": "utm_term", "campaign_content": "utm_content",
}

func campaignOf(attribution map[string]string) url.Values {
	campaign := url.Values{}
	for name, utm := range campaignNames {
		if value := unmarked(cmp.Or(attribution[name], attribution[utm])); value != "" {
			campaign.Set(utm, value)
		}
	}
	return campaign
}

// extraFields are written with the order and again with its payment, since a
// platform may send them only as it completes the checkout.
func extraFields(purchase adapters.Purchase) (fields metadata) {
	extras := purchase.Basket.Extras
	campaign, kind := campaignOf(extras.Attribution), "utm"
	if !campaign.Has("utm_source") {
		kind = "referral"
		campaign.Set("utm_source", platformOf(purchase.Agent))
	}
	fields = fields.with(attributionPrefix+"source_type", kind)
	for _, name := range slices.Sorted(maps.Keys(campaign)) {
		fields = fields.with(attributionPrefix+name, campaign.Get(name))
	}
	// WooCommerce has no place for the rest, such as the id of a click.
	whole := url.Values{}
	for name, value := range extras.Attribution {
		whole.Set(name, value)
	}
	fields = fields.with("bcp_attribution", whole.Encode()).with("bcp_customer", unmarked(extras.Customer.ID)).
		with("bcp_purchase_order", textField(extras, purchaseOrderField)).
		with(attributionPrefix+"user_agent", unmarked(extras.Signals[commerce.SignalUserAgent]))
	// The order's own address can be set only by a proxy's header, which the shop's
	// firewall would believe too.
	if ip, err := netip.ParseAddr(extras.Signals[commerce.SignalBuyerIP]); err == nil {
		fields = fields.with("bcp_buyer_ip", ip.WithZone("").String())
	}
	for _, purpose := range commerce.Purposes() {
		if granted, decided := extras.Consent.Granted[purpose]; decided {
			fields = fields.with("bcp_consent_"+string(purpose), map[bool]string{true: "yes", false: "no"}[granted])
		}
	}
	return fields
}

// The members of [commerce.Extras.Fields] that ACP fills.
const (
	notesField         = "order_notes"
	purchaseOrderField = "purchase_order_number"
	companyField       = "company"
)

// textField is empty unless the field is a text: a vendor's extension may use the same name for anything.
func textField(extras commerce.Extras, name string) string {
	text, _ := decoded[string]([]byte(extras.Fields[name]))
	return unmarked(text)
}

// platformOf is the host of a platform's profile, or the name that the merchant gave one of ACP.
func platformOf(agent string) string {
	if name, isACP := strings.CutPrefix(agent, "acp:"); isACP {
		return name
	}
	if profile, err := url.Parse(agent); err == nil && profile.Host != "" {
		return profile.Hostname()
	}
	return agent
}

// unmarked leaves no markup in a text. The storefront cleans these fields before it
// stores them and the REST API does not, so a plugin may print them as they are.
func unmarked(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == '<' || r == '>' || unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
}

// accountOf finds the shop's account of a buyer who has proved its e-mail address
// to the merchant's identity provider, and orders with it. It is zero for a guest.
func (s *Shop) accountOf(ctx context.Context, basket commerce.Basket) (int64, error) {
	email := basket.Extras.Customer.Email
	if email == "" || !strings.EqualFold(email, basket.Buyer.Email) {
		return 0, nil
	}
	var accounts []struct {
		ID    int64  `json:"id"`
		Email string `json:"email"`
	}
	if err := s.api.do(ctx, get(restAPI+"customers", "id,email", "email", email, "role", "customer"), &accounts); err != nil {
		return 0, err
	}
	for _, account := range accounts {
		// The shop's search takes * for any text, and is blind to accents.
		if strings.EqualFold(account.Email, email) {
			return account.ID, nil
		}
	}
	return 0, nil
}
