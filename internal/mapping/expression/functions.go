package expression

import (
	"encoding/base64"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/builtin"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/commerce/br"
	"github.com/caddybcp/caddy-bcp/internal/inert"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// Of expr's own functions, mappings get those named here. The others use
// floats or the clock, and a newer expr must not change the language unasked.
var (
	listBuiltins = []string{"all", "any", "none", "count", "filter", "find", "map", "first", "last", "flatten", "uniq"}
	builtins     = append([]string{"sum", "len", "concat"}, listBuiltins...)
)

// functions are ours. Those that start with $ are what rewriting calls.
var functions = named(map[string]*builtin.Function{
	"reais":       unary(value.Reais),
	"centavos":    unary(value.Centavos),
	"to_decimal":  ofMoney(commerce.Money.Decimal),
	"to_number":   ofMoney(func(m commerce.Money) any { return value.NewNumber(m.Decimal()) }),
	"to_centavos": ofMoney(func(m commerce.Money) int { return int(m) }),
	"to_brl":      ofMoney(commerce.Money.String),
	"round":       function(2, func(a []any) (any, error) { return value.Round(a[0], a[1]) }),

	"format_cpf":   ofText(br.FormatCPF),
	"format_cnpj":  ofText(br.FormatCNPJ),
	"format_cep":   ofText(br.FormatCEP),
	"format_phone": ofText(br.FormatPhone),
	"phone_area":   ofText(func(phone string) any { area, _ := br.SplitPhone(phone); return value.Optional(area) }),
	"phone_number": ofText(func(phone string) any { _, number := br.SplitPhone(phone); return value.Optional(number) }),
	"state_of_cep": ofText(func(cep string) any { state, _ := br.StateOfCEP(cep); return value.Optional(state) }),
	"state_name":   ofText(func(state string) any { return value.Optional(br.StateName(state)) }),

	"text":       ofText(func(text string) string { return text }),
	"digits":     ofText(digits),
	"plain_text": ofText(inert.Words),
	"trim":       ofText(strings.TrimSpace),
	"upper":      ofText(strings.ToUpper),
	"lower":      ofText(strings.ToLower),
	"to_base64":  ofText(func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }),
	"replace":    ofTexts(3, func(t []string) any { return strings.ReplaceAll(t[0], t[1], t[2]) }),
	"split":      ofTexts(2, split),
	"join":       function(2, join),
	"integer":    unary(value.Integer),
	"to_json":    unary(toJSON),
	"from_json":  unary(fromJSON),

	"$calculate": function(3, func(a []any) (any, error) { return value.Calculate(a[0].(string), a[1], a[2]) }),
	"$compare":   function(3, func(a []any) (bool, error) { return value.Compare(a[0].(string), a[1], a[2]) }),
	"$sum":       unary(sum),
	"$list":      function(2, listOrFail),
	"$member":    function(2, memberOrNothing),
})

// FunctionNames lists what an expression can call.
func FunctionNames() []string {
	names := slices.Concat(builtins, slices.Collect(maps.Keys(functions)), slices.Collect(maps.Keys(Scope{}.yieldingFunctions())))
	names = slices.DeleteFunc(names, isHidden)
	slices.Sort(names)
	return names
}

func isHidden(function string) bool { return strings.HasPrefix(function, "$") }

// functionError is an error of ours, which quotes no value.
type functionError struct{ error }

func named(table map[string]*builtin.Function) map[string]*builtin.Function {
	for name, entry := range table {
		run := entry.Func
		entry.Name = name
		entry.Func = func(arguments ...any) (any, error) {
			result, err := run(arguments...)
			if err == nil {
				return result, nil
			}
			if !isHidden(name) {
				err = fmt.Errorf("%s: %w", name, err)
			}
			return nil, functionError{err}
		}
	}
	return table
}

func function[T any](arity int, run func([]any) (T, error)) *builtin.Function {
	parameters := slices.Repeat([]reflect.Type{reflect.TypeFor[any]()}, arity)
	return &builtin.Function{
		Types: []reflect.Type{reflect.FuncOf(parameters, []reflect.Type{reflect.TypeFor[T]()}, false)},
		Func:  func(arguments ...any) (any, error) { return run(arguments) },
	}
}

func unary[T any](run func(any) (T, error)) *builtin.Function {
	return function(1, func(arguments []any) (T, error) { return run(arguments[0]) })
}

func ofMoney[T any](write func(commerce.Money) T) *builtin.Function {
	return unary(func(v any) (T, error) {
		amount, err := value.Money(v)
		return write(amount), err
	})
}

// ofTexts makes a function of texts, which makes nothing of nothing: a phone
// that the buyer did not give is still left out after it is formatted.
func ofTexts(arity int, run func([]string) any) *builtin.Function {
	return function(arity, func(arguments []any) (_ any, err error) {
		if arguments[0] == nil {
			return nil, nil
		}
		texts := make([]string, arity)
		for i, argument := range arguments {
			if texts[i], err = value.Text(argument); err != nil {
				return nil, err
			}
		}
		return run(texts), nil
	})
}

func ofText[T any](run func(string) T) *builtin.Function {
	return ofTexts(1, func(texts []string) any { return run(texts[0]) })
}

var notDigits = regexp.MustCompile(`\D+`)

func digits(text string) string { return notDigits.ReplaceAllString(text, "") }

func split(texts []string) any {
	return value.ListOfTexts(strings.Split(texts[0], texts[1]))
}

// join skips what is missing, so that it can put an address together.
func join(arguments []any) (string, error) {
	list, err := value.List(arguments[0])
	if err != nil {
		return "", err
	}
	parts, err := value.Texts(list)
	if err != nil {
		return "", err
	}
	separator, err := value.Text(arguments[1])
	return strings.Join(parts, separator), err
}

func toJSON(v any) (string, error) {
	data, err := value.ToJSON(v)
	return string(data), err
}

func fromJSON(v any) (any, error) {
	text, err := value.Text(v)
	if err != nil || v == nil {
		return nil, err
	}
	return value.FromJSON([]byte(text))
}

func sum(v any) (total any, err error) {
	list, err := value.List(v)
	total = 0
	for i := 0; i < len(list) && err == nil; i++ {
		total, err = value.Calculate("+", total, list[i])
	}
	return total, err
}

func listOrFail(arguments []any) ([]any, error) {
	if lenient := arguments[1].(bool); lenient && arguments[0] == nil {
		return []any{}, nil
	}
	list, err := value.List(arguments[0])
	if len(list) > MaxEntries {
		return nil, fmt.Errorf("the list has more than %d entries", MaxEntries)
	}
	return list, err
}

func memberOrNothing(arguments []any) (any, error) {
	switch owner := arguments[0].(type) {
	case map[string]any:
		if name, ok := arguments[1].(string); ok {
			return owner[name], nil
		}
	case []any:
		if i, ok := arguments[1].(int); ok && -len(owner) <= i && i < len(owner) {
			return owner[(i+len(owner))%len(owner)], nil
		}
	}
	return nil, nil
}
