package steps

import (
	"errors"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
)

// obstacle is a reason for which some texts cannot be sent as they are.
type obstacle struct {
	// cause is for the operator, and message for the buyer.
	cause, message string
	stops          func(text string) bool
}

// unsendableError holds text, perhaps a buyer's, that met an obstacle.
type unsendableError struct {
	obstacle
	text string
}

// Error leaves the text out, since it goes to the log.
func (e unsendableError) Error() string { return e.cause }

// Unsendable reports whether err is that of a request that could not be made for
// some text in it, and the given text is of that kind.
func Unsendable(err error, text string) bool {
	unsendable, ok := errors.AsType[unsendableError](err)
	return ok && unsendable.stops(text)
}

var buyersFields = []struct {
	field   commerce.Field
	owner   string
	members []string
}{
	{commerce.FieldName, "buyer", []string{"first_name"}},
	{commerce.FieldLastName, "buyer", []string{"last_name"}},
	{commerce.FieldEmail, "buyer", []string{"email"}},
	{commerce.FieldCity, "address", []string{"city"}},
	{commerce.FieldAddress, "address", []string{"name", "line1", "line2", "street", "number", "complement", "district"}},
}

// problem points at what the text came from, if it shows.
func (e unsendableError) problem(variables expression.Variables) commerce.Problem {
	isSource := func(v any) bool {
		text, _ := v.(string)
		return e.stops(text) && strings.Contains(strings.ToLower(e.text), strings.ToLower(text))
	}
	problem := commerce.Problem{Code: commerce.CodeInvalid, Message: e.message}
	for _, candidate := range slices.Backward(buyersFields) {
		if slices.ContainsFunc(candidate.members, func(name string) bool { return isSource(member(variables[candidate.owner], name)) }) {
			problem.Field = candidate.field
		}
	}
	coupons, _ := variables["coupons"].([]any)
	for _, code := range coupons {
		if isSource(code) {
			problem.Field, problem.Key = commerce.FieldCoupon, code.(string)
		}
	}
	items, _ := variables["items"].([]any)
	for _, item := range items {
		if id := member(item, "id"); isSource(id) {
			problem.Field, problem.Key = commerce.FieldItem, id.(string)
		}
	}
	return problem
}
