package acp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type message struct {
	Type        string `json:"type"`
	Code        string `json:"code,omitempty"`
	Resolution  string `json:"resolution,omitempty"`
	Param       string `json:"param,omitempty"`
	ContentType string `json:"content_type"`
	Content     string `json:"content"`
}

func info(content, path string) message {
	return message{Type: "info", Param: path, ContentType: "plain", Content: content}
}

// errorCodes turns the engine's codes into those of ACP's closed list, which pass unchanged.
var errorCodes = map[string]string{
	commerce.CodeItemUnavailable: "out_of_stock", commerce.CodeAddressUndeliverable: "region_restricted",
	commerce.CodePaymentFailed: "payment_declined", commerce.CodePaymentExpired: "expired", commerce.CodeReviewRequired: "approval_required",
	commerce.CodeCheckoutCanceled: "conflict", commerce.CodeCheckoutCompleted: "conflict", commerce.CodeCheckoutPaid: "conflict",
	commerce.CodeCouponInvalid: "coupon_invalid", commerce.CodeCouponExpired: "coupon_expired",
	"total_changed": "conflict", "checkout_changed": "conflict", "checkout_in_progress": "conflict", "order_not_placed": "conflict",
	"limit_reached": "rate_limited", "signal": "missing", "taxpayer_id_required": "missing",
}

var ownErrorCodes = strings.Fields(`missing invalid out_of_stock low_stock quantity_exceeded payment_declined requires_sign_in requires_3ds intervention_required
	coupon_invalid coupon_expired minimum_not_met maximum_exceeded region_restricted age_verification_required approval_required unsupported not_found conflict rate_limited expired`)

var couponReasons = strings.Fields("expired invalid already_applied combination_disallowed minimum_not_met user_not_logged_in user_ineligible usage_limit_reached")

func couponCode(problem commerce.Problem) string {
	if reason, named := strings.CutPrefix(problem.Code, "discount_code_"); named && slices.Contains(couponReasons, reason) {
		return problem.Code
	}
	return commerce.CodeCouponInvalid
}

// messageOf makes information of a warning for which ACP has no code.
func messageOf(problem commerce.Problem, path string) message {
	written := info(problem.Message, path)
	if !problem.Blocks() {
		if problem.Field == commerce.FieldCoupon || problem.Code == commerce.CodeCouponInvalid {
			written.Type, written.Code = "warning", couponCode(problem)
		}
		return written
	}
	written.Type, written.Code = "error", "invalid"
	switch problem.Severity {
	case commerce.NeedsBuyerInput:
		written.Resolution, written.Code = "requires_buyer_input", "intervention_required"
	case commerce.NeedsBuyerReview:
		written.Resolution, written.Code = "requires_buyer_review", "intervention_required"
	case commerce.Recoverable:
		written.Resolution = "recoverable"
	}
	if written.Code = cmp.Or(errorCodes[problem.Code], written.Code); slices.Contains(ownErrorCodes, problem.Code) {
		written.Code = problem.Code
	}
	return written
}

const addressPath = "$.fulfillment_details.address"

var paths = map[commerce.Field]string{
	commerce.FieldName:           "$.buyer.first_name",
	commerce.FieldLastName:       "$.buyer.last_name",
	commerce.FieldEmail:          "$.buyer.email",
	commerce.FieldPhone:          "$.buyer.phone_number",
	commerce.FieldTaxID:          "$.buyer.company.tax_id",
	commerce.FieldAddress:        addressPath,
	commerce.FieldStreet:         addressPath + ".line_one",
	commerce.FieldNumber:         addressPath + ".line_one",
	commerce.FieldDistrict:       addressPath + ".line_two",
	commerce.FieldCity:           addressPath + ".city",
	commerce.FieldState:          addressPath + ".state",
	commerce.FieldPostalCode:     addressPath + ".postal_code",
	commerce.FieldCountry:        addressPath + ".country",
	commerce.FieldRecipientPhone: "$.fulfillment_details.phone_number",
	commerce.FieldShippingOption: "$.selected_fulfillment_options",
	commerce.FieldPayment:        "$.payment_data",
	commerce.FieldTotal:          "$.totals",
}

func pathOf(problem commerce.Problem, terms commerce.Terms, lines []commerce.PricedLine) string {
	switch problem.Field {
	case commerce.FieldItem:
		return wire.Indexed("$.line_items", wire.LineAtFault(problem.Key, lines))
	case commerce.FieldCoupon:
		return wire.Indexed("$.discounts.codes", wire.CouponAtFault(problem, terms.Coupons))
	case commerce.FieldSignal:
		for name, ours := range riskSignals {
			if ours == problem.Key {
				return "$.risk_signals." + name
			}
		}
	}
	return paths[problem.Field]
}
