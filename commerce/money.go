// Package commerce is the vocabulary that the gateway and its adapters share:
// money, baskets, quotes, checkouts, orders and the ways in which they go
// wrong. It does no I/O and knows no wire format.
//
// What is marked "Gateway only", such as [Checkout], never reaches an adapter, and may
// change in any release.
package commerce

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// Currency is the ISO 4217 code of every amount.
const Currency = "BRL"

// Money is an amount in centavos.
type Money int64

// MaxMoney is the largest amount that every JSON reader keeps exact.
const MaxMoney Money = 1<<53 - 1

// ParseDecimal reads reais written with a decimal point, such as "39.90". A
// fraction of a centavo is an error: nothing is rounded.
func ParseDecimal(text string) (Money, error) {
	// An exponent can describe a number too large to compute with.
	if len(text) > 40 || strings.ContainsAny(text, "eE") {
		return 0, fmt.Errorf("%.40q is not an amount such as 39.90", text)
	}
	reais, err := decimal.NewFromString(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not an amount such as 39.90", text)
	}
	centavos := reais.Shift(2)
	if !centavos.IsInteger() {
		return 0, fmt.Errorf("%q has a fraction of a centavo", text)
	}
	if centavos.Abs().GreaterThan(decimal.NewFromInt(int64(MaxMoney))) {
		return 0, fmt.Errorf("%q is too large an amount", text)
	}
	return Money(centavos.IntPart()), nil
}

// Decimal writes the amount in reais with a decimal point: "1234.50".
func (m Money) Decimal() string {
	return decimal.New(int64(m), -2).StringFixed(2)
}

// String writes the amount as a Brazilian reads it: "R$ 1.234,50".
func (m Money) String() string {
	sign := ""
	if m < 0 {
		sign, m = "-", -m
	}
	reais := strconv.FormatInt(int64(m/100), 10)
	for i := len(reais) - 3; i > 0; i -= 3 {
		reais = reais[:i] + "." + reais[i:]
	}
	return fmt.Sprintf("%sR$ %s,%02d", sign, reais, int64(m%100))
}
