package stripe

import (
	"net/url"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// firstAnswers has the issuer's first answer (the ARes) for the outcomes that tell it.
// Stripe wants it exact or absent, and authenticated is Y, or C if a challenge followed.
var firstAnswers = map[string]string{"attempt_acknowledged": "A", "informational": "I"}

// importAuthentication checks nothing: Stripe judges the result, and its list of versions grows.
func importAuthentication(form url.Values, result commerce.Authentication) {
	for name, value := range map[string]string{
		"cryptogram": string(result.Cryptogram), "transaction_id": result.TransactionID, "version": result.Version,
		"electronic_commerce_indicator": result.ECI, "ares_trans_status": firstAnswers[result.Outcome],
	} {
		if value != "" {
			form.Set("payment_method_options[card][three_d_secure]["+name+"]", value)
		}
	}
}

// blamesAuthentication holds whatever the code. A platform wrote the result, so even a
// missing or unknown parameter must not pass for a fault in the shop's settings.
func (e *apiError) blamesAuthentication() bool {
	return e.isInvalid() && strings.Contains(e.Param, "three_d_secure")
}

func refusedAuthentication(err error) error {
	return &commerce.Failure{
		Kind: commerce.Refused, Err: commerce.FailureOf(err).Err,
		Problems: []commerce.Problem{{Code: commerce.CodePaymentFailed, Message: declineFor("authentication_required")}},
	}
}
