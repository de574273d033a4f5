package bacen

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// problem is an error body, in any of the shapes that PSPs use.
type problem struct {
	// RFC 7807, as API Pix specifies.
	Type       scalar `json:"type"`
	Title      scalar `json:"title"`
	Violations list[struct {
		Property scalar `json:"propriedade"`
	}] `json:"violacoes"`
	// Efí.
	Name scalar `json:"nome"`
	// Banco do Brasil.
	Errors list[struct {
		Code scalar `json:"codigo"`
	}] `json:"erros"`
	// OAuth.
	Error scalar `json:"error"`
}

// problem is empty if the body is not one.
func (a answer) problem() problem {
	var p problem
	if a.ok() || decode(a.Body, &p) != nil {
		return problem{}
	}
	return p
}

// saysMissing reports whether the PSP itself says that the thing asked for does
// not exist. A bare 404 is not enough: a wrong base_url or a proxy gives one
// too, about a charge that may well be paid. Efí says it with a 400 and one of
// the given names.
func (a answer) saysMissing(efiNames ...scalar) bool {
	p := a.problem()
	if a.Status != http.StatusNotFound {
		return a.Status == http.StatusBadRequest && slices.Contains(efiNames, p.Name)
	}
	return slices.Contains(efiNames, p.Name) ||
		strings.Contains(string(p.Type), "NaoEncontrad") ||
		strings.Contains(strings.ToLower(string(p.Title)), "não encontrad") ||
		(len(p.Errors) > 0 && p.Errors[0].Code != "")
}

// blamesKey reports whether the PSP objects to the Pix key.
func (p problem) blamesKey() bool {
	return slices.ContainsFunc(p.codes(), func(code string) bool {
		return strings.Contains(strings.ToLower(code), "chave")
	})
}

// codePattern fits the name of an error or of a field, or a short number. It
// fits no sentence, tax id, e-mail address or token.
var codePattern = regexp.MustCompile(`^([A-Za-z][A-Za-z_.]{1,59}|\d{1,8})$`)

// codes is what may be logged of a problem. Its prose is left out, because PSPs
// quote the request in it, with the buyer's name and tax id.
func (p problem) codes() []string {
	typeName := p.Type[strings.LastIndex(string(p.Type), "/")+1:]
	candidates := []scalar{typeName, p.Name, p.Error}
	for _, violation := range p.Violations {
		candidates = append(candidates, violation.Property)
	}
	for _, e := range p.Errors {
		candidates = append(candidates, e.Code)
	}
	var codes []string
	for _, code := range candidates {
		if len(codes) < 8 && codePattern.MatchString(string(code)) {
			codes = append(codes, string(code))
		}
	}
	return codes
}
