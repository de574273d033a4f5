package caddymodule

import (
	"errors"
	"regexp"
	"strings"

	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"
	"github.com/caddyserver/caddy/v2/caddyconfig/httpcaddyfile"
)

var bareToken = regexp.MustCompile(`^([\w./:\[\]@-]+|\{env\.\w+\})$`)

// quoteToken writes text as one token of a Caddyfile. The lexer, the formatter and
// two kinds of placeholder each have rules of their own, so Caddy itself judges
// each spelling.
func quoteToken(text string) (string, error) {
	if bareToken.MatchString(text) {
		return text, nil
	}
	// {$NAME} is replaced even inside quotes, and has no escape. But a variable with
	// no name yields its default, here "{", and what it yields is not read again.
	inert := strings.ReplaceAll(text, "{$", "{$:{}$")
	for _, token := range []string{`"` + strings.ReplaceAll(inert, `"`, `\"`) + `"`, "`" + inert + "`"} {
		if readsBack(token, text) {
			return token, nil
		}
	}
	return "", errors.New("a Caddyfile cannot hold this text as it is: leave out any placeholder of Caddy's, such as {host}, and backslashes beside backticks")
}

func readsBack(token, text string) bool {
	sample := "site {\n\tname " + token + " last\n}\n"
	if string(caddyfile.Format([]byte(sample))) != sample {
		return false
	}
	blocks, err := caddyfile.Parse("Caddyfile", []byte(sample))
	if err != nil || len(blocks) != 1 || len(blocks[0].Segments) != 1 {
		return false
	}
	line := blocks[0].Segments[0]
	httpcaddyfile.NewShorthandReplacer().ApplyToSegment(&line)
	return len(line) == 3 && line[1].Text == text
}
