package rest

import (
	"encoding/json/jsontext"
	"errors"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Reais is an amount that travels as a JSON number in reais. It is never a float.
type Reais commerce.Money

// MarshalJSON implements json.Marshaler.
func (r Reais) MarshalJSON() ([]byte, error) { return []byte(commerce.Money(r).Decimal()), nil }

// Java writes ten million as 1.0E7.
var amountPattern = regexp.MustCompile(`^\d{1,16}(\.\d{1,20})?([eE][+-]?\d)?$`)

// UnmarshalJSON reads null as zero, and refuses a negative amount or a fraction of a centavo.
func (r *Reais) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		*r = 0
		return nil
	}
	number := strings.Trim(string(text), `"`)
	if !amountPattern.MatchString(number) {
		return errors.New("not an amount")
	}
	amount, err := commerce.ParseDecimal(decimal.RequireFromString(number).String())
	*r = Reais(amount)
	return err
}

// ID is an identifier that comes as a number in one place and as text in another.
type ID string

// UnmarshalJSON implements json.Unmarshaler.
func (id *ID) UnmarshalJSON(text []byte) error {
	if *id = ID(strings.Trim(string(text), `"`)); string(text) == "null" {
		*id = ""
	}
	return nil
}

var gatewayID = regexp.MustCompile(`^[0-9a-f]{32}$`)

// IsGatewayID reports whether text has the form of a charge's reference or a refund's id.
func IsGatewayID(text string) bool { return gatewayID.MatchString(text) }

// Cut shortens text to a number of characters.
func Cut(text string, most int) string {
	letters := []rune(text)
	return string(letters[:min(len(letters), most)])
}

// DecodeOurs reads an entry of a list, or returns nil if its reference is not one of
// the gateway's. Other systems share the account, and their entries need not be readable.
func DecodeOurs[T any](entry jsontext.Value, referenceMember string) (*T, error) {
	var members map[string]jsontext.Value
	if err := Unmarshal(entry, &members); err != nil {
		return nil, err
	}
	if !IsGatewayID(strings.Trim(string(members[referenceMember]), `"`)) {
		return nil, nil
	}
	ours := new(T)
	return ours, Unmarshal(entry, ours)
}
