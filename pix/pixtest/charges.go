package pixtest

import (
	"crypto/rand"
	"encoding/json/v2"
	"net/http"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/pix/brcode"
)

const (
	statusActive  = "ATIVA"
	statusPaid    = "CONCLUIDA"
	statusRemoved = "REMOVIDA_PELO_USUARIO_RECEBEDOR"

	invalidCharge = "CobOperacaoInvalida"
)

var (
	txidPattern   = regexp.MustCompile(`^[a-zA-Z0-9]{26,35}$`)
	amountPattern = regexp.MustCompile(`^\d{1,10}\.\d{2}$`)
	cpfPattern    = regexp.MustCompile(`^\d{11}$`)
	cnpjPattern   = regexp.MustCompile(`^[0-9A-Z]{14}$`)
)

// reais is money that is written as the API does: "39.90", never zero.
type reais commerce.Money

func (r reais) MarshalText() ([]byte, error) { return []byte(commerce.Money(r).Decimal()), nil }

// UnmarshalText reads a malformed amount as zero, which every caller rejects.
func (r *reais) UnmarshalText(text []byte) error {
	if !amountPattern.Match(text) {
		*r = 0
		return nil
	}
	amount, err := commerce.ParseDecimal(string(text))
	*r = reais(amount)
	return err
}

// terms is the part of a charge that a PUT sets.
type terms struct {
	Calendar struct {
		Created  time.Time `json:"criacao"`
		Lifetime int32     `json:"expiracao"`
	} `json:"calendario"`
	Debtor debtor `json:"devedor,omitzero"`
	Amount struct {
		Original reais `json:"original"`
	} `json:"valor"`
	Key     string `json:"chave"`
	Message string `json:"solicitacaoPagador,omitempty"`
}

type debtor struct {
	CPF  string `json:"cpf,omitempty"`
	CNPJ string `json:"cnpj,omitempty"`
	Name string `json:"nome"`
}

func (d debtor) valid() bool {
	person := cpfPattern.MatchString(d.CPF) && d.CNPJ == ""
	company := cnpjPattern.MatchString(d.CNPJ) && d.CPF == ""
	return (person || company) && d.Name != "" && utf8.RuneCountInString(d.Name) <= 200
}

type charge struct {
	terms
	TxID     string     `json:"txid"`
	Revision int        `json:"revisao"`
	Status   string     `json:"status"`
	Location string     `json:"location"`
	Code     string     `json:"-"`
	Payments []*payment `json:"pix,omitempty"`
}

// expired is no status: the charge stays ATIVA.
func (c *charge) expired(now time.Time) bool {
	return !now.Before(c.Calendar.Created.Add(time.Duration(c.Calendar.Lifetime) * time.Second))
}

// timestamp is the time with the precision that the API shows.
func (b *Bank) timestamp() time.Time { return b.options.Now().UTC().Truncate(time.Millisecond) }

func (b *Bank) putCharge(r *http.Request, body []byte) reply {
	var wanted terms
	wanted.Calendar.Lifetime = 86400
	txid := r.PathValue("txid")
	switch err := json.Unmarshal(body, &wanted); {
	case err != nil:
		return rejection(invalidCharge, "cob", "O corpo não tem o formato esperado.")
	case !txidPattern.MatchString(txid):
		return rejection(invalidCharge, "txid", "Deve ter de 26 a 35 letras e dígitos.")
	case wanted.Calendar.Lifetime <= 0:
		return rejection(invalidCharge, "cob.calendario.expiracao", "Deve ser maior que zero.")
	case wanted.Amount.Original <= 0:
		return rejection(invalidCharge, "cob.valor.original", "Deve ser maior que zero, com duas casas decimais.")
	case wanted.Key != b.key:
		return rejection(invalidCharge, "cob.chave", "A chave não é desta conta.")
	case wanted.Debtor != debtor{} && !wanted.Debtor.valid():
		return rejection(invalidCharge, "cob.devedor", "Deve ter um nome e um CPF ou CNPJ.")
	case utf8.RuneCountInString(wanted.Message) > 140:
		return rejection(invalidCharge, "cob.solicitacaoPagador", "Deve ter até 140 caracteres.")
	}
	if existing := b.byTxID[txid]; existing != nil {
		if b.quirks.refusesRepeats {
			return problem(http.StatusConflict, duplicateCharge, "O txid já foi usado.")
		}
		return b.replace(existing, wanted)
	}

	wanted.Calendar.Created = b.timestamp()
	// No real bank can fetch this location, so the code cannot take real money.
	location := "pix.example.com/qr/v2/" + strings.ToLower(rand.Text())
	code, err := brcode.Dynamic(location, "LOJA EXEMPLO", "SAO PAULO")
	if err != nil {
		return problem(http.StatusInternalServerError, "ErroInternoDoServidor", err.Error())
	}
	created := &charge{terms: wanted, TxID: txid, Status: statusActive, Location: location, Code: code}
	b.charges = append(b.charges, created)
	b.byTxID[txid], b.byCode[code] = created, created
	return b.chargeReply(http.StatusCreated, created)
}

func (b *Bank) chargeReply(status int, c *charge) reply {
	dated := *c
	dated.Calendar.Created = c.Calendar.Created.Add(-b.quirks.creationLag)
	shown := struct {
		*charge
		Code       string `json:"pixCopiaECola,omitempty"`
		SicoobCode string `json:"brcode,omitempty"`
	}{charge: &dated}
	switch {
	case b.quirks.hidesPaidCode && c.Status == statusPaid:
	case b.quirks.saysBRCode:
		shown.SicoobCode = c.Code
	default:
		shown.Code = c.Code
	}
	return jsonReply(status, shown)
}

// replace is what a repeated PUT does. The code stays and gets the new terms.
func (b *Bank) replace(c *charge, wanted terms) reply {
	if c.Status != statusActive {
		return rejection(invalidCharge, "cob.status", "Só uma cobrança ATIVA pode ser alterada.")
	}
	wanted.Calendar.Created = c.Calendar.Created
	if wanted != c.terms {
		c.terms = wanted
		c.Revision++
	}
	return b.chargeReply(http.StatusCreated, c)
}

func (b *Bank) getCharge(r *http.Request, _ []byte) reply {
	found := b.byTxID[r.PathValue("txid")]
	if found == nil {
		return noCharge()
	}
	return b.chargeReply(http.StatusOK, found)
}

// removeCharge is the only revision that the bank knows.
func (b *Bank) removeCharge(r *http.Request, body []byte) reply {
	found := b.byTxID[r.PathValue("txid")]
	var change struct {
		Status string `json:"status"`
	}
	switch err := json.Unmarshal(body, &change, json.RejectUnknownMembers(true)); {
	case found == nil:
		return noCharge()
	case err != nil || change.Status != statusRemoved:
		return rejection(invalidCharge, "cob", "Só a remoção é aceita, sem outras alterações.")
	case found.Status != statusActive:
		return rejection(invalidCharge, "cob.status", "Só uma cobrança ATIVA pode ser removida.")
	}
	found.Status = statusRemoved
	found.Revision++
	return b.chargeReply(http.StatusOK, found)
}

func noCharge() reply {
	return problem(http.StatusNotFound, "CobNaoEncontrado", "Cobrança não encontrada.")
}
