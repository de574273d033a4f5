package br

import (
	"regexp"
	"strings"
)

const (
	taxIDPunctuation = ".,/"
	cpfMaxWeight     = 11
	cnpjMaxWeight    = 9
)

var cnpjShape = regexp.MustCompile(`^[0-9A-Za-z]{12}[0-9]{2}$`)

// ParseCPF checks a person's tax id and returns its 11 digits.
func ParseCPF(text string) (string, error) {
	cpf := unmask(text, taxIDPunctuation)
	switch {
	case len(cpf) != 11 || !allDigits(cpf):
		return "", ErrCPFFormat
	case strings.Trim(cpf, cpf[:1]) == "":
		// These pass the arithmetic, and are what people type to skip the field.
		return "", ErrCPFRepeated
	case !checkDigitsMatch(cpf, cpfMaxWeight):
		return "", ErrCPFCheckDigit
	}
	return cpf, nil
}

// ParseCNPJ checks a company's tax id and returns its 14 characters. The first
// twelve may be letters, which come back as capitals.
func ParseCNPJ(text string) (string, error) {
	cnpj := unmask(text, taxIDPunctuation)
	if !cnpjShape.MatchString(cnpj) {
		return "", ErrCNPJFormat
	}
	cnpj = strings.ToUpper(cnpj)
	switch {
	case strings.Trim(cnpj, "0") == "":
		return "", ErrCNPJRepeated
	case !checkDigitsMatch(cnpj, cnpjMaxWeight):
		return "", ErrCNPJCheckDigit
	}
	return cnpj, nil
}

// FormatCPF writes a parsed CPF as 123.456.789-09. Text of another shape comes
// back unchanged.
func FormatCPF(cpf string) string { return applyMask("###.###.###-##", cpf) }

// FormatCNPJ writes a parsed CNPJ as 12.ABC.345/01DE-35. Text of another shape
// comes back unchanged.
func FormatCNPJ(cnpj string) string { return applyMask("##.###.###/####-##", cnpj) }

func checkDigitsMatch(id string, maxWeight int) bool {
	first, second := len(id)-2, len(id)-1
	return id[first] == checkDigit(id[:first], maxWeight) && id[second] == checkDigit(id[:second], maxWeight)
}

// checkDigit is modulus 11 with weights that run from 2 to maxWeight, starting
// at the right. A letter counts as its distance from '0': A is 17, not 10.
func checkDigit(body string, maxWeight int) byte {
	sum := 0
	for i := range len(body) {
		sum += int(body[len(body)-1-i]-'0') * (2 + i%(maxWeight-1))
	}
	if sum%11 < 2 {
		return '0'
	}
	return '0' + byte(11-sum%11)
}
