// Package br reads Brazilian documents, addresses and phone numbers as people
// type them: with or without masks, accents and capitals, or pasted with the
// invisible characters that chat apps add. It does no I/O.
package br

// Error says what is wrong with an input. Its text is a sentence in Portuguese
// for the buyer, and never quotes the input, so it may be logged too.
type Error string

func (e Error) Error() string { return string(e) }

// The errors of this package, whose wording may change.
//
// Gateway only.
const (
	ErrCPFFormat     Error = "O CPF deve ter 11 dígitos, contando os zeros à esquerda."
	ErrCPFRepeated   Error = "O CPF não pode ter todos os dígitos iguais."
	ErrCPFCheckDigit Error = "Os dígitos verificadores do CPF não conferem."

	ErrCNPJFormat     Error = "O CNPJ deve ter 12 letras ou números, seguidos de 2 dígitos."
	ErrCNPJRepeated   Error = "O CNPJ não pode ter apenas zeros."
	ErrCNPJCheckDigit Error = "Os dígitos verificadores do CNPJ não conferem."

	ErrCEPFormat      Error = "O CEP deve ter 8 dígitos."
	ErrCEPSevenDigits Error = "O CEP tem 7 dígitos em vez de 8: talvez falte o zero inicial."
	ErrCEPUnassigned  Error = "Nenhum CEP começa com dois zeros."

	ErrState Error = "O estado deve ser a sigla ou o nome de um estado brasileiro."

	ErrPhoneFormat     Error = "O telefone deve ter o DDD e mais 8 ou 9 dígitos."
	ErrPhoneNoAreaCode Error = "Falta o DDD do telefone."
	ErrPhoneAreaCode   Error = "O DDD do telefone não existe."
	ErrPhoneMobile     Error = "O celular deve ter 9 dígitos depois do DDD e começar com 9."
	ErrPhoneForeign    Error = "O telefone internacional deve ter de 7 a 15 dígitos, começando pelo código do país."
)
