package expression

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker/nature"

	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

type visitor func(*ast.Node)

func (visit visitor) Visit(node *ast.Node) { visit(node) }

// walk visits children before their parent.
func walk(root *ast.Node, visit visitor) { ast.Walk(root, visit) }

func call(function string, arguments ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: function}, Arguments: arguments}
}

// makeExact replaces expr's arithmetic, which knows no money and falls back on
// floats. Overloading would not do: a reply's types are known only at run time.
func makeExact(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.FloatNode:
		ast.Patch(node, &ast.ConstantNode{Value: value.NewNumber(strconv.FormatFloat(n.Value, 'f', -1, 64))})
	case *ast.UnaryNode:
		if n.Operator == "-" || n.Operator == "+" {
			ast.Patch(node, call("$calculate", &ast.StringNode{Value: n.Operator}, &ast.IntegerNode{}, n.Node))
		}
	case *ast.BinaryNode:
		switch operator := (&ast.StringNode{Value: n.Operator}); n.Operator {
		case "+", "-", "*", "/":
			ast.Patch(node, call("$calculate", operator, n.Left, n.Right))
		case "==", "!=", "<", "<=", ">", ">=":
			ast.Patch(node, call("$compare", operator, n.Left, n.Right))
		}
	case *ast.BuiltinNode:
		if n.Name == "sum" && len(n.Arguments) == 2 {
			n.Name = "map"
			ast.Patch(node, call("$sum", n))
		} else if n.Name == "sum" {
			ast.Patch(node, call("$sum", n.Arguments...))
		}
	}
}

var headersOfReply = regexp.MustCompile(`^(steps\??\.\w+(\[.*\])?\??\.)?headers$`)

// guardShapes runs after the checker, so that it hides no type from it.
func (s Scope) guardShapes(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.BuiltinNode:
		// To expr, {} and "" are empty lists: a reply of the wrong shape would
		// pass for one that has no orders.
		if slices.Contains(listBuiltins, n.Name) && n.Arguments[0].Nature().IsUnknown(new(nature.Cache)) {
			n.Arguments[0] = call("$list", n.Arguments[0], &ast.BoolNode{Value: s.lenient})
		}
	case *ast.MemberNode:
		if name, ok := n.Property.(*ast.StringNode); ok && headersOfReply.MatchString(n.Node.String()) {
			name.Value = strings.ToLower(name.Value)
		}
		if s.lenient {
			ast.Patch(node, call("$member", n.Node, n.Property))
		}
	}
}
