package message

import (
	"strings"
)

// Indent puts the prefix before every line, and ends the last one.
func Indent(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+prefix) + "\n"
}
