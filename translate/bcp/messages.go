package bcp

import (
	"fmt"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type message struct {
	Type         string `json:"type"`
	Code         string `json:"code"`
	Path         string `json:"path,omitempty"`
	Content      string `json:"content"`
	Severity     string `json:"severity,omitempty"`
	Presentation string `json:"presentation,omitempty"`
}

func messageOf(problem commerce.Problem, path string) message {
	written := message{Type: "error", Code: problem.Code, Path: path, Content: problem.Message}
	switch problem.Severity {
	case commerce.Info:
		written.Type = "info"
	case commerce.Warning:
		written.Type = "warning"
	case commerce.Disclosure:
		written.Type, written.Presentation = "warning", "disclosure"
	case commerce.NeedsBuyerInput:
		written.Severity = "requires_buyer_input"
	case commerce.NeedsBuyerReview:
		written.Severity = "requires_buyer_review"
	case commerce.Unrecoverable:
		written.Severity = "unrecoverable"
	default:
		written.Severity = "recoverable"
	}
	return written
}

const methodPath = "$.fulfillment.methods[0]"

var paths = map[commerce.Field]string{
	commerce.FieldName:           "$.buyer.first_name",
	commerce.FieldLastName:       "$.buyer.last_name",
	commerce.FieldEmail:          "$.buyer.email",
	commerce.FieldPhone:          "$.buyer.phone_number",
	commerce.FieldTaxID:          "$.buyer.taxpayer_id",
	commerce.FieldShippingOption: methodPath + ".groups[0].selected_option_id",
	commerce.FieldPayment:        "$.payment.instruments",
	commerce.FieldMandate:        "$.ap2.checkout_mandate",
	commerce.FieldTotal:          "$.totals",
}

// addressMembers says where in a destination each field is. BCP has no member
// for the house number or the district.
var addressMembers = map[commerce.Field]string{
	commerce.FieldAddress:        "",
	commerce.FieldStreet:         ".street_address",
	commerce.FieldNumber:         ".street_address",
	commerce.FieldDistrict:       ".extended_address",
	commerce.FieldCity:           ".address_locality",
	commerce.FieldState:          ".address_region",
	commerce.FieldPostalCode:     ".postal_code",
	commerce.FieldCountry:        ".address_country",
	commerce.FieldRecipientPhone: ".phone_number",
}

// extensionOf names the extension that has a member for the field, if one does.
func extensionOf(field commerce.Field) string {
	switch _, inAddress := addressMembers[field]; {
	case inAddress, field == commerce.FieldShippingOption:
		return protocol.Fulfillment
	case field == commerce.FieldCoupon:
		return protocol.Discount
	case field == commerce.FieldTaxID:
		return protocol.FiscalIdentity
	default:
		return ""
	}
}

// pathOf is the JSONPath of what a problem is about, in the response. There is
// none into an extension that is not active: the agent could not send that member.
func pathOf(problem commerce.Problem, checkout commerce.Checkout, lines []commerce.PricedLine, agreement protocol.Agreement) string {
	terms := checkout.Terms
	if extension := extensionOf(problem.Field); extension != "" && !agreement.Has(extension) {
		return ""
	}
	if problem.Code == commerce.CodeNoSuchDestination || (extensionOf(problem.Field) == protocol.Fulfillment && collects(checkout, agreement)) {
		return methodPath + ".selected_destination_id"
	}
	if member, inAddress := addressMembers[problem.Field]; inAddress {
		switch chosen := terms.Delivery.Chosen(); {
		case chosen >= 0:
			return wire.Indexed(methodPath+".destinations", chosen) + member
		case len(terms.Delivery.Destinations) > 0:
			return methodPath + ".selected_destination_id"
		default:
			return methodPath + ".destinations"
		}
	}
	switch problem.Field {
	case commerce.FieldItem:
		return wire.Indexed("$.line_items", wire.LineAtFault(problem.Key, lines))
	case commerce.FieldCoupon:
		return wire.Indexed("$.discounts.codes", wire.CouponAtFault(problem, terms.Coupons))
	case commerce.FieldSignal:
		return signalPath(agreement.Dialect.WireName(problem.Key))
	case commerce.FieldExtension:
		return fmt.Sprintf("$[%q]", problem.Key)
	case commerce.FieldClaim:
		return wire.Indexed("$.context.eligibility", slices.Index(terms.Extras.Claims, problem.Key))
	default:
		return paths[problem.Field]
	}
}
