package commerce

import "strings"

// Card is a token that stands for a buyer's card or wallet. It lives for one request.
type Card struct {
	Token Secret
	// TokenType is the credential's type as the platform named it, such as token.
	TokenType string
	// Brand is in lower case, or empty.
	Brand string
	// Installments is at least 1.
	Installments int
	// Authentication is zero unless the platform has run 3-D Secure itself.
	Authentication Authentication
}

// Authentication is a platform's word on how 3-D Secure went. The PSP judges it.
type Authentication struct {
	// Outcome is one of ACP's, such as authenticated, attempt_acknowledged or denied.
	Outcome string
	// Cryptogram and the members after it are empty if the outcome is a failure.
	Cryptogram Secret
	// ECI is the electronic commerce indicator, such as 05, and Version that of 3-D Secure.
	ECI, TransactionID, Version string
}

// Failed reports whether it was run and left nothing to show the PSP.
func (a Authentication) Failed() bool { return a.Outcome != "" && a.Cryptogram == "" }

// Secret is text that prints and marshals as a mask. Convert it to a string to send it.
type Secret string

const mask = "[secret]"

func (Secret) String() string { return mask }

// GoString implements fmt.GoStringer.
func (Secret) GoString() string { return mask }

// MarshalText implements encoding.TextMarshaler.
func (Secret) MarshalText() ([]byte, error) { return []byte(mask), nil }

// Challenge is a page on which a card's issuer checks the buyer, as by 3-D Secure.
type Challenge struct {
	// URL is empty if there is none.
	URL string
	// Form, unless it is empty, is posted to the URL by the buyer's browser.
	Form map[string]string
}

// CardNetwork is the 3-D Secure directory of a brand, as ACP names it, or empty if ACP has none.
//
// Gateway only.
func CardNetwork(brand string) string {
	return map[string]string{
		"visa": "visa", "mastercard": "mastercard", "master": "mastercard", "amex": "american_express", "american_express": "american_express",
	}[strings.ToLower(brand)]
}
