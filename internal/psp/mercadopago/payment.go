package mercadopago

import (
	"encoding/json/jsontext"
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

// TimeLayout is the only form in which the API takes a time.
const TimeLayout = "2006-01-02T15:04:05.000-07:00"

var idPattern = regexp.MustCompile(`^\d{1,20}$`)

// payment is Mercado Pago's word for a charge, paid or not.
type payment struct {
	ID         rest.ID    `json:"id"`
	Reference  string     `json:"external_reference"`
	MethodID   string     `json:"payment_method_id"`
	TypeID     string     `json:"payment_type_id"`
	Status     string     `json:"status"`
	Detail     string     `json:"status_detail"`
	Currency   string     `json:"currency_id"`
	Amount     rest.Reais `json:"transaction_amount"`
	Refunded   rest.Reais `json:"transaction_amount_refunded"`
	Refunds    []refund   `json:"refunds"`
	ApprovedAt time.Time  `json:"date_approved"`
	ExpiresAt  time.Time  `json:"date_of_expiration"`
	Pix        struct {
		Data struct {
			Code string `json:"qr_code"`
		} `json:"transaction_data"`
	} `json:"point_of_interaction"`
	Challenge struct {
		URL     string `json:"external_resource_url"`
		Request string `json:"creq"`
	} `json:"three_ds_info"`
}

type refund struct {
	ID     rest.ID    `json:"id"`
	Amount rest.Reais `json:"amount"`
	Status string     `json:"status"`
	// These two are objects in the SDK and lists in the reference.
	Metadata jsontext.Value `json:"metadata"`
	Source   jsontext.Value `json:"source"`
}

func (r refund) failed() bool { return r.Status == "rejected" || r.Status == "cancelled" }

// imposed reports a refund that Mercado Pago made, not the seller.
func (r refund) imposed() bool {
	var source struct {
		Type string `json:"type"`
	}
	return rest.Unmarshal(r.Source, &source) == nil && (source.Type == "admin" || source.Type == "bpp")
}

func (p payment) method() Method {
	switch {
	case p.MethodID == "pix":
		return Pix
	case slices.Contains([]string{"credit_card", "debit_card", "prepaid_card"}, p.TypeID):
		return Card
	}
	return ""
}

// paid reports whether money arrived, wherever it went afterwards.
func (p payment) paid() bool {
	return slices.Contains([]string{"approved", "in_mediation", "refunded", "charged_back"}, p.Status)
}

func (p payment) closed() bool { return p.paid() || p.Status == "rejected" || p.Status == "cancelled" }

func (p payment) check(reference string) error {
	switch {
	case !idPattern.MatchString(string(p.ID)) || p.Status == "":
		return errors.New("the reply is not a payment; check base_url")
	case p.Reference != reference:
		return errors.New("the reply is about another charge")
	case p.Currency != commerce.Currency:
		return errors.New("the payment is not in reais; the account must be a Brazilian one")
	case p.Amount <= 0:
		return errors.New("the payment has no amount")
	}
	return nil
}

func (p payment) charge() psp.Charge {
	charge := psp.Charge{ID: string(p.ID), Closed: p.closed(), Amount: commerce.Money(p.Amount)}
	switch {
	case p.method() == Pix:
		charge.Code, charge.ExpiresAt = p.Pix.Data.Code, p.ExpiresAt
	case p.closed() && !p.paid():
		charge.Decline = decline(p.Detail)
	case p.Status == "pending" && p.Detail == "pending_challenge" && rest.CheckSecureURL(p.Challenge.URL) == nil:
		charge.Challenge = commerce.Challenge{URL: p.Challenge.URL, Form: map[string]string{"creq": p.Challenge.Request}}
	}
	if p.paid() {
		charge.Payments = []psp.Payment{p.money()}
	}
	return charge
}

// money leaves out the interest on instalments, which the buyer owes to Mercado Pago.
func (p payment) money() psp.Payment {
	money := psp.Payment{ID: string(p.ID), Amount: commerce.Money(p.Amount), PaidAt: p.ApprovedAt}
	for _, refund := range p.Refunds {
		if !refund.failed() {
			money.Returned += commerce.Money(refund.Amount)
			money.Disputed = money.Disputed || refund.imposed()
		}
	}
	money.Returned = max(money.Returned, commerce.Money(p.Refunded))
	switch {
	case p.Status == "refunded":
		money.Returned, money.Disputed = money.Amount, money.Disputed || p.Detail == "by_admin"
	case p.Status == "charged_back" && p.Detail != "reimbursed": // that one, the seller has won
		money.Returned, money.Disputed = money.Amount, true
	}
	return money
}
