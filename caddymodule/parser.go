package caddymodule

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"
	"github.com/dustin/go-humanize"

	"github.com/caddybcp/caddy-bcp/config"
)

// parser reads Caddyfile blocks, and remembers where each setting stood so that
// an error found later can name the line.
type parser struct {
	*caddyfile.Dispenser
	// path is that of the setting being read: "limits.lines".
	path   string
	places map[string]string
}

// A reader reads the rest of a setting, whose name is the current token.
type (
	reader   func() error
	settings map[string]reader
)

// newParser starts at the token that opens the block.
func newParser(d *caddyfile.Dispenser) *parser {
	p := &parser{Dispenser: d, places: map[string]string{}}
	p.mark("")
	return p
}

func (p *parser) mark(path string) {
	p.places[path] = fmt.Sprintf("%s:%d", p.File(), p.Line())
}

// markEntry marks an entry of a list, whose setting may then come again, and
// returns its path.
func (p *parser) markEntry(list string, index int) string {
	delete(p.places, p.path)
	path := list + "." + strconv.Itoa(index)
	p.mark(path)
	return path
}

// locate adds to an error, which starts with a setting's path and a colon, the
// line of that setting or else of the nearest block around it.
func (p *parser) locate(err error) error {
	if err == nil {
		return nil
	}
	path, _, _ := strings.Cut(err.Error(), ":")
	for p.places[path] == "" {
		path = path[:max(strings.LastIndex(path, "."), 0)]
	}
	return fmt.Errorf("%w, at %s", err, p.places[path])
}

func (p *parser) block(known settings) reader {
	return func() error {
		outer := p.path
		if p.NextArg() {
			return p.Errf("unexpected %q: the settings go in a block, one to a line", withoutValue(p.Val()))
		}
		for nesting := p.Nesting(); p.NextBlock(nesting); {
			name := p.Val()
			read, ok := known[name]
			if !ok {
				return p.Errf("unknown setting %q; here you can set %s", withoutValue(name), strings.Join(slices.Sorted(maps.Keys(known)), ", "))
			}
			p.path = strings.TrimPrefix(outer+"."+name, ".")
			if earlier, twice := p.places[p.path]; twice {
				return p.Errf("%s is set twice, first at %s", p.path, earlier)
			}
			p.mark(p.path)
			if err := read(); err != nil {
				return err
			}
		}
		return nil
	}
}

// withoutValue keeps a secret out of the error about a slip such as client_secret=VALUE.
func withoutValue(word string) string {
	if i := strings.IndexAny(word, "=:"); i >= 0 && i < len(word)-1 {
		return word[:i+1] + "…"
	}
	return word
}

func (p *parser) text(into *string) reader {
	return func() error {
		if !p.AllArgs(into) {
			return p.Errf("%s takes one value; put quotes around one that has spaces", p.path)
		}
		return nil
	}
}

func (p *parser) flag(into *bool) reader {
	return func() error {
		if *into = true; p.NextArg() {
			return p.Errf("%s takes no value; leave it out to turn it off", p.path)
		}
		return nil
	}
}

// positive reads a quantity. Zero is refused because it would mean the default.
func positive[T ~int | ~int64](p *parser, into *T, example string, parse func(string) (T, error)) reader {
	return func() (err error) {
		var text string
		if err := p.text(&text)(); err != nil {
			return err
		}
		if *into, err = parse(text); err != nil || *into <= 0 {
			return p.Errf("%s: %q is not %s", p.path, text, example)
		}
		return nil
	}
}

func (p *parser) count(into *int) reader {
	return positive(p, into, "a whole number above zero", strconv.Atoi)
}

func (p *parser) size(into *int) reader {
	return positive(p, into, "a size such as 512KiB or 1MiB", func(text string) (int, error) {
		bytes, err := humanize.ParseBytes(text)
		return int(min(bytes, math.MaxInt32)), err
	})
}

func (p *parser) duration(into *config.Duration) reader {
	return positive(p, into, "a duration such as 30s, 15m or 6h", func(text string) (config.Duration, error) {
		parsed, err := caddy.ParseDuration(text)
		return config.Duration(parsed), err
	})
}

// list reads values, and may come on several lines.
func list[T ~string](p *parser, into *[]T) reader {
	return func() error {
		values := p.RemainingArgs()
		if len(values) == 0 {
			return p.Errf("%s takes at least one value", p.path)
		}
		for _, value := range values {
			p.markEntry(p.path, len(*into))
			*into = append(*into, T(value))
		}
		return nil
	}
}

// pair reads a name and a value, and may come once for each name.
func (p *parser) pair(into *map[string]string) reader {
	return func() error {
		var name, value string
		if !p.AllArgs(&name, &value) {
			return p.Errf("%s takes a name and a value", p.path)
		}
		p.markEntry(p.path, len(*into))
		if err := putOnce(into, name, value); err != nil {
			return p.WrapErr(err)
		}
		return nil
	}
}

func putOnce(into *map[string]string, name, value string) error {
	if _, twice := (*into)[name]; twice {
		return fmt.Errorf("%s is set twice", name)
	}
	if *into == nil {
		*into = map[string]string{}
	}
	(*into)[name] = value
	return nil
}
