package br

import (
	"regexp"
	"slices"
	"strings"
)

// StreetAddress is the part of an address below the city, in the fields that
// invoices and carriers ask for. A field that cannot be told for sure is empty.
//
// Gateway only.
type StreetAddress struct {
	// Street is the logradouro.
	Street string
	// Number is text: "100", "123A", "s/n" or "km 12".
	Number string
	// Complement also holds whatever could not be classified.
	Complement string
	// District is the bairro.
	District string
}

// SplitAddress reads the two free lines of a postal address. By convention
// line1 is "logradouro, número" and line2 is "complemento - bairro"; line1 may
// go on with what belongs in line2, and either may say "Bairro: X".
//
// It splits only where there is one reading: "Rua 25 de Março", "Rua 7" and
// "SQS 308 Bloco C" have no number, and a line2 of "Centro" is a complement.
// It adds nothing, and drops only separators, labels and a repeated bairro.
//
// Gateway only.
func SplitAddress(line1, line2 string) StreetAddress {
	var address StreetAddress
	var rest []part
	address.Street, address.Number, rest = cutStreet(splitParts(line1))

	second := splitParts(line2)
	if address.Number == "" && len(second) > 0 {
		// A bare number on the second line may be a flat's.
		if number, found := readNumber(second[0].text); found && number.labelled {
			address.Number, second = number.text, prepend(number.rest, second[1:])
		}
	}
	address.District, rest = cutDistrict(append(rest, second...))
	address.Complement = joinParts(rest)
	return address
}

// part is a stretch of a line between commas and dashes.
type part struct {
	text      string
	afterDash bool
}

var (
	// A hyphen inside "123-A" or "Mogi-Mirim" separates nothing.
	separator = regexp.MustCompile(`(?: ?[,;] ?|(?:^| )-+ ?|-+(?: |$)| ?[–—] ?)+`)

	// These rewrite a line so that separator finds exactly its parts.
	decimalKilometre = regexp.MustCompile(`(?i)(\bkm\.? ?\d+),(\d)\b`)
	tightDash        = regexp.MustCompile(`(\d)-(\pL{3})`)
	inlineLabel      = regexp.MustCompile(`(?i) (bairro ?:)`)
)

// decimalComma stands in for the comma of "km 12,5" while a line is split. No
// tidy text contains it.
const decimalComma = "\x00"

func splitParts(line string) []part {
	line = tidy(strings.ReplaceAll(strings.TrimSpace(line), "\n", ","))
	line = decimalKilometre.ReplaceAllString(line, "${1}"+decimalComma+"${2}")
	line = tightDash.ReplaceAllString(line, "$1 - $2")
	line = inlineLabel.ReplaceAllString(line, ", $1")

	var parts []part
	separators := separator.FindAllString(line, -1)
	for i, text := range separator.Split(line, -1) {
		if text = strings.TrimSpace(text); text != "" {
			parts = append(parts, part{
				text:      strings.ReplaceAll(text, decimalComma, ","),
				afterDash: i > 0 && strings.ContainsAny(separators[i-1], "-–—"),
			})
		}
	}
	return parts
}

func joinParts(parts []part) string {
	var line strings.Builder
	for i, p := range parts {
		switch {
		case i == 0:
		case p.afterDash:
			line.WriteString(" - ")
		default:
			line.WriteString(", ")
		}
		line.WriteString(p.text)
	}
	return line.String()
}

func prepend(text string, parts []part) []part {
	if text == "" {
		return parts
	}
	return slices.Concat([]part{{text: text}}, parts)
}

// Lines writes the address as SplitAddress reads it.
func (a StreetAddress) Lines() (line1, line2 string) {
	join := func(first, second string) string { return strings.Trim(first+", "+second, ", ") }
	if a.District == "" {
		return join(a.Street, a.Number), a.Complement
	}
	return join(a.Street, a.Number), join(a.Complement, "Bairro: "+a.District)
}

// IsHouseNumber reports whether a text starts with a house's number, or says that it has none.
//
// Gateway only.
func IsHouseNumber(text string) bool {
	parts := splitParts(text)
	if len(parts) == 0 {
		return false
	}
	_, found := readNumber(parts[0].text)
	return found
}
