package caddymodule

import (
	"strings"

	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"

	"github.com/caddybcp/caddy-bcp/internal/textfile"
)

// plainTokens returns a block as it would be from a file in UTF-8 with Unix line ends. Caddy
// keeps carriage returns inside quotes, and turns each byte that is not UTF-8 into U+FFFD
// without a word, which would spoil a seller's name or a password.
func plainTokens(d *caddyfile.Dispenser) (*caddyfile.Dispenser, error) {
	var tokens []caddyfile.Token
	for d.Next() {
		token := d.Token()
		if strings.ContainsAny(token.Text, "\uFFFD\x00") {
			return nil, d.Err(textfile.Advice)
		}
		token.Text = strings.ReplaceAll(token.Text, "\r\n", "\n")
		tokens = append(tokens, token)
	}
	return caddyfile.NewDispenser(tokens), nil
}
