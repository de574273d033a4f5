package br

import "strings"

const countryCode = "55"

// ParsePhone returns a phone number in E.164 form: +5511912345678. A Brazilian
// number needs its area code (DDD), which may follow the country code, a zero,
// or a zero and a carrier's code. A number of another country starts with +
// and is checked only for its length.
func ParsePhone(text string) (string, error) {
	digits, international := strings.CutPrefix(unmask(text, "()./"), "+")
	if !allDigits(digits) {
		return "", ErrPhoneFormat
	}
	national, hasCountryCode := strings.CutPrefix(digits, countryCode)
	switch {
	case international && !hasCountryCode:
		return parseForeignPhone(digits)
	case international:
		return parseNationalPhone(national)
	case hasCountryCode && len(digits) > 11:
		// 55 is an area code too: only the length tells which of them it is.
		return parseNationalPhone(national)
	}
	return parseNationalPhone(strings.TrimPrefix(digits, "00"+countryCode))
}

func parseForeignPhone(digits string) (string, error) {
	if len(digits) < 7 || len(digits) > 15 || digits[0] == '0' {
		return "", ErrPhoneForeign
	}
	return "+" + digits, nil
}

func parseNationalPhone(digits string) (string, error) {
	digits, longDistance := strings.CutPrefix(digits, "0")
	if hasCarrier := longDistance && len(digits) > 11 && digits[0] != '0'; hasCarrier {
		digits = digits[2:]
	}
	switch len(digits) {
	case 8, 9:
		return "", ErrPhoneNoAreaCode
	case 10, 11:
	default:
		return "", ErrPhoneFormat
	}
	areaCode, number := digits[:2], digits[2:]
	switch {
	case strings.Contains(areaCode, "0"):
		return "", ErrPhoneAreaCode
	case len(number) == 9 && number[0] != '9', len(number) == 8 && number[0] > '5':
		// A mobile that lacks its ninth digit may as well have lost any other.
		return "", ErrPhoneMobile
	case number[0] < '2':
		return "", ErrPhoneFormat
	}
	return "+" + countryCode + digits, nil
}

// SplitPhone takes a parsed Brazilian number apart: "11" and "912345678". Any
// other number has no area code and comes back whole.
func SplitPhone(e164 string) (areaCode, number string) {
	national, brazilian := strings.CutPrefix(e164, "+"+countryCode)
	if !brazilian || !allDigits(national) || len(national) < 10 || len(national) > 11 {
		return "", e164
	}
	return national[:2], national[2:]
}

// FormatPhone writes a parsed Brazilian number as (11) 91234-5678. Any other
// number comes back unchanged.
func FormatPhone(e164 string) string {
	areaCode, number := SplitPhone(e164)
	if areaCode == "" {
		return e164
	}
	lastFour := len(number) - 4
	return "(" + areaCode + ") " + number[:lastFour] + "-" + number[lastFour:]
}
