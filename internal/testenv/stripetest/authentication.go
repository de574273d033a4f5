package stripetest

import (
	"net/url"
	"regexp"
	"strings"
)

// Cryptograms have the form that Stripe describes: 20 bytes in base64.
const (
	// Cryptogram stands for any that the issuer accepts.
	Cryptogram = "ZmFrZSBnb29kIGNyeXB0b2dyYW0="
	// ForgedCryptogram is declined.
	ForgedCryptogram = "Zm9yZ2VkIGJ5IGEgcGxhdGZvcm0="
)

const resultParameter = "payment_method_options[card][three_d_secure]"

func resultMember(name string) string { return resultParameter + "[" + name + "]" }

var resultForms = map[string]*regexp.Regexp{
	resultMember("cryptogram"):                    regexp.MustCompile(`^[A-Za-z0-9+/]{27}=$`),
	resultMember("transaction_id"):                regexp.MustCompile(`.`),
	resultMember("version"):                       regexp.MustCompile(`^(1\.0\.2|2\.[123]\.0|2\.3\.1)$`),
	resultMember("electronic_commerce_indicator"): regexp.MustCompile(`^0[12567]$`),
	resultMember("ares_trans_status"):             regexp.MustCompile(`^[ACINRUY]$`),
}

// checkResult rejects an imported result of 3-D Secure that is not well formed.
func checkResult(form url.Values) *reply {
	imported := false
	for name := range form {
		if !strings.HasPrefix(name, "payment_method_options") {
			continue
		}
		imported = true
		if pattern := resultForms[name]; pattern == nil {
			return new(invalid("parameter_unknown", name, "Unknown parameter"))
		} else if !pattern.MatchString(form.Get(name)) {
			return new(invalid("", name, "Invalid value "+form.Get(name)))
		}
	}
	for _, name := range []string{"cryptogram", "transaction_id", "version"} {
		if imported && !form.Has(resultMember(name)) {
			return new(invalid("parameter_missing", resultMember(name), "Missing parameter"))
		}
	}
	return nil
}
