package manual

import (
	"io"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Session divides a block into what is typed and what is shown to be printed. Only in
// the language console is it both, with "$ " before each command.
func (b Block) Session() (script, shown string) {
	if b.Language != "console" {
		return b.Text, ""
	}
	for line := range strings.Lines(b.Text) {
		if command, typed := strings.CutPrefix(line, "$ "); typed {
			script += command
		} else {
			shown += line
		}
	}
	return script, shown
}

// Commands lists the words of each command in a script, at any depth. What a variable or
// another command would put into a word is left out of it.
func Commands(script string) (commands [][]string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	silent := &expand.Config{CmdSubst: func(io.Writer, *syntax.CmdSubst) error { return nil }}
	for node := range syntax.Preorder(file) {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall || len(call.Args) == 0 {
			continue
		}
		words := make([]string, len(call.Args))
		for i, word := range call.Args {
			if words[i], err = expand.Literal(silent, word); err != nil {
				return nil, err
			}
		}
		commands = append(commands, words)
	}
	return commands, nil
}

// A word with a digit, a slash or an example's host differs from run to run.
var varying = regexp.MustCompile(`[\d/]|\.example`)

// Unprinted lists the lines of some shown output that no printed line has the wording of.
// Numbers, ids, paths and addresses may differ, and … stands for anything.
func Unprinted(shown, printed string) (missing []string) {
	for line := range strings.Lines(shown) {
		words := strings.Fields(line)
		for i, word := range words {
			switch {
			case word == "…":
				words[i] = `.*`
			case varying.MatchString(word):
				words[i] = `\S+`
			default:
				words[i] = regexp.QuoteMeta(word)
			}
		}
		if !regexp.MustCompile(strings.Join(words, ` +`)).MatchString(printed) {
			missing = append(missing, strings.TrimSpace(line))
		}
	}
	return missing
}
