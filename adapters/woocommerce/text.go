package woocommerce

import (
	"regexp"

	"github.com/caddybcp/caddy-bcp/internal/inert"
)

// line reads a name, and prose a description. The shop writes both as HTML.
var line, prose = inert.Words, inert.Prose

// run matches a word or a number.
var run = regexp.MustCompile(`\pL+|\p{Nd}+`)
