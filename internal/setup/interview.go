package setup

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/caddybcp/caddy-bcp/commerce/br"
)

type interview struct {
	lines *bufio.Scanner
	out   io.Writer
}

type question struct {
	// flag is how the answer is given beforehand, and given is that answer.
	flag, given string
	// text is asked, below the menu if there is one.
	menu, text string
	// fallback stands for an empty answer.
	fallback string
	// accept keeps an answer, or says what is wrong with it.
	accept func(string) error
}

func (i interview) ask(q question) error {
	if q.given != "" {
		if err := q.try(q.given); err != nil {
			return fmt.Errorf("%s: %w", q.flag, err)
		}
		return nil
	}
	prompt := q.text
	if q.fallback != "" {
		prompt += " [" + q.fallback + "]"
	}
	i.print("\n" + q.menu)
	var mistake error
	for i.print(prompt + ": "); i.lines.Scan(); i.print(fmt.Sprintf("  Not accepted: %v\n%s: ", mistake, prompt)) {
		if mistake = q.try(i.lines.Text()); mistake == nil {
			return nil
		}
	}
	i.print("\n")
	switch {
	case i.lines.Err() != nil:
		return fmt.Errorf("reading the answers: %w", i.lines.Err())
	case mistake != nil:
		return fmt.Errorf("the input ended with no good answer for %s: %w", q.flag, mistake)
	case q.try("") != nil:
		return fmt.Errorf("the input ended before an answer; give it with %s", q.flag)
	}
	return nil
}

func (i interview) print(text string) { _, _ = io.WriteString(i.out, text) }

func (q question) try(answer string) error {
	answer = cmp.Or(strings.TrimFunc(answer, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }), q.fallback)
	switch {
	case answer == "":
		return errors.New("an answer is required")
	case !utf8.ValidString(answer):
		return errors.New("the text is not in UTF-8")
	}
	return q.accept(answer)
}

// choice is one entry of a menu.
type choice struct{ name, title string }

func menuOf(choices []choice) string {
	var menu strings.Builder
	for i, c := range choices {
		fmt.Fprintf(&menu, "  %2d  %-12s %s\n", i+1, c.name, c.title)
	}
	return menu.String()
}

func namesOf(choices []choice) (names []string) {
	for _, c := range choices {
		names = append(names, c.name)
	}
	return names
}

// choose finds an entry by its number, name or title, however it is spaced,
// accented or capitalised.
func choose(choices []choice, answer string) (int, error) {
	if number, err := strconv.Atoi(answer); err == nil && number >= 1 && number <= len(choices) {
		return number - 1, nil
	}
	word := plain(answer)
	if i := slices.IndexFunc(choices, func(c choice) bool { return word == plain(c.name) || word == plain(c.title) }); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("%q is none of %s", answer, strings.Join(namesOf(choices), ", "))
}

func plain(text string) string { return strings.Join(br.SearchWords(text), "") }

func parseYes(answer string) (bool, error) {
	switch plain(answer) {
	case "y", "yes", "s", "sim", "true":
		return true, nil
	case "n", "no", "nao", "false":
		return false, nil
	}
	return false, errors.New("answer yes or no")
}
