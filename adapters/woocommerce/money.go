package woocommerce

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// currency comes with every group of amounts in the Store API, which are whole
// numbers of the shop's smallest unit.
type currency struct {
	Code      string `json:"currency_code"`
	MinorUnit *int32 `json:"currency_minor_unit"`
}

// amounts reads amounts, and keeps the first error.
type amounts struct {
	minorUnit int32
	err       error
}

func (c currency) amounts() *amounts {
	if c.MinorUnit == nil || *c.MinorUnit < 0 || *c.MinorUnit > 8 {
		return &amounts{err: misconfigured(errors.New("the shop's prices come without their number of decimals"))}
	}
	return &amounts{minorUnit: *c.MinorUnit, err: checkCurrency(c.Code)}
}

func checkCurrency(code string) error {
	if code != commerce.Currency {
		return misconfigured(fmt.Errorf("the shop's currency is %.3q, and Pix pays only in %s", code, commerce.Currency))
	}
	return nil
}

func (a *amounts) of(units string) commerce.Money {
	whole, err := commerce.ParseDecimal(units)
	var amount commerce.Money
	if err == nil {
		amount, err = commerce.ParseDecimal(decimal.New(int64(whole), -2-a.minorUnit).String())
	}
	if err != nil {
		a.err = cmp.Or(a.err, misconfigured(fmt.Errorf("a price of the shop's: %w", err)))
	}
	return amount
}
