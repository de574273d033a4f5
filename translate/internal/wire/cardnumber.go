package wire

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// RefuseCardNumbers looks through a decoded value that is at a path. It comes before
// anything of a request is kept, even its hash, from which a card's number could be worked out.
func RefuseCardNumbers(value any, at string) error {
	if path, found := findCardNumber(value, ""); found {
		return protocol.Errorf(protocol.InvalidRequest,
			"%s%.200s holds a card's number or security code, which this shop never takes. Send a token from one of its payment handlers.", at, path)
	}
	return nil
}

var (
	// An address, a tax id and a Pix have digits that may pass for a card's by chance.
	neverCards    = []string{"billing_address", "identification", "taxpayer_id", "provider_payment_id", "copia_e_cola", "qr_code_base64"}
	numberNames   = []string{"number", "card_number", "pan"}
	securityCodes = []string{"cvc", "cvv", "security_code"}
	plainName     = regexp.MustCompile(`^[A-Za-z_]+$`)
)

// findCardNumber looks in the value of the member with a name, and returns the path from there.
func findCardNumber(value any, name string) (path string, found bool) {
	switch value := value.(type) {
	case float64:
		return findCardNumber(strconv.FormatFloat(value, 'f', -1, 64), name)
	case string:
		// One that is called a number counts even if it is mistyped, but not if it is masked.
		return "", hasCardNumber(value) || (slices.Contains(numberNames, name) && cardShaped.MatchString(strings.TrimSpace(value)))
	case []any:
		for i, entry := range value {
			if path, found := findCardNumber(entry, name); found {
				return fmt.Sprintf("[%d]%s", i, path), true
			}
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if slices.Contains(neverCards, name) {
				continue
			}
			path, found := findCardNumber(value[name], name)
			switch {
			case !found && !slices.Contains(securityCodes, name):
			case plainName.MatchString(name):
				return "." + name + path, true
			default:
				return "", true // the name may itself be what must not be echoed
			}
		}
	}
	return "", false
}

var (
	// cardShaped starts as payment cards do, which a timestamp of this century does not.
	cardShaped = regexp.MustCompile(`^[2-6](?:[ .-]?[0-9]){12,18}$`)
	// Inside other text it is a word of its own, and longer, or random tokens would have one.
	cardInText = regexp.MustCompile(`\b[2-6](?:[0-9]{14,18}|[0-9]{3}(?:[ .-][0-9]{4}){3}|[0-9]{3}[ .-][0-9]{6}[ .-][0-9]{5})\b`)
)

func hasCardNumber(text string) bool {
	if text = strings.TrimSpace(text); cardShaped.MatchString(text) && passesLuhn(text) {
		return true
	}
	return slices.ContainsFunc(cardInText.FindAllString(strings.ReplaceAll(text, "_", "/"), -1), passesLuhn)
}

func passesLuhn(text string) bool {
	sum, doubled := 0, false
	for _, c := range slices.Backward([]byte(text)) {
		if c < '0' {
			continue
		}
		digit := int(c - '0')
		if doubled {
			digit = digit*2/10 + digit*2%10
		}
		sum, doubled = sum+digit, !doubled
	}
	return sum%10 == 0
}
