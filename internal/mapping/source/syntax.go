package source

import (
	"bytes"
	"regexp"
	"sort"
	"strings"
)

// QuotingHint is the cure for an expression that YAML has cut short.
const QuotingHint = `put the value in quotes if it holds ": " or " #", or, between { } or [ ], any of , ? [ ] { }`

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
	ends := []int{0}
	for line := range bytes.Lines(content) {
		ends = append(ends, ends[len(ends)-1]+len(line))
	}
	// Trying each line in turn would take the square of the file's length.
	number := 1 + sort.Search(len(ends)-2, func(i int) bool {
		_, early := decode(content[:ends[i+1]])
		return early != nil && early.Error() == err.Error()
	})
	cause += likelyCure(string(content[ends[number-1]:ends[number]]))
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
