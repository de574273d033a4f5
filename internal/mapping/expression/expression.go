package expression

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/checker/nature"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// expression is what stands between $( and ). Shops share it, so it never changes.
type expression struct {
	code    string
	program *vm.Program
	result  nature.Nature
	// names holds the variables and functions that it mentions.
	names map[string]bool
	// sources holds only the variables.
	sources    []string
	usesSecret bool
}

// compile runs expr's stages one by one. expr.Compile would check the tree
// twice, and the second pass overlooks mistakes in the arguments of calls.
func (s Scope) compile(code string) (*expression, error) {
	s.conventions.paths = map[string]*value.Path{}
	config := conf.New(s.variables)
	config.Functions = s.functions()
	config.Disabled["$env"] = true
	for name := range config.Builtins {
		if !slices.Contains(builtins, name) {
			config.Disabled[name] = true
			delete(config.Builtins, name)
		}
	}
	tree, err := parser.ParseWithConfig(code, config)
	if err != nil {
		return nil, errors.New(message(err))
	}
	compiled := &expression{code: code, names: map[string]bool{}}
	if err := s.inspect(tree.Node, config.Functions, compiled); err != nil {
		return nil, err
	}
	walk(&tree.Node, makeExact)
	if _, err := checker.Check(tree, config); err != nil {
		return nil, s.explain(tree.Node, err)
	}
	compiled.result = *tree.Node.Nature()
	walk(&tree.Node, s.guardShapes)
	compiled.program, err = compiler.Compile(tree, config)
	return compiled, err
}

// inspect notes what an expression uses, and refuses what it may not.
func (s Scope) inspect(root ast.Node, callable conf.FunctionsTable, into *expression) (err error) {
	unnamedSettings := 0
	walk(&root, func(node *ast.Node) {
		switch node := (*node).(type) {
		case *ast.IdentifierNode:
			into.names[node.Value] = true
			if _, isVariable := s.variables[node.Value]; isVariable {
				into.sources = append(into.sources, node.Value)
			}
			if used := s.watched[node.Value]; used != nil {
				*used = true
			}
			into.usesSecret = into.usesSecret || s.secretVariables[node.Value]
			if node.Value == "settings" {
				unnamedSettings++
			}
		case *ast.BuiltinNode:
			into.names[node.Name] = true
		case *ast.MemberNode:
			if name, ok := node.Property.(*ast.StringNode); ok && node.Node.String() == "settings" {
				unnamedSettings--
				into.usesSecret = into.usesSecret || s.secrets[name.Value]
			}
		case *ast.CallNode:
			if name := node.Callee.String(); callable[name] == nil || isHidden(name) {
				err = fmt.Errorf("unknown function %s; the functions are: %s", name, strings.Join(FunctionNames(), ", "))
			} else if err == nil {
				err = s.conventions.prepare(name, node.Arguments)
			}
		case *ast.BinaryNode:
			if slices.Contains([]string{"**", "^", ".."}, node.Operator) {
				err = fmt.Errorf("the operator %s is not supported", node.Operator)
			}
		}
	})
	switch {
	case err != nil:
		return err
	case unnamedSettings > 0:
		return errors.New("a setting is read by its name: settings.NAME")
	case into.usesSecret && !s.secretsAllowed:
		return errors.New("a secret can be used only in requests, in auth and as the webhook's secret")
	}
	return nil
}

// explain adds the valid names to the checker's complaint about a wrong one.
func (s Scope) explain(root ast.Node, err error) error {
	cause := message(err)
	if name, ok := strings.CutPrefix(cause, "unknown name "); ok {
		return fmt.Errorf("unknown name %s; here there are: %s", name, listOf(s.variables))
	}
	name, ok := strings.CutPrefix(cause, "unknown field ")
	if !ok {
		return errors.New(strings.ReplaceAll(cause, "[]interface {}", "list"))
	}
	walk(&root, func(node *ast.Node) {
		member, ok := (*node).(*ast.MemberNode)
		if !ok || member.Property.Location() != location(err) || member.Node.Nature().TypeData == nil {
			return
		}
		known := listOf(member.Node.Nature().Fields)
		switch owner := member.Node.String(); owner {
		case "steps":
			cause = fmt.Sprintf("no step %s has run by this point; those that have: %s", name, known)
		case "settings":
			cause = fmt.Sprintf("the setting %s is not declared; the settings are: %s", name, known)
		case "kept":
			cause = fmt.Sprintf("no step keeps %s; the kept values are: %s", name, known)
		default:
			cause = fmt.Sprintf("%s has no member %s; it has: %s", owner, name, known)
		}
	})
	return errors.New(cause)
}

// machines are used again, since making one costs more than most expressions do.
var machines = sync.Pool{New: func() any { return new(vm.VM) }}

func (e *expression) run(variables Variables) (any, error) {
	machine := machines.Get().(*vm.VM)
	defer machines.Put(machine)
	result, err := machine.Run(e.program, map[string]any(variables))
	if err == nil {
		return result, nil
	}
	if ours, ok := errors.AsType[functionError](err); ok {
		return nil, ours
	}
	// expr's own messages may quote values, so only their place is passed on.
	code, at := []rune(e.code), location(err)
	place := string(code[min(at.From, len(code)):min(max(at.From, at.To), len(code))])
	switch cause := message(err); {
	case strings.HasPrefix(cause, "cannot fetch"):
		return nil, fmt.Errorf("cannot read %q: what comes before it is missing or has no members", place)
	case strings.HasPrefix(cause, "memory budget"):
		return nil, fmt.Errorf("it makes more than %d values", conf.DefaultMemoryBudget)
	case strings.HasPrefix(cause, "index out of range"):
		return nil, errors.New("the list has no such entry")
	}
	return nil, fmt.Errorf("%q met a value that is missing or of the wrong kind", place)
}

func (e *expression) String() string {
	return "$(" + strings.Join(strings.Fields(e.code), " ") + ")"
}

func message(err error) string {
	if located, ok := errors.AsType[*file.Error](err); ok {
		return located.Message
	}
	return err.Error()
}

func location(err error) file.Location {
	if located, ok := errors.AsType[*file.Error](err); ok {
		return located.Location
	}
	return file.Location{}
}

func listOf[V any](named map[string]V) string {
	if len(named) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(maps.Keys(named)), ", ")
}
