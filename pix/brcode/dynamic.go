package brcode

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	maxLocation = 77
	maxName     = 25
	maxCity     = 15
)

// Dynamic builds the code of a single-use charge from its location, the address
// at which the payer's bank fetches the amount and the payee.
//
// The code is all ASCII, because readers disagree on how to count anything
// else. So name and city lose their accents, and are cut to 25 and 15
// characters; any other character beyond ASCII is an error.
func Dynamic(location, name, city string) (string, error) {
	location = strings.TrimPrefix(location, "https://")
	if !isPrintableASCII(location) || len(location) > maxLocation ||
		strings.Contains(location, " ") || strings.Contains(location, "://") {
		return "", errors.New("the location must be an HTTPS address of at most 77 ASCII characters")
	}
	name, err := label("name", name, maxName)
	if err != nil {
		return "", err
	}
	city, err = label("city", city, maxCity)
	if err != nil {
		return "", err
	}
	code := encode(0, "01") + // the format's version
		encode(1, "12") + // single use
		encode(26, encode(0, "br.gov.bcb.pix")+encode(25, location)) +
		encode(52, "0000") + // no merchant category
		encode(53, "986") + // reais
		encode(58, "BR") +
		encode(59, name) +
		encode(60, city) +
		encode(62, encode(5, "***")) + // mandatory, but too short for a txid
		checksumHeader
	return code + checksum(code), nil
}

func encode(id int, value string) string {
	return fmt.Sprintf("%02d%02d%s", id, len(value), value)
}

func label(what, text string, limit int) (string, error) {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(text))
	// A run of spaces would not survive being shown on a page.
	plain = strings.Join(strings.Fields(plain), " ")
	if !isPrintableASCII(plain) {
		return "", fmt.Errorf("the %s must be written in Latin letters, digits and plain punctuation", what)
	}
	return strings.TrimSpace(plain[:min(len(plain), limit)]), nil
}

func isPrintableASCII(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}
