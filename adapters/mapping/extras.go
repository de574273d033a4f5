package mapping

import (
	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// extrasVariables are named by the same promise as those of the basket.
func extrasVariables(extras commerce.Extras) expression.Variables {
	consent, fields := object{}, object{}
	for purpose, granted := range extras.Consent.Granted {
		consent[string(purpose)] = granted
	}
	for name, document := range extras.Fields {
		// Only one nested deeper than any reply may be is unreadable, and then nil.
		fields[name], _ = value.FromJSON([]byte(document))
	}
	return expression.Variables{
		"customer": texts(map[string]string{"id": extras.Customer.ID, "email": extras.Customer.Email}),
		"consent":  consent, "claims": value.ListOfTexts(extras.Claims), "extensions": fields,
		"signals": texts(extras.Signals), "attribution": texts(extras.Attribution),
	}
}

// withExtras has the types that no sample can show: a consent may be missing, and
// the others have members of any name.
func withExtras(scope expression.Scope) expression.Scope {
	consent := types.Map{}
	for _, purpose := range commerce.Purposes() {
		consent[string(purpose)] = types.Any
	}
	return scope.With("consent", consent).With("signals", types.Any).With("attribution", types.Any).With("extensions", types.Any)
}
