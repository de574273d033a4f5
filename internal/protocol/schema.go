package protocol

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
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

// Validate checks a decoded document. Its error names the first few faults,
// each with its JSONPath.
func Validate(schema *jsonschema.Schema, document any) error {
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
		return append(faults, fmt.Sprintf("%.200s: %.200s", jsonPath(err.InstanceLocation), err.ErrorKind.LocalizedString(printer)))
	}
	for _, cause := range err.Causes {
		faults = appendFaults(faults, cause, printer)
	}
	return faults
}

func jsonPath(location []string) string {
	path := "$"
	for _, step := range location {
		if _, err := strconv.Atoi(step); err == nil {
			path += "[" + step + "]"
		} else if strings.Contains(step, ".") {
			path += "['" + step + "']"
		} else {
			path += "." + step
		}
	}
	return path
}
