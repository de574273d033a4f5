// Package extension reads the JSON Schema of a vendor's extension.
package extension

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/textfile"
	"github.com/caddybcp/caddy-bcp/negotiation"
)

const longestNumber = 100

type header struct {
	ID       string `json:"$id"`
	Name     string `json:"name"`
	Version  string `json:"version"`
	Requires struct {
		Protocol     protocol.Range            `json:"protocol"`
		Capabilities map[string]protocol.Range `json:"capabilities"`
	} `json:"requires"`
	Defs map[string]jsontext.Value `json:"$defs"`
}

// Parse returns the extension as it is in each dialect whose cart or checkout its
// schema extends.
func Parse(content []byte, settings config.Extension) (map[protocol.Dialect]protocol.Capability, error) {
	content, err := textfile.Decode(content)
	if err != nil {
		return nil, err
	}
	var file header
	if err := json.Unmarshal(content, &file); err != nil {
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(content[:syntax.ByteOffset], []byte("\n")), err)
		}
		return nil, err
	}
	if err := checkNumbers(content); err != nil {
		return nil, err
	}
	file.Version = cmp.Or(settings.Version, file.Version)
	if err := file.check(); err != nil {
		return nil, err
	}
	parsed := map[protocol.Dialect]protocol.Capability{}
	for _, dialect := range []protocol.Dialect{protocol.BCP, protocol.UCP} {
		extension := protocol.Capability{Name: file.Name, Versions: []string{file.Version}, Vendor: &protocol.Vendor{
			SpecURL: cmp.Or(settings.Spec, file.ID), SchemaURL: file.ID, Protocol: file.Requires.Protocol,
			Needs: map[string]protocol.Range{}, Requests: map[protocol.RequestKind]protocol.VendorRequest{},
		}}
		for _, parent := range []string{protocol.Checkout, protocol.Cart} {
			definition := dialect.WireName(parent)
			if file.Defs[definition] == nil {
				continue
			}
			extension.Extends, extension.Vendor.Needs[parent] = append(extension.Extends, parent), file.Requires.Capabilities[definition]
			for _, kind := range requestsOf[parent] {
				if extension.Vendor.Requests[kind.RequestKind], err = compileRequest(content, file.ID, definition, kind); err != nil {
					return nil, fmt.Errorf("$defs[%q]: %w", definition, err)
				}
			}
			parsed[dialect] = extension
		}
	}
	if len(parsed) == 0 {
		return nil, fmt.Errorf("$defs has no entry named after a checkout or a cart, such as %q", protocol.Checkout)
	}
	return parsed, nil
}

// checkNumbers keeps a valid JSON text's numbers to those of a float64. The library computes with
// them exactly, and past a million digits it panics or ignores the rule.
func checkNumbers(content []byte) error {
	for decoder := jsontext.NewDecoder(bytes.NewReader(content)); ; {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil // the end
		}
		if token.Kind() != '0' {
			continue
		}
		text := strings.ToLower(token.String())
		// Too small a number is read as zero, with no error.
		if number, err := strconv.ParseFloat(text, 64); err != nil || len(text) > longestNumber || (number == 0 && strings.Contains(text, "e")) {
			return fmt.Errorf("line %d: a number is out of range", 1+bytes.Count(content[:decoder.InputOffset()], []byte("\n")))
		}
	}
}

func (file header) check() error {
	switch {
	case file.Name == "" || file.ID == "":
		return errors.New(`the schema needs a "name", and as its "$id" the URL at which it is published`)
	case strings.HasPrefix(protocol.InnerName(file.Name), "br.dev.bcp."):
		return fmt.Errorf("%s is in the protocol's own namespace", file.Name)
	case !negotiation.IsBound(file.Name, file.ID):
		return fmt.Errorf("platforms would reject %s: its $id, %s, must be on HTTPS at the domain that its name starts with", file.Name, file.ID)
	case !isDate(file.Version):
		return fmt.Errorf("the version must be a date such as 2026-07-28, in the schema or beside the file's name, not %q", file.Version)
	}
	for _, name := range slices.Sorted(maps.Keys(file.Requires.Capabilities)) {
		if file.Defs[name] == nil {
			return fmt.Errorf("requires.capabilities names %s, which has no entry in $defs", name)
		}
	}
	for _, bounds := range append(slices.Collect(maps.Values(file.Requires.Capabilities)), file.Requires.Protocol) {
		if bounds != (protocol.Range{}) && (!isDate(bounds.Min) || !isDate(cmp.Or(bounds.Max, bounds.Min))) {
			return errors.New("each entry of requires needs a date as its min, and may have one as its max")
		}
	}
	return nil
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}
