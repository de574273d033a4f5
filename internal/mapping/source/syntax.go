package source

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// QuotingHint is the cure for an expression that YAML has cut short.
const QuotingHint = `put the value in quotes if it holds ": " or " #", or, between { } or [ ], any of , ? [ ] { }`

var lineEnd = regexp.MustCompile(`\r\n?`)

// plainText lets this package count lines as the YAML library does, which reads
// UTF-16 and every kind of line end.
func plainText(content []byte) ([]byte, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return lineEnd.ReplaceAll(content, []byte("\n")), err
}

// layoutSpace matches a no-break space in the indentation or before a value.
var layoutSpace = regexp.MustCompile(`^[ -]*([\w-]+: *)?\x{a0}`)

// checkPasted finds what copying from a web page brings along. YAML would take
// it for text, and fail lines later or not at all.
func checkPasted(name string, content []byte) error {
	at := Position{File: name}
	for line := range bytes.Lines(content) {
		switch at.Line++; {
		case bytes.HasPrefix(line, []byte("```")):
			return at.Errorf("``` is a code fence of Markdown, not YAML; delete the line")
		case layoutSpace.Match(line):
			return at.Errorf("the line has a no-break space, where YAML wants plain spaces")
		}
	}
	return nil
}

var yamlErrorPrefix = regexp.MustCompile(`^(yaml: )?(line \d+: )?`)

// syntaxError blames the line with which the error first appears. The library
// often names the start of the enclosing block, or no line at all.
func syntaxError(name string, content []byte, err error) error {
	cause := yamlErrorPrefix.ReplaceAllString(err.Error(), "")
	if strings.Contains(cause, "UTF-8") {
		cause += "; save the file as UTF-8"
	}
	number, end := 0, 0
	for line := range bytes.Lines(content) {
		number, end = number+1, end+len(line)
		if _, early := decode(content[:end]); early != nil && early.Error() == err.Error() {
			cause += likelyCure(string(line))
			break
		}
	}
	return Position{name, number}.Errorf("this is not valid YAML: %s", cause)
}

func likelyCure(line string) string {
	switch {
	case strings.ContainsAny(line, "\t\u00a0"):
		return "; the line has a tab or a no-break space, where YAML wants plain spaces"
	case strings.Contains(line, "$("):
		return "; " + QuotingHint
	}
	return ""
}
