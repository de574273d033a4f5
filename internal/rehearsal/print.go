package rehearsal

import (
	"fmt"

	"github.com/caddybcp/caddy-bcp/internal/inert"
)

func (p *purchase) step(format string, args ...any) {
	p.steps++
	p.print("\n%d. %s", p.steps, inert.Line(fmt.Sprintf(format, args...)))
}

func (p *purchase) say(format string, args ...any) { p.print("   "+format, args...) }

// print keeps a shop's text from steering the terminal.
func (p *purchase) print(format string, args ...any) {
	for i, arg := range args {
		if text, isText := arg.(string); isText {
			args[i] = inert.Line(text)
		}
	}
	_, _ = fmt.Fprintf(p.out, format+"\n", args...)
}
