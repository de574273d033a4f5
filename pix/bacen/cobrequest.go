package bacen

import (
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/pix"
)

// The API's limits and defaults.
const (
	maxAmount       commerce.Money = 9_999_999_999_99
	maxLifetime                    = math.MaxInt32 * time.Second
	defaultLifetime                = 24 * time.Hour
	maxMessage                     = 140
	maxPayerName                   = 200
)

var (
	txidPattern = regexp.MustCompile(`^[a-zA-Z0-9]{26,35}$`)
	cpfPattern  = regexp.MustCompile(`^\d{11}$`)
	cnpjPattern = regexp.MustCompile(`^[0-9A-Z]{14}$`)
)

type cobRequest struct {
	Calendar struct {
		Lifetime int64 `json:"expiracao"`
	} `json:"calendario"`
	Debtor debtor `json:"devedor,omitzero"`
	Amount struct {
		Original string `json:"original"`
	} `json:"valor"`
	Key     string `json:"chave"`
	Message string `json:"solicitacaoPagador,omitempty"`
}

type debtor struct {
	CPF  string `json:"cpf,omitempty"`
	CNPJ string `json:"cnpj,omitempty"`
	Name string `json:"nome"`
}

func newCobRequest(request pix.ChargeRequest, key string) (cobRequest, error) {
	if request.Amount <= 0 || request.Amount > maxAmount {
		return cobRequest{}, rest.Invalid("a Pix charge cannot be of %s", request.Amount)
	}
	if request.Lifetime <= 0 || request.Lifetime > maxLifetime {
		return cobRequest{}, rest.Invalid("a Pix charge cannot last %s", request.Lifetime)
	}
	body := cobRequest{Key: key, Debtor: newDebtor(request.Payer), Message: cut(request.Description, maxMessage)}
	body.Calendar.Lifetime = int64((request.Lifetime + time.Second - 1) / time.Second)
	body.Amount.Original = request.Amount.Decimal()
	return body, nil
}

// newDebtor is zero unless the buyer has both a name and a CPF or CNPJ: the API
// takes both or neither.
func newDebtor(buyer commerce.Buyer) debtor {
	name := cut(buyer.Name(), maxPayerName)
	switch {
	case name != "" && buyer.TaxIDKind == commerce.CPF && cpfPattern.MatchString(buyer.TaxID):
		return debtor{CPF: buyer.TaxID, Name: name}
	case name != "" && buyer.TaxIDKind == commerce.CNPJ && cnpjPattern.MatchString(buyer.TaxID):
		return debtor{CNPJ: buyer.TaxID, Name: name}
	}
	return debtor{}
}

// cut makes a text one line of at most limit characters.
func cut(text string, limit int) string {
	return rest.Cut(strings.Join(strings.Fields(text), " "), limit)
}
