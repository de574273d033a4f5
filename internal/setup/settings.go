package setup

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// setting is one line of a shop's or a provider's block.
type setting struct {
	// name may be two words, as in `query gw-dev-app-key`.
	name, meaning string
	// variable makes it a secret, to be read from the environment.
	variable string
	// isFile makes it a path. A fallback is then beside the Caddyfile.
	isFile bool
	// A required setting with no fallback is asked for. An optional one is written
	// only if it is given.
	fallback string
	optional bool
	// parse checks a value, and returns it as it is to be written. It may be nil.
	parse func(string) (string, error)
}

// block is a directive: its own words, and those of each line inside it.
type block struct {
	words []string
	lines [][]string
}

func (b block) value(name string) string {
	for _, line := range b.lines {
		if line[0] == name {
			return line[1]
		}
	}
	return ""
}

// askSettings fills a block. given has the flag's NAME=VALUE pairs.
func (s *site) askSettings(b *block, settings []setting, flag string, given []string) error {
	values, err := givenSettings(settings, given)
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	for _, one := range settings {
		value := values[one.name]
		switch {
		case one.optional && value == "":
			continue
		case one.variable != "":
			value = "{env." + one.variable + "}"
			s.plan.Variables = append(s.plan.Variables, Need{one.variable, one.meaning})
		default:
			if value, err = s.askSetting(one, flag, value); err != nil {
				return err
			}
		}
		b.lines = append(b.lines, append(strings.Fields(one.name), value))
	}
	return nil
}

func (s *site) askSetting(one setting, flag, given string) (value string, err error) {
	if one.isFile && one.fallback != "" {
		one.fallback = filepath.Join(filepath.Dir(s.plan.Path), one.fallback)
	}
	err = s.ask(question{
		flag: flag + " " + one.name + "=…", given: cmp.Or(given, one.fallback), text: "For " + one.name + ", " + one.meaning,
		accept: func(answer string) (err error) {
			switch value = answer; {
			case one.isFile:
				// Caddy would look for a relative one in whatever folder it is started from.
				value, err = filepath.Abs(answer)
			case one.parse != nil:
				value, err = one.parse(answer)
			}
			return cmp.Or(err, s.checkValue(value))
		},
	})
	if one.isFile {
		s.plan.Files = append(s.plan.Files, Need{value, one.meaning})
	}
	return value, err
}

// checkValue is checkText for the blocks in which the gateway resolves references.
func (s *site) checkValue(value string) error {
	if strings.Contains(value, "{env.") || strings.Contains(value, "{file.") {
		return errors.New("the gateway would replace {env.…} or {file.…} here: give the value itself")
	}
	return s.checkText(value)
}

// givenSettings never quotes a value, which may be a secret given by mistake.
func givenSettings(settings []setting, pairs []string) (map[string]string, error) {
	open, secrets := map[string]bool{}, map[string]string{}
	for _, one := range settings {
		if one.variable == "" {
			open[one.name] = true
		} else {
			secrets[one.name] = one.variable
		}
	}
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, isPair := strings.Cut(pair, "=")
		switch name = strings.TrimSpace(name); {
		case !isPair || value == "":
			return nil, errors.New("write it as NAME=VALUE")
		case secrets[name] != "":
			return nil, fmt.Errorf("%s is a secret, and is not taken here: the Caddyfile reads it from the environment", name)
		case !open[name]:
			return nil, fmt.Errorf("%q cannot be set here; what can: %s", name, cmp.Or(strings.Join(slices.Sorted(maps.Keys(open)), ", "), "nothing"))
		case values[name] != "":
			return nil, fmt.Errorf("%s is given twice", name)
		}
		values[name] = value
	}
	return values, nil
}
