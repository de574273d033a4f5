package expression

import (
	"errors"
	"fmt"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/ncruces/go-strftime"

	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// conventions are what a file declares for its functions.
type conventions struct {
	namespaces map[string]string
	// zone is nil if the file names none.
	zone *time.Location
	// paths has the XPaths of one expression. It is only read once that is compiled.
	paths map[string]*value.Path
}

// WithConventions returns a scope whose XPaths know the namespaces by their
// prefixes, and whose dates are in the zone, if there is one.
func (s Scope) WithConventions(namespaces map[string]string, zone *time.Location) Scope {
	s.conventions = conventions{namespaces: namespaces, zone: zone}
	return s
}

// prepare checks at load the second argument of the functions that take a pattern.
// It must stand in the file, so that no text from outside becomes one.
func (c conventions) prepare(function string, arguments []ast.Node) (err error) {
	isPath := function == "xpath" || function == "xpath_all"
	if len(arguments) != 2 || (!isPath && function != "format_time" && function != "parse_time") {
		return nil
	}
	pattern, written := arguments[1].(*ast.StringNode)
	switch {
	case !written:
		return fmt.Errorf("the second argument of %s is text in quotes, and cannot be computed", function)
	case isPath:
		c.paths[pattern.Value], err = value.NewPath(pattern.Value, c.namespaces)
	case c.zone == nil:
		err = errors.New("the file must name its time_zone, such as America/Sao_Paulo")
	case strftime.Format(pattern.Value, time.Time{}) == pattern.Value:
		err = errors.New("a format is written like %d/%m/%Y %H:%M:%S")
	case function == "parse_time":
		_, err = strftime.Layout(pattern.Value)
	}
	if err != nil {
		return fmt.Errorf("%s %q: %w", function, pattern.Value, err)
	}
	return nil
}

func (c conventions) xpath(a []any) (any, error)    { return c.paths[a[1].(string)].Text(a[0]) }
func (c conventions) xpathAll(a []any) (any, error) { return c.paths[a[1].(string)].All(a[0]) }

// readTime is zero for nothing.
func readTime(v any) (moment time.Time, err error) {
	text, err := value.Text(v)
	if text == "" {
		return moment, err
	}
	if moment, err = time.Parse(time.RFC3339, text); err != nil {
		return moment, errors.New("expected a time in RFC 3339; read any other with parse_time")
	}
	return moment, nil
}

func (c conventions) formatTime(arguments []any) (any, error) {
	moment, err := readTime(arguments[0])
	if moment.IsZero() {
		return nil, err
	}
	return strftime.Format(arguments[1].(string), moment.In(c.zone)), nil
}

// parseTime gives UTC, as the gateway's own times are, so that they compare as text.
func (c conventions) parseTime(arguments []any) (any, error) {
	text, err := value.Text(arguments[0])
	if text == "" {
		return nil, err
	}
	layout, _ := strftime.Layout(arguments[1].(string)) // It was checked at load.
	moment, err := time.ParseInLocation(layout, text, c.zone)
	if err != nil {
		return nil, errors.New("the text is not a time in that format")
	}
	return moment.UTC().Format(time.RFC3339), nil
}

func fromXML(v any) (any, error) {
	text, err := value.Text(v)
	if text == "" {
		return nil, err
	}
	return value.FromXML([]byte(text))
}
