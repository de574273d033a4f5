package value

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/shopspring/decimal"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// operand is a number or, in centavos, money.
type operand struct {
	decimal.Decimal
	money bool
}

func operands(a, b any) (x, y operand, ok bool) {
	read := func(v any) (operand, bool) {
		if amount, ok := v.(commerce.Money); ok {
			return operand{decimal.NewFromInt(int64(amount)), true}, true
		}
		number, ok := exact(v)
		return operand{number, false}, ok
	}
	x, first := read(a)
	y, second := read(b)
	return x, y, first && second
}

// sameUnit reports whether both are money or neither is. Zero passes for both.
func sameUnit(x, y operand) bool {
	return x.money == y.money || (!x.money && x.IsZero()) || (!y.money && y.IsZero())
}

func mismatch(operator string, a, b any) error {
	return fmt.Errorf("%s does not work on %s and %s", operator, Kind(a), Kind(b))
}

// Calculate applies + - * or / exactly, or not at all.
func Calculate(operator string, a, b any) (any, error) {
	if left, right, ok := texts(a, b); ok && operator == "+" {
		return left + right, nil
	}
	x, y, ok := operands(a, b)
	var result decimal.Decimal
	switch {
	case ok && operator == "+" && sameUnit(x, y):
		result = x.Add(y.Decimal)
	case ok && operator == "-" && sameUnit(x, y):
		result = x.Sub(y.Decimal)
	case ok && operator == "*" && (!x.money || !y.money):
		result = x.Mul(y.Decimal)
	case ok && operator == "/" && !y.money:
		if y.IsZero() {
			return nil, errors.New("division by zero")
		}
		if result = x.Div(y.Decimal); !result.Mul(y.Decimal).Equal(x.Decimal) {
			return nil, errors.New("the division has no exact result")
		}
	default:
		return nil, mismatch(operator, a, b)
	}
	if x.money || y.money {
		return fromCentavos(result)
	}
	return NewNumber(result.String()), nil
}

// Compare applies == != < <= > or >=.
func Compare(operator string, a, b any) (bool, error) {
	var order int
	x, y, numeric := operands(a, b)
	left, right, textual := texts(a, b)
	switch {
	case numeric && sameUnit(x, y):
		order = x.Cmp(y.Decimal)
	case textual:
		order = cmp.Compare(left, right)
	case (operator == "==" || operator == "!=") && (a == nil || b == nil || x.money == y.money):
		return reflect.DeepEqual(a, b) == (operator == "=="), nil
	default:
		return false, mismatch(operator, a, b)
	}
	switch operator {
	case "==":
		return order == 0, nil
	case "!=":
		return order != 0, nil
	case "<":
		return order < 0, nil
	case "<=":
		return order <= 0, nil
	case ">":
		return order > 0, nil
	}
	return order >= 0, nil
}

func texts(a, b any) (left, right string, ok bool) {
	left, first := a.(string)
	right, second := b.(string)
	return left, right, first && second
}

// Round rounds a number, or text that holds one, half away from zero. It is for
// shops that compute in floats and send 59.96999999999999.
func Round(v, places any) (any, error) {
	v, err := numberIn(v)
	if err != nil {
		return nil, err
	}
	number, ok := exact(v)
	if !ok {
		return nil, Expected("a number", v)
	}
	digits, ok := places.(int)
	if !ok || digits < 0 || digits > 9 {
		return nil, errors.New("the decimal places are a whole number from 0 to 9")
	}
	return NewNumber(number.Round(int32(digits)).String()), nil
}
