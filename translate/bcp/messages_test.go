package bcp

import (
	"strconv"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func showProblem(t *testing.T, c commerce.Checkout, problem commerce.Problem, inactive ...string) document {
	t.Helper()
	c.Problems = []commerce.Problem{problem}
	return showCheckout(t, c, allBut(inactive...))
}

func TestSeverities(t *testing.T) {
	for severity, members := range map[commerce.Severity]string{
		commerce.Recoverable:      `"type": "error", "severity": "recoverable"`,
		commerce.NeedsBuyerInput:  `"type": "error", "severity": "requires_buyer_input"`,
		commerce.NeedsBuyerReview: `"type": "error", "severity": "requires_buyer_review"`,
		commerce.Unrecoverable:    `"type": "error", "severity": "unrecoverable"`,
		commerce.Warning:          `"type": "warning"`,
		commerce.Disclosure:       `"type": "warning", "presentation": "disclosure"`,
		commerce.Info:             `"type": "info"`,
	} {
		d := showProblem(t, readyCheckout(), commerce.Problem{Code: "odd", Severity: severity, Message: "Veja."})
		d.has("messages/0", `{"code": "odd", "content": "Veja.", `+members+`}`)
	}
}

func TestAPathLeadsToTheValueAtFault(t *testing.T) {
	toSteps := strings.NewReplacer("$.", "", ".", "/", "[", "/", "]", "")
	for field, want := range map[commerce.Field]struct{ extension, then, value string }{
		commerce.FieldName:           {"", "", `"Ana"`},
		commerce.FieldLastName:       {"", "", `"Sá"`},
		commerce.FieldEmail:          {"", "", `"ana@example.com"`},
		commerce.FieldPhone:          {"", "", `"+5511900000001"`},
		commerce.FieldItem:           {"", "/id", `"li_2"`},
		commerce.FieldPayment:        {"", "/0/id", `"mine"`},
		commerce.FieldTotal:          {"", "/3/amount", `10500`},
		commerce.FieldTaxID:          {protocol.FiscalIdentity, "/value", `"11144477735"`},
		commerce.FieldCoupon:         {protocol.Discount, "", `["dez"]`},
		commerce.FieldAddress:        {protocol.Fulfillment, "/id", `"home"`},
		commerce.FieldStreet:         {protocol.Fulfillment, "", `"Rua Um, 10"`},
		commerce.FieldNumber:         {protocol.Fulfillment, "", `"Rua Um, 10"`},
		commerce.FieldDistrict:       {protocol.Fulfillment, "", `"casa 2"`},
		commerce.FieldCity:           {protocol.Fulfillment, "", `"São Paulo"`},
		commerce.FieldState:          {protocol.Fulfillment, "", `"SP"`},
		commerce.FieldPostalCode:     {protocol.Fulfillment, "", `"01001000"`},
		commerce.FieldCountry:        {protocol.Fulfillment, "", `"BR"`},
		commerce.FieldRecipientPhone: {protocol.Fulfillment, "", `"+5511900000002"`},
		commerce.FieldShippingOption: {protocol.Fulfillment, "", `"pac"`},
	} {
		t.Run(string(field), func(t *testing.T) {
			problem := commerce.Problem{Code: "invalid", Field: field, Key: "caneca"}
			d := showProblem(t, chargedCheckout(), problem)
			d.has(toSteps.Replace(at(d.tree, "messages/0/path").(string))+want.then, want.value)
			if want.extension != "" {
				showProblem(t, chargedCheckout(), problem, want.extension).has("messages/0/path", absent)
			}
		})
	}
}

func TestAPathPicksAmongSeveral(t *testing.T) {
	c := readyCheckout()
	showProblem(t, c, commerce.Problem{Code: commerce.CodeNoSuchDestination, Field: commerce.FieldAddress}).
		has("messages/0/path", `"$.fulfillment.methods[0].selected_destination_id"`)
	c.Terms.Lines = append(c.Terms.Lines, commerce.Line{ID: "li_3", ItemID: "cafe", Quantity: 1})
	c.Terms.Coupons = []string{"x", "dez", "DEZ"}
	c.Terms.Delivery.DestinationID = ""
	for problem, path := range map[commerce.Problem]string{
		{Code: "out_of_stock", Field: commerce.FieldItem, Key: "cafe"}:               "$.line_items[2]",
		{Code: "missing", Field: commerce.FieldItem}:                                 "$.line_items",
		{Code: commerce.CodeCouponExpired, Field: commerce.FieldCoupon, Key: "Dez"}:  "$.discounts.codes[1]",
		{Code: commerce.CodeCouponRepeated, Field: commerce.FieldCoupon, Key: "DEZ"}: "$.discounts.codes[2]",
		{Code: "missing", Field: commerce.FieldCity}:                                 "$.fulfillment.methods[0].selected_destination_id",
	} {
		showProblem(t, c, problem).has("messages/0/path", strconv.Quote(path))
	}
	c.Terms.Delivery.Destinations = nil
	showProblem(t, c, commerce.Problem{Code: "missing", Field: commerce.FieldAddress}).has("messages/0/path", `"$.fulfillment.methods[0].destinations"`)
}
