package rehearsal

import (
	"fmt"
	"strings"
	"unicode"
)

func (p *purchase) step(format string, args ...any) {
	p.steps++
	p.print("\n%d. %s", p.steps, printable(fmt.Sprintf(format, args...)))
}

func (p *purchase) say(format string, args ...any) { p.print("   "+format, args...) }

// print keeps a shop's text from steering the terminal.
func (p *purchase) print(format string, args ...any) {
	for i, arg := range args {
		if text, isText := arg.(string); isText {
			args[i] = printable(text)
		}
	}
	_, _ = fmt.Fprintf(p.out, format+"\n", args...)
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}
