package bacen

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/pix"
	"github.com/caddybcp/caddy-bcp/pix/brcode"
)

// The statuses of a cob, the API's immediate charge.
const (
	statusActive       = "ATIVA"
	statusPaid         = "CONCLUIDA"
	statusRemovedByUs  = "REMOVIDA_PELO_USUARIO_RECEBEDOR"
	statusRemovedByPSP = "REMOVIDA_PELO_PSP"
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
		return cobRequest{}, invalid("a Pix charge cannot be of %s", request.Amount)
	}
	if request.Lifetime <= 0 || request.Lifetime > maxLifetime {
		return cobRequest{}, invalid("a Pix charge cannot last %s", request.Lifetime)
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
	characters := []rune(strings.Join(strings.Fields(text), " "))
	return string(characters[:min(len(characters), limit)])
}

// cob is a charge as the PSP writes it.
type cob struct {
	TxID     string `json:"txid"`
	Key      string `json:"chave"`
	Status   string `json:"status"`
	Calendar struct {
		Created  scalar `json:"criacao"`
		Lifetime scalar `json:"expiracao"`
	} `json:"calendario"`
	Amount struct {
		Original scalar `json:"original"`
	} `json:"valor"`
	Code       string `json:"pixCopiaECola"`
	SicoobCode string `json:"brcode"`
	Location   string `json:"location"`
	Loc        struct {
		Location string `json:"location"`
	} `json:"loc"`
	Transfers list[transfer] `json:"pix"`
}

// transfer is a Pix that the account received.
type transfer struct {
	EndToEndID string             `json:"endToEndId"`
	TxID       string             `json:"txid"`
	Key        string             `json:"chave"`
	Amount     scalar             `json:"valor"`
	Time       scalar             `json:"horario"`
	Refunds    list[refundRecord] `json:"devolucoes"`
}

// errPaymentNotListed keeps a paid charge from passing for one that was closed
// unpaid, whose order the gateway would release.
var errPaymentNotListed = errors.New("the charge is paid, but the PSP does not list the payment yet")

// parseCharge reads the PSP's description of the charge with the given txid.
func (c *Client) parseCharge(body []byte, txid string) (pix.Charge, error) {
	var record cob
	if err := decode(body, &record); err != nil {
		return pix.Charge{}, fmt.Errorf("the reply is not a charge: %w", err)
	}
	if record.TxID != txid {
		return pix.Charge{}, errors.New("the reply does not have the txid that was asked for")
	}
	if !c.isOurKey(record.Key) {
		return pix.Charge{}, errors.New("the charge is not for the configured Pix key")
	}
	amount, err := record.Amount.Original.money()
	if err != nil {
		return pix.Charge{}, fmt.Errorf("valor.original: %w", err)
	}
	charge := pix.Charge{ID: txid, Amount: amount, Closed: isClosed(record.Status)}
	for _, received := range record.Transfers {
		payment, err := c.parsePayment(received, txid)
		if err != nil {
			return pix.Charge{}, err
		}
		charge.Payments = append(charge.Payments, payment)
	}
	if record.Status == statusPaid && len(charge.Payments) == 0 {
		return pix.Charge{}, errPaymentNotListed
	}
	var codeErr, deadlineErr error
	charge.Code, codeErr = c.codeOf(record)
	charge.ExpiresAt, deadlineErr = record.deadline()
	// Code and deadline matter only to someone who has yet to pay. A flaw in
	// them must not hide money that has arrived.
	if err := cmp.Or(codeErr, deadlineErr); err != nil && record.Status == statusActive && len(charge.Payments) == 0 {
		return pix.Charge{}, err
	}
	return charge, nil
}

func isClosed(status string) bool {
	// The API's prose spells the removals REMOVIDO_, and its schema REMOVIDA_.
	status = strings.Replace(status, "REMOVIDO_", "REMOVIDA_", 1)
	return status == statusPaid || status == statusRemovedByUs || status == statusRemovedByPSP
}

func (c *Client) parsePayment(received transfer, txid string) (pix.Payment, error) {
	if received.EndToEndID == "" {
		return pix.Payment{}, errors.New("a payment has no endToEndId")
	}
	if (received.TxID != "" && received.TxID != txid) || (received.Key != "" && !c.isOurKey(received.Key)) {
		return pix.Payment{}, errors.New("the charge lists a payment to another txid or Pix key")
	}
	amount, err := received.Amount.money()
	if err != nil {
		return pix.Payment{}, fmt.Errorf("pix.valor: %w", err)
	}
	payment := pix.Payment{ID: received.EndToEndID, Amount: amount}
	if payment.PaidAt, err = received.Time.time(); err != nil {
		// The money is there all the same, and came no later than this.
		payment.PaidAt = c.host.Now()
	}
	for _, refund := range received.Refunds {
		if refund.Status == refundFailed {
			continue
		}
		returned, err := refund.Amount.money()
		if err != nil {
			return pix.Payment{}, fmt.Errorf("pix.devolucoes.valor: %w", err)
		}
		payment.Returned += returned
	}
	return payment, nil
}

func (c *Client) codeOf(record cob) (string, error) {
	if code := cmp.Or(record.Code, record.SicoobCode); code != "" {
		if err := brcode.Check(code); err != nil {
			return "", err
		}
		return code, nil
	}
	location := cmp.Or(record.Location, record.Loc.Location)
	if location == "" {
		return "", errors.New("the charge has neither a BR Code nor a location")
	}
	return brcode.Dynamic(location, c.config.MerchantName, c.config.MerchantCity)
}

// deadline counts from the PSP's clock, with the lifetime that the PSP granted.
func (record cob) deadline() (time.Time, error) {
	created, err := record.Calendar.Created.time()
	if err != nil {
		return time.Time{}, errors.New("calendario.criacao: not an RFC 3339 time")
	}
	if record.Calendar.Lifetime == "" {
		return created.Add(defaultLifetime), nil
	}
	lifetime, err := record.Calendar.Lifetime.seconds()
	if err != nil {
		return time.Time{}, fmt.Errorf("calendario.expiracao: %w", err)
	}
	return created.Add(lifetime), nil
}
