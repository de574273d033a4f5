package br

import "strings"

// ParseCEP returns the eight digits of a postal code. It does not know whether
// the code is in use.
func ParseCEP(text string) (string, error) {
	cep := strings.TrimPrefix(strings.ToLower(unmask(text, ".:")), "cep")
	switch {
	case !allDigits(cep):
		return "", ErrCEPFormat
	case len(cep) == 7:
		// Padding would turn any dropped digit into an address in São Paulo.
		return "", ErrCEPSevenDigits
	case len(cep) != 8:
		return "", ErrCEPFormat
	case strings.HasPrefix(cep, "00"):
		return "", ErrCEPUnassigned
	}
	return cep, nil
}

// FormatCEP writes a parsed CEP as 01310-100. Text of another shape comes back
// unchanged.
func FormatCEP(cep string) string { return applyMask("#####-###", cep) }

// StateOfCEP returns the code of the state whose range holds the CEP, which may
// be masked. It reports false for a malformed CEP and for one in no range.
func StateOfCEP(cep string) (string, bool) {
	cep, err := ParseCEP(cep)
	if err != nil {
		return "", false
	}
	for _, span := range cepRanges {
		if prefix := cep[:3]; span.first <= prefix && prefix <= span.last {
			return span.state, true
		}
	}
	return "", false
}

// cepRanges goes by a CEP's first three digits. It leaves out 789, on which
// published tables disagree.
var cepRanges = []struct{ first, last, state string }{
	{"010", "199", "SP"},
	{"200", "289", "RJ"},
	{"290", "299", "ES"},
	{"300", "399", "MG"},
	{"400", "489", "BA"},
	{"490", "499", "SE"},
	{"500", "569", "PE"},
	{"570", "579", "AL"},
	{"580", "589", "PB"},
	{"590", "599", "RN"},
	{"600", "639", "CE"},
	{"640", "649", "PI"},
	{"650", "659", "MA"},
	{"660", "688", "PA"},
	{"689", "689", "AP"},
	{"690", "692", "AM"},
	{"693", "693", "RR"},
	{"694", "698", "AM"},
	{"699", "699", "AC"},
	{"700", "727", "DF"},
	{"728", "729", "GO"},
	{"730", "736", "DF"},
	{"737", "767", "GO"},
	{"768", "769", "RO"},
	{"770", "779", "TO"},
	{"780", "788", "MT"},
	{"790", "799", "MS"},
	{"800", "879", "PR"},
	{"880", "899", "SC"},
	{"900", "999", "RS"},
}
