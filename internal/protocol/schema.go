package protocol

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Schemas compiles the named $defs of a JSON Schema that is part of the
// program, and so panics if it is wrong.
func Schemas(source []byte, names ...string) map[string]*jsonschema.Schema {
	const location = "urn:caddy-bcp:schema"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	compiler := jsonschema.NewCompiler()
	if err = errors.Join(err, compiler.AddResource(location, document)); err != nil {
		panic(err)
	}
	schemas := make(map[string]*jsonschema.Schema, len(names))
	for _, name := range names {
		schemas[name] = compiler.MustCompile(location + "#/$defs/" + name)
	}
	return schemas
}

// A Validator bounds the memory of faults: the library keeps every one, at hundreds of bytes
// each, and more validations at once than there are processors would end no sooner.
type Validator chan struct{}

// NewValidator is for schemas that are not ours. One that takes for ever must hold up no other shop.
func NewValidator() Validator { return make(Validator, max(runtime.GOMAXPROCS(0), 4)) }

// Validate is for our own schemas.
var Validate = NewValidator().Validate

// Validate checks a decoded document. Its error names the first few faults,
// each with its JSONPath.
func (turns Validator) Validate(schema *jsonschema.Schema, document any) error {
	turns <- struct{}{}
	defer func() { <-turns }()
	err := schema.Validate(document)
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	const mostFaults = 5
	faults := appendFaults(nil, invalid, message.NewPrinter(language.English))
	slices.Sort(faults)
	return errors.New(strings.Join(faults[:min(len(faults), mostFaults)], "; "))
}

func appendFaults(faults []string, err *jsonschema.ValidationError, printer *message.Printer) []string {
	if len(err.Causes) == 0 {
		return append(faults, fmt.Sprintf("%.200s: %.200s", jsonPath(err.InstanceLocation), describe(err.ErrorKind, printer)))
	}
	for _, cause := range err.Causes {
		faults = appendFaults(faults, cause, printer)
	}
	return faults
}

// describe words bounds itself, since the library prints a million as 1×10⁰⁶.
func describe(fault jsonschema.ErrorKind, printer *message.Printer) string {
	switch fault := fault.(type) {
	case *kind.Minimum:
		return "must be at least " + fault.Want.RatString()
	case *kind.Maximum:
		return "must be at most " + fault.Want.RatString()
	}
	return fault.LocalizedString(printer)
}

var (
	arrayIndex = regexp.MustCompile(`^(0|[1-9][0-9]*)$`)
	plainName  = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	quoteName  = strings.NewReplacer(`\`, `\\`, `'`, `\'`)
)

func jsonPath(location []string) string {
	path := "$"
	for _, step := range location {
		switch {
		case arrayIndex.MatchString(step):
			path += "[" + step + "]"
		case plainName.MatchString(step):
			path += "." + step
		default:
			path += "['" + quoteName.Replace(step) + "']"
		}
	}
	return path
}
