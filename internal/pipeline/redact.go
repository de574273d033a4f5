package pipeline

import (
	"encoding/json/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
)

const redacted = "[redacted]"

// redact takes the payment credentials out of a JSON body, of any protocol and transport.
// One that holds none stays as it is, so that its digest can be checked.
func redact(body []byte, card *commerce.CardChoice) (_ []byte, changed bool) {
	var document any
	if json.Unmarshal(body, &document) != nil {
		return nil, len(body) > 0
	}
	r := redactor{}
	if card != nil {
		r.secrets = []commerce.Secret{card.Token, card.Authentication.Cryptogram}
	}
	if document = r.walk(document, "", ""); !r.changed {
		return body, false
	}
	rewritten, _ := json.Marshal(document, json.Deterministic(true)) // it has just been decoded
	return rewritten, true
}

// redactor goes by the places that credentials have, and by the values of those that were read.
type redactor struct {
	secrets []commerce.Secret
	changed bool
}

var (
	plainName   = strings.NewReplacer("_", "", "-", "")
	cardMembers = []string{"cardnumber", "pan", "cvc", "cvv", "securitycode"}
	// cardDigits are more than a CNPJ or a phone has: a redacted body can no longer be verified.
	cardDigits = regexp.MustCompile(`^[2-6](?:[ .-]?[0-9]){14,18}$`)
)

func isCardNumber(value any) bool {
	text, _ := value.(string)
	if number, is := value.(float64); is {
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	return cardDigits.MatchString(strings.TrimSpace(text))
}

func (r *redactor) walk(value any, parent, name string) any {
	if value != nil && r.isSecret(value, parent, name) {
		r.changed = true
		return redacted
	}
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = r.walk(value[i], parent, name)
		}
	case map[string]any:
		for member, inner := range value {
			value[member] = r.walk(inner, name, plainName.Replace(strings.ToLower(member)))
		}
	}
	return value
}

func (r *redactor) isSecret(value any, parent, name string) bool {
	switch object, _ := value.(map[string]any); {
	case name == "credential":
		return object["type"] != "pix_charge" || object["token"] != nil // that is the gateway's own, sent back
	case name == "details" && parent == "paymentresponse":
		return object == nil || len(object) > 0
	// Also those that the gateway did not read, such as one in a payment method's data.
	case name == "token", strings.HasSuffix(name, "cryptogram"), slices.Contains(cardMembers, name):
		return true
	case name == "number" && isCardNumber(value):
		return true
	}
	text, _ := value.(string)
	for _, secret := range r.secrets {
		if secret != "" && strings.Contains(text, string(secret)) {
			return true
		}
	}
	return false
}
