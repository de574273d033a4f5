package manual

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/testenv"
)

// CheckGo finds, without compiling anything, the packages, flags, tests and symbols that
// follow the word go. It is for tests, from whose own flags it knows those of go test.
func CheckGo(words []string) error {
	if len(words) == 0 {
		return errors.New("go lacks its command")
	}
	switch verb, rest := words[0], words[1:]; verb {
	case "test":
		return checkGoTest(rest)
	case "run":
		return checkGoRun(rest)
	case "build", "vet":
		_, err := sourcesOf(isCode, slices.DeleteFunc(slices.Clone(rest), func(word string) bool { return !isPackage(word) })...)
		return err
	case "doc":
		return checkGoDoc(rest)
	case "version", "env", "mod":
		return nil // they name nothing of the project's
	default:
		return fmt.Errorf("there is no check for go %s", verb)
	}
}

func isPackage(word string) bool { return strings.HasPrefix(word, "./") }
func isTest(file string) bool    { return strings.HasSuffix(file, "_test.go") }
func isCode(file string) bool    { return strings.HasSuffix(file, ".go") && !isTest(file) }

// sourcesOf joins the chosen files of packages such as ./e2e and ./....
func sourcesOf(chosen func(string) bool, packages ...string) (string, error) {
	var all strings.Builder
	for _, pattern := range packages {
		folder, below := strings.CutSuffix(pattern, "/...")
		top, before := filepath.Join(testenv.Root(), folder), all.Len()
		err := filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && file != top && (!below || strings.ContainsAny(entry.Name()[:1], "._")):
				return fs.SkipDir
			case !chosen(file):
				return nil
			}
			content, err := os.ReadFile(file)
			all.Write(content)
			return err
		})
		if err != nil || all.Len() == before {
			return "", errors.Join(fmt.Errorf("%s has no such Go files", pattern), err)
		}
	}
	return all.String(), nil
}

var flagDeclaration = regexp.MustCompile(`\bflag\.(\w+)\((?:&[\w.]+, )?"([\w-]+)"`)

// flagsOf takes the flags that some source declares.
func flagsOf(source string) *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, match := range flagDeclaration.FindAllStringSubmatch(source, -1) {
		declare(flags, match[2], strings.HasPrefix(match[1], "Bool"))
	}
	return flags
}

func declare(flags *flag.FlagSet, name string, isSwitch bool) {
	switch {
	case flags.Lookup(name) != nil:
	case isSwitch:
		flags.Bool(name, false, "")
	default:
		flags.String(name, "", "")
	}
}

func checkGoRun(words []string) error {
	if len(words) == 0 || !isPackage(words[0]) {
		return errors.New("go run names no package of the project")
	}
	source, err := sourcesOf(isCode, words[0])
	if err != nil {
		return err
	}
	if !strings.Contains(source, "\nfunc main() {") {
		return fmt.Errorf("%s is not a program", words[0])
	}
	return flagsOf(source).Parse(words[1:])
}

var testDeclaration = regexp.MustCompile(`(?m)^func ((?:Test|Fuzz|Benchmark)\w+)\(`)

func checkGoTest(words []string) error {
	var packages, rest []string
	for _, word := range words {
		if isPackage(word) {
			packages = append(packages, word)
		} else {
			rest = append(rest, word)
		}
	}
	source, err := sourcesOf(isTest, packages...)
	if err != nil {
		return err
	}
	flags := flagsOf(source)
	declare(flags, "race", true)
	flag.VisitAll(func(f *flag.Flag) {
		if name, ofGoTest := strings.CutPrefix(f.Name, "test."); ofGoTest {
			value, has := f.Value.(interface{ IsBoolFlag() bool })
			declare(flags, name, has && value.IsBoolFlag())
		}
	})
	if err := flags.Parse(rest); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("%s is neither a package nor a flag", flags.Arg(0))
	}
	declared := testDeclaration.FindAllStringSubmatch(source, -1)
	for _, chooser := range []string{"run", "fuzz", "bench"} {
		top, _, _ := strings.Cut(flags.Lookup(chooser).Value.String(), "/")
		if top == "" || top == "^$" {
			continue
		}
		// Each alternative has to find something, or one that is stale would hide behind the others.
		alternatives := []string{top}
		if !strings.Contains(top, "(") {
			alternatives = strings.Split(top, "|")
		}
		for _, alternative := range alternatives {
			pattern, err := regexp.Compile(alternative)
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(declared, func(match []string) bool { return pattern.MatchString(match[1]) }) {
				return fmt.Errorf("-%s %s finds nothing in %s", chooser, alternative, strings.Join(packages, " "))
			}
		}
	}
	return nil
}

func checkGoDoc(words []string) error {
	i := slices.IndexFunc(words, isPackage)
	if i < 0 {
		return errors.New("go doc names no package of the project")
	}
	source, err := sourcesOf(isCode, words[i])
	for _, symbol := range words[i+1:] {
		if err == nil && !regexp.MustCompile(`(?m)^(type|func) `+regexp.QuoteMeta(symbol)+`\b`).MatchString(source) {
			err = fmt.Errorf("%s has no %s", words[i], symbol)
		}
	}
	return err
}
