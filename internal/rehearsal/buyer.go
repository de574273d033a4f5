package rehearsal

import (
	"errors"
	"fmt"
	"net/mail"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce/br"
	"github.com/caddybcp/caddy-bcp/internal/agent"
)

// Buyer is who buys, and where the goods go. An empty field is made up.
type Buyer struct {
	Name, Email, Phone, TaxID   string
	Street, District, City, CEP string

	// madeUp names the fields that were.
	madeUp []string
}

// complete checks what was given, and fills the rest with values that whoever
// packs the order will not take for a customer's.
func (b *Buyer) complete() (err error) {
	for _, field := range []struct {
		flag   string
		value  *string
		madeUp string
		parse  func(string) (string, error)
	}{
		{"name", &b.Name, "TESTE NAO ENVIAR", nil},
		{"email", &b.Email, "teste@example.com", parseEmail},
		{"phone", &b.Phone, "(11) 90000-0000", br.ParsePhone},
		{"tax-id", &b.TaxID, "123.456.789-09", parseTaxID},
		{"street", &b.Street, "Rua de Teste, 100", nil},
		{"district", &b.District, "Vila Teste", nil},
		{"city", &b.City, "São Paulo", nil},
		{"cep", &b.CEP, "01310-100", br.ParseCEP},
	} {
		if *field.value = strings.Join(strings.Fields(*field.value), " "); *field.value == "" {
			*field.value, b.madeUp = field.madeUp, append(b.madeUp, field.flag)
		}
		if field.parse == nil {
			continue
		}
		if *field.value, err = field.parse(*field.value); err != nil {
			return fmt.Errorf("--%s: %w", field.flag, err)
		}
	}
	return nil
}

func parseEmail(text string) (string, error) {
	address, err := mail.ParseAddress(text)
	if err != nil {
		return "", errors.New("that is not an e-mail address")
	}
	return address.Address, nil
}

func parseTaxID(text string) (string, error) {
	if cnpj, err := br.ParseCNPJ(text); err == nil {
		return cnpj, nil
	}
	cpf, err := br.ParseCPF(text)
	if err != nil {
		return "", fmt.Errorf("that is neither a CNPJ nor a CPF (%w)", err)
	}
	return cpf, nil
}

func (b Buyer) person() agent.Object {
	const cpfLength = 11
	kind := "cnpj"
	if len(b.TaxID) == cpfLength {
		kind = "cpf"
	}
	first, last, _ := strings.Cut(b.Name, " ")
	return agent.Object{
		"first_name": first, "last_name": last, "email": b.Email, "phone_number": b.Phone,
		"taxpayer_id": agent.Object{"kind": kind, "value": b.TaxID},
	}
}

// destination leaves the state for the gateway to take from the CEP.
func (b Buyer) destination() agent.Object {
	return agent.Object{"street_address": b.Street, "extended_address": "Bairro: " + b.District, "address_locality": b.City, "postal_code": b.CEP}
}
