package bacen

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/pix/brcode"
	"github.com/caddybcp/caddy-bcp/psp"
)

// The statuses of a cob, the API's immediate charge.
const (
	statusActive       = "ATIVA"
	statusPaid         = "CONCLUIDA"
	statusRemovedByUs  = "REMOVIDA_PELO_USUARIO_RECEBEDOR"
	statusRemovedByPSP = "REMOVIDA_PELO_PSP"
)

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
func (c *Client) parseCharge(body []byte, txid string) (psp.Charge, error) {
	var record cob
	if err := decode(body, &record); err != nil {
		return psp.Charge{}, fmt.Errorf("the reply is not a charge: %w", err)
	}
	if record.TxID != txid {
		return psp.Charge{}, errors.New("the reply does not have the txid that was asked for")
	}
	if !c.isOurKey(record.Key) {
		return psp.Charge{}, errors.New("the charge is not for the configured Pix key")
	}
	amount, err := record.Amount.Original.money()
	if err != nil {
		return psp.Charge{}, fmt.Errorf("valor.original: %w", err)
	}
	charge := psp.Charge{ID: txid, Amount: amount, Closed: isClosed(record.Status)}
	for _, received := range record.Transfers {
		payment, err := c.parsePayment(received, txid)
		if err != nil {
			return psp.Charge{}, err
		}
		charge.Payments = append(charge.Payments, payment)
	}
	if record.Status == statusPaid && len(charge.Payments) == 0 {
		return psp.Charge{}, errPaymentNotListed
	}
	var codeErr, deadlineErr error
	charge.Code, codeErr = c.codeOf(record)
	charge.ExpiresAt, deadlineErr = c.deadlineOf(record)
	// Code and deadline matter only to someone who has yet to pay. A flaw in
	// them must not hide money that has arrived.
	if err := cmp.Or(codeErr, deadlineErr); err != nil && record.Status == statusActive && len(charge.Payments) == 0 {
		return psp.Charge{}, err
	}
	return charge, nil
}

func isClosed(status string) bool {
	// The API's prose spells the removals REMOVIDO_, and its schema REMOVIDA_.
	status = strings.Replace(status, "REMOVIDO_", "REMOVIDA_", 1)
	return status == statusPaid || status == statusRemovedByUs || status == statusRemovedByPSP
}

func (c *Client) parsePayment(received transfer, txid string) (psp.Payment, error) {
	if received.EndToEndID == "" {
		return psp.Payment{}, errors.New("a payment has no endToEndId")
	}
	if (received.TxID != "" && received.TxID != txid) || (received.Key != "" && !c.isOurKey(received.Key)) {
		return psp.Payment{}, errors.New("the charge lists a payment to another txid or Pix key")
	}
	amount, err := received.Amount.money()
	if err != nil {
		return psp.Payment{}, fmt.Errorf("pix.valor: %w", err)
	}
	payment := psp.Payment{ID: received.EndToEndID, Amount: amount}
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
			return psp.Payment{}, fmt.Errorf("pix.devolucoes.valor: %w", err)
		}
		payment.Returned += returned
		payment.Disputed = payment.Disputed || refund.isImposed()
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

// brasiliaLag is how far Brasília's time is behind UTC.
const brasiliaLag = 3 * time.Hour

// deadlineOf counts from the PSP's clock, with the lifetime that the PSP granted.
func (c *Client) deadlineOf(record cob) (time.Time, error) {
	created, err := record.Calendar.Created.time()
	if err != nil {
		return time.Time{}, errors.New("calendario.criacao: not an RFC 3339 time")
	}
	if _, offset := created.Zone(); offset == 0 && c.config.CreationZone == "brasilia" {
		created = created.Add(brasiliaLag)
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
