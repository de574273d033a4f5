package pages

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/commerce/br"
)

// longestAnswer is in characters, and the inputs' maxlength.
const longestAnswer = 200

// longestChoice is for the id of an address or of a shipping option, which a shop may have composed.
const longestChoice = 2000

// buyersDestination is the id of the address that the buyer types.
const buyersDestination = "dest_buyer"

// answers is a posted form. The zero value is none.
type answers struct{ url.Values }

// parseAnswers refuses what no browser sends from these pages.
func parseAnswers(body []byte) (typed answers, ok bool) {
	values, err := url.ParseQuery(string(body))
	typed = answers{values}
	for _, input := range inputs {
		if !isShortText(typed.Get(input.Name), longestAnswer) {
			return typed, false
		}
	}
	return typed, err == nil && isShortText(typed.Get(destinationInput), longestChoice) && isShortText(typed.Get(shippingInput), longestChoice)
}

func isShortText(value string, longest int) bool {
	return utf8.ValidString(value) && !strings.Contains(value, "\x00") && utf8.RuneCountInString(value) <= longest
}

func (a answers) of(field commerce.Field) string { return strings.TrimSpace(a.Get(inputs[field].Name)) }
func (a answers) approved() bool                 { return a.Has(approvalInput) }
func (a answers) newAddress() bool               { return a.Has(newAddressInput) }

// badNumber is checked here, since the engine would read it as a part of the street.
func (a answers) badNumber() bool {
	number := a.of(commerce.FieldNumber)
	return number != "" && !br.IsHouseNumber(number)
}

// change is what the answers make of a checkout's terms. A field left empty stays as it is.
func (a answers) change(terms commerce.Terms) commerce.Change {
	buyer := commerce.Buyer{
		FirstName: a.of(commerce.FieldName), LastName: a.of(commerce.FieldLastName),
		Email: a.of(commerce.FieldEmail), Phone: a.of(commerce.FieldPhone), TaxID: a.of(commerce.FieldTaxID),
	}
	if buyer.TaxID != "" {
		buyer.TaxIDKind = taxIDKindOf(buyer.TaxID)
	}
	delivery := terms.Delivery
	delivery.Destinations = slices.Clone(delivery.Destinations)
	delivery.DestinationID = cmp.Or(a.Get(destinationInput), delivery.DestinationID)
	if option := a.Get(shippingInput); option != "" {
		delivery.ShippingOption, delivery.Pickup = option, false
	}
	switch chosen := delivery.Chosen(); {
	case a.newAddress():
		// The recipient stays, and so do the agent's other addresses.
		var recipient commerce.Address
		if chosen >= 0 {
			old := delivery.Destinations[chosen].Address
			recipient = commerce.Address{FirstName: old.FirstName, LastName: old.LastName, Phone: old.Phone}
		}
		others := slices.DeleteFunc(delivery.Destinations, func(d commerce.Destination) bool { return d.ID == buyersDestination || len(delivery.Destinations) == 1 })
		delivery = commerce.Delivery{DestinationID: buyersDestination, Destinations: append(others, commerce.Destination{ID: buyersDestination, Address: a.over(recipient)})}
	case chosen >= 0:
		delivery.Destinations[chosen].Address = a.over(delivery.Destinations[chosen].Address)
	}
	return commerce.Change{Buyer: &buyer, MergeBuyer: true, Delivery: &delivery}
}

// taxIDKindOf goes by the nearer length, so that a slip gets the right kind of message.
func taxIDKindOf(typed string) commerce.TaxIDKind {
	characters := strings.Join(strings.FieldsFunc(typed, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
	if len(characters) > 12 {
		return commerce.CNPJ
	}
	return commerce.CPF
}

func (a answers) over(address commerce.Address) commerce.Address {
	address.PostalCode = cmp.Or(a.of(commerce.FieldPostalCode), address.PostalCode)
	address.City = cmp.Or(a.of(commerce.FieldCity), address.City)
	address.State = cmp.Or(a.of(commerce.FieldState), address.State)
	address.Phone = cmp.Or(a.of(commerce.FieldRecipientPhone), address.Phone)
	typed := br.StreetAddress{Street: a.of(commerce.FieldStreet), Complement: a.of(fieldComplement), District: a.of(commerce.FieldDistrict)}
	if !a.badNumber() {
		typed.Number = a.of(commerce.FieldNumber)
	}
	// A browser fills the street in with its number.
	if line := br.SplitAddress(typed.Street, typed.Complement); typed.Number != "" && strings.EqualFold(line.Number, typed.Number) {
		typed.Street, typed.Complement, typed.District = line.Street, line.Complement, cmp.Or(typed.District, line.District)
	}
	if typed != (br.StreetAddress{}) {
		address.Line1, address.Line2 = br.StreetAddress{
			Street: cmp.Or(typed.Street, address.Street), Number: cmp.Or(typed.Number, address.Number),
			Complement: cmp.Or(typed.Complement, address.Complement), District: cmp.Or(typed.District, address.District),
		}.Lines()
	}
	return address
}
