package expression

import (
	"errors"
	"maps"
	"slices"

	"github.com/expr-lang/expr/builtin"

	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// yieldingFunctions give way to an author's variable of the same name, so that
// adding one breaks no mapping. Every new function belongs here.
func (s Scope) yieldingFunctions() map[string]*builtin.Function {
	return named(map[string]*builtin.Function{
		"reverse": unary(reverse),
		"chunks":  function(2, chunks),

		"xpath":       function(2, s.conventions.xpath),
		"xpath_all":   function(2, s.conventions.xpathAll),
		"from_xml":    unary(fromXML),
		"format_time": function(2, s.conventions.formatTime),
		"parse_time":  function(2, s.conventions.parseTime),
	})
}

// functions are those that an expression in the scope can call.
func (s Scope) functions() map[string]*builtin.Function {
	callable := s.yieldingFunctions()
	maps.DeleteFunc(callable, func(name string, _ *builtin.Function) bool { return s.variables[name] != nil })
	maps.Copy(callable, functions)
	return callable
}

func reverse(v any) (any, error) {
	list, err := value.List(v)
	list = slices.Clone(list)
	slices.Reverse(list)
	return list, err
}

func chunks(arguments []any) ([]any, error) {
	list, err := value.List(arguments[0])
	size, ok := arguments[1].(int)
	if !ok || size < 1 {
		return nil, errors.New("the size is a whole number above zero")
	}
	return value.ListOf(slices.Collect(slices.Chunk(list, size)), func(chunk []any) any { return chunk }), err
}
