package br

import "strings"

var stateNames = map[string]string{
	"AC": "Acre",
	"AL": "Alagoas",
	"AM": "Amazonas",
	"AP": "Amapá",
	"BA": "Bahia",
	"CE": "Ceará",
	"DF": "Distrito Federal",
	"ES": "Espírito Santo",
	"GO": "Goiás",
	"MA": "Maranhão",
	"MG": "Minas Gerais",
	"MS": "Mato Grosso do Sul",
	"MT": "Mato Grosso",
	"PA": "Pará",
	"PB": "Paraíba",
	"PE": "Pernambuco",
	"PI": "Piauí",
	"PR": "Paraná",
	"RJ": "Rio de Janeiro",
	"RN": "Rio Grande do Norte",
	"RO": "Rondônia",
	"RR": "Roraima",
	"RS": "Rio Grande do Sul",
	"SC": "Santa Catarina",
	"SE": "Sergipe",
	"SP": "São Paulo",
	"TO": "Tocantins",
}

var stateBySpelling = func() map[string]string {
	codes := make(map[string]string)
	for code, name := range stateNames {
		for _, spelling := range []string{code, "BR-" + code, name, name + " - " + code} {
			codes[placeKey(spelling)] = code
		}
	}
	return codes
}()

// ParseState returns the two-letter code of a state, given that code, its ISO
// 3166-2 form (BR-SP) or its name, with or without accents.
func ParseState(text string) (string, error) {
	code, known := stateBySpelling[placeKey(text)]
	if !known {
		return "", ErrState
	}
	return code, nil
}

// StateName returns "São Paulo" for SP, and "" for what is no state's code.
func StateName(code string) string {
	return stateNames[strings.ToUpper(code)]
}

// IsBrazil reports whether country is one of Brazil's ISO 3166-1 letter codes,
// or its name in Portuguese or English.
//
// Gateway only.
func IsBrazil(country string) bool {
	switch placeKey(country) {
	case "br", "bra", "brasil", "brazil":
		return true
	}
	return false
}

func placeKey(text string) string { return Fold(unmask(text, "._/()")) }
