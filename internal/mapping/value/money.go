package value

import (
	"errors"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/caddybcp/caddy-bcp/commerce"
)

var (
	// An amount's sign may stand on either side of its symbol.
	written = regexp.MustCompile(`^[\s\p{Zs}]*([-−]?)[\s\p{Zs}]*(?:R\$)?[\s\p{Zs}]*([-−]?)([\d.,]{1,40})[\s\p{Zs}]*$`)

	ambiguous    = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	decimalComma = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?$`)
	decimalPoint = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$`)

	errAmbiguous = errors.New(`text such as "1.234" is ambiguous; if the mark is a decimal point, read it with from_json(…) first, and if it sets off thousands, with digits(…)`)
	errNoAmount  = errors.New(`the text is not an amount such as "39.90" or "R$ 1.234,56"`)
)

// Reais reads an amount in reais: 39.9, "39.90" or "R$ 1.234,56".
func Reais(v any) (commerce.Money, error) {
	v, err := numberIn(v)
	if err != nil {
		return 0, err
	}
	reais, ok := exact(v)
	if !ok {
		return 0, Expected("an amount in reais", v)
	}
	return fromCentavos(reais.Shift(2))
}

// numberIn makes a Number of text, and leaves any other value as it is.
func numberIn(v any) (any, error) {
	text, ok := v.(string)
	if !ok {
		return v, nil
	}
	plain, err := plainDecimal(text)
	return Number{plain}, err
}

func plainDecimal(text string) (string, error) {
	parts := written.FindStringSubmatch(text)
	if parts == nil || (parts[1] != "" && parts[2] != "") {
		return "", errNoAmount
	}
	sign, digits := "", parts[3]
	if parts[1]+parts[2] != "" {
		sign = "-"
	}
	switch {
	case ambiguous.MatchString(digits):
		return "", errAmbiguous
	case decimalComma.MatchString(digits):
		return sign + strings.Replace(strings.ReplaceAll(digits, ".", ""), ",", ".", 1), nil
	case decimalPoint.MatchString(digits):
		return sign + strings.ReplaceAll(digits, ",", ""), nil
	}
	return "", errNoAmount
}

// Centavos reads an amount in centavos: 3990 or "3990".
func Centavos(v any) (commerce.Money, error) {
	centavos, err := Integer(v)
	if err != nil {
		return 0, err
	}
	return fromCentavos(decimal.NewFromInt(int64(centavos)))
}

func fromCentavos(centavos decimal.Decimal) (commerce.Money, error) {
	if !centavos.IsInteger() {
		return 0, errors.New("the amount has a fraction of a centavo")
	}
	if centavos.Abs().GreaterThan(decimal.NewFromInt(int64(commerce.MaxMoney))) {
		return 0, errors.New("the amount is too large")
	}
	return commerce.Money(centavos.IntPart()), nil
}

// Money reads a value that has been given its unit. Zero needs none: it is the
// same in every unit, and it is the sum of an empty list.
func Money(v any) (commerce.Money, error) {
	if amount, ok := v.(commerce.Money); ok || v == 0 {
		return amount, nil
	}
	return 0, Expected("money, from reais(…) or centavos(…)", v)
}
