package records

import (
	"bytes"
	"encoding/json/jsontext"
	"maps"
	"net/mail"
	"slices"
	"strings"
	"unicode"

	"github.com/caddybcp/caddy-bcp/commerce/br"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Person is somebody by any of their identifiers, as people type them.
type Person struct {
	Emails []string `json:"emails,omitempty"`
	// TaxIDs are CPFs and CNPJs.
	TaxIDs []string `json:"tax_ids,omitempty"`
	Phones []string `json:"phones,omitempty"`
}

// tidy puts each identifier in its one form. Its errors quote none, since Caddy logs them.
func (p Person) tidy() (tidied Person, _ error) {
	for _, text := range p.Emails {
		address, err := mail.ParseAddress(strings.TrimPrefix(tidyEmail(text), "mailto:"))
		if err != nil {
			return tidied, Mistake("--email: it is not an address such as ana@example.com")
		}
		tidied.Emails = append(tidied.Emails, address.Address)
	}
	for _, text := range p.TaxIDs {
		parse := br.ParseCPF
		if len(fold([]byte(text))) > len("11144477735") {
			parse = br.ParseCNPJ
		}
		id, err := parse(trim(text))
		if err != nil {
			return tidied, mistakef("--cpf or --cnpj: %v", err)
		}
		tidied.TaxIDs = append(tidied.TaxIDs, id)
	}
	for _, text := range p.Phones {
		phone, err := br.ParsePhone(trim(text))
		if err != nil {
			return tidied, mistakef("--phone: %v", err)
		}
		tidied.Phones = append(tidied.Phones, phone)
	}
	if len(tidied.Emails)+len(tidied.TaxIDs)+len(tidied.Phones) == 0 {
		return tidied, Mistake("name the buyer with --email, --cpf, --cnpj or --phone")
	}
	return tidied, nil
}

// trim also drops what a paste brings along unseen.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

func tidyEmail(text string) string { return strings.ToLower(trim(text)) }

// fold leaves only letters, in lower case, and digits.
func fold(text []byte) []byte {
	return bytes.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// sieve passes every text that has one of the identifiers, however it is punctuated.
func (p Person) sieve() store.Sieve {
	var needles [][]byte
	for _, value := range slices.Concat(p.Emails, p.TaxIDs) {
		needles = append(needles, fold([]byte(value)))
	}
	for _, phone := range p.Phones {
		needles = append(needles, []byte(phone[max(len(phone)-8, 1):])) // the prefixes are written in many ways
	}
	return func(text []byte) bool {
		folded := fold(text)
		return slices.ContainsFunc(needles, func(needle []byte) bool { return bytes.Contains(folded, needle) })
	}
}

func (p Person) hasEmail(text string) bool { return slices.Contains(p.Emails, tidyEmail(text)) }

func (p Person) hasTaxID(text string) bool {
	return slices.Contains(p.TaxIDs, strings.ToUpper(string(fold([]byte(text)))))
}

func (p Person) hasPhone(text string) bool {
	phone, err := br.ParsePhone(text)
	return err == nil && slices.Contains(p.Phones, phone)
}

// isIn reports whether JSON has an identifier as a whole value, at a path that where accepts.
func (p Person) isIn(document []byte, where func(path string) bool) bool {
	decoder := jsontext.NewDecoder(bytes.NewReader(document), jsontext.AllowInvalidUTF8(true))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return false
		}
		if kind := token.Kind(); kind == '"' || kind == '0' {
			if value := token.String(); (p.hasEmail(value) || p.hasTaxID(value) || p.hasPhone(value)) && where(string(decoder.StackPointer())) {
				return true
			}
		}
	}
}

func ofBuyer(path string) bool {
	return strings.Contains(path, "/buyer/") || strings.Contains(path, "/payer_")
}

// ofAnybody leaves out the seller, whose CNPJ and contacts are in everyone's replies.
func ofAnybody(path string) bool {
	return ofBuyer(path) || strings.Contains(path, "/destinations/") || strings.Contains(path, "/fulfillment_details/") || strings.Contains(path, "/shipping_address/")
}

// Role is what a person is to a purchase.
type Role string

// The roles.
const (
	Buyer Role = "buyer"
	// Mentioned is a recipient in another buyer's purchase, or is named in an extension's field.
	Mentioned Role = "mentioned"
)

// part is what a checkout has of a person. It is zero if nothing.
type part struct {
	role         Role
	destinations []int
	fields       []string
}

func (p Person) partIn(c *store.Checkout) (found part) {
	buyer, extras := c.Terms.Buyer, c.Terms.Extras
	if p.hasEmail(buyer.Email) || p.hasEmail(extras.Customer.Email) || p.hasTaxID(buyer.TaxID) || p.hasPhone(buyer.Phone) {
		return part{role: Buyer}
	}
	for i, destination := range c.Terms.Delivery.Destinations {
		if p.hasPhone(destination.Address.Phone) {
			found.role, found.destinations = Mentioned, append(found.destinations, i)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(extras.Fields)) {
		if p.isIn([]byte(extras.Fields[name]), func(string) bool { return true }) {
			found.role, found.fields = Mentioned, append(found.fields, name)
		}
	}
	return found
}
