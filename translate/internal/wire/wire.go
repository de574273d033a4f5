// Package wire has what the translators of all protocols share.
package wire

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// Marshal writes the same bytes for the same value, whatever text a shop sent.
func Marshal(value any) ([]byte, error) {
	return json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// Timestamp is a time in UTC, to the second.
func Timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// SplitName takes the first word of a whole name for the first name.
func SplitName(whole string) (first, last string) {
	first, last, _ = strings.Cut(strings.Join(strings.Fields(whole), " "), " ")
	return first, last
}

// Decode reads a body for validation, without its nulls. The cheap limits come first.
func Decode(body []byte, limits protocol.Limits) (document any, err error) {
	if err := protocol.CheckNesting(body, limits.Nesting, 0); err != nil {
		return nil, err
	}
	if err := limits.CheckValues(body); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(body, &document); err != nil {
		return nil, protocol.Errorf(protocol.InvalidRequest, "The body is not valid JSON: %.300v.", err)
	}
	object, _ := document.(map[string]any)
	if lines, _ := object["line_items"].([]any); len(lines) > limits.Lines {
		return nil, protocol.Errorf(protocol.InvalidRequest, "$.line_items has %d lines, and the limit is %d.", len(lines), limits.Lines)
	}
	dropNulls(document)
	return document, nil
}

// dropNulls removes members that are null, which is how generated clients write
// "not set".
func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			if member == nil {
				delete(value, name)
			}
			dropNulls(member)
		}
	case []any:
		for _, element := range value {
			dropNulls(element)
		}
	}
}

// Put leaves a map nil until it has something, as it is when it is loaded.
func Put[K comparable, V any](into *map[K]V, key K, value V) {
	if *into == nil {
		*into = map[K]V{}
	}
	(*into)[key] = value
}
