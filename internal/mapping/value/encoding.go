package value

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
)

const maxDepth = 64

var errTooDeep = fmt.Errorf("it is nested more than %d deep", maxDepth)

var exactNumbers = json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, into *any) error {
	if decoder.StackDepth() > maxDepth {
		return errTooDeep
	}
	if decoder.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	number, err := decoder.ReadValue()
	*into = NewNumber(string(number))
	return err
}))

// FromJSON reads a JSON document.
func FromJSON(data []byte) (v any, err error) {
	// PHP sends the byte order mark of any source file that has one.
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &v, exactNumbers)
	switch {
	case errors.Is(err, errTooDeep):
		return nil, errTooDeep
	case errors.Is(err, jsontext.ErrDuplicateName):
		return nil, errors.New("it has an object with two members of one name")
	case err != nil:
		return nil, errors.New("it is not JSON")
	}
	return v, nil
}

var exactValues = json.WithMarshalers(json.JoinMarshalers(
	json.MarshalFunc(func(number Number) ([]byte, error) { return []byte(number.text), nil }),
	json.MarshalFunc(func(commerce.Money) ([]byte, error) { return nil, ErrBareMoney }),
))

// ToJSON writes a JSON document.
func ToJSON(v any) ([]byte, error) {
	data, err := json.Marshal(v, exactValues, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if errors.Is(err, ErrBareMoney) {
		return nil, ErrBareMoney
	} else if err != nil {
		return nil, errors.New("the value cannot be written as JSON")
	}
	return data, nil
}

// FromForm makes an object of a form or a query. A repeated name has a list.
func FromForm(form url.Values) map[string]any {
	object := make(map[string]any, len(form))
	for name, texts := range form {
		if len(texts) == 1 {
			object[name] = texts[0]
		} else {
			object[name] = ListOfTexts(texts)
		}
	}
	return object
}

// AddToForm adds a value to a form or a query. A list of single values repeats
// the name; anything deeper is named as PHP and Rails read it: items[0][sku].
func AddToForm(form url.Values, name string, v any) error {
	switch v := v.(type) {
	case nil:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if err := AddToForm(form, name+"["+key+"]", v[key]); err != nil {
				return err
			}
		}
	case []any:
		for i, entry := range v {
			entryName := name
			switch entry.(type) {
			case map[string]any, []any:
				entryName = fmt.Sprintf("%s[%d]", name, i)
			}
			if err := AddToForm(form, entryName, entry); err != nil {
				return err
			}
		}
	default:
		text, err := Text(v)
		if err != nil {
			return err
		}
		form.Add(name, text)
	}
	return nil
}

// FromHeader makes an object of HTTP headers, with names in lower case.
func FromHeader(header map[string][]string) map[string]any {
	object := make(map[string]any, len(header))
	for name, texts := range header {
		object[strings.ToLower(name)] = strings.Join(texts, ", ")
	}
	return object
}

// ListOf makes a list of a Go slice.
func ListOf[T any](slice []T, convert func(T) any) []any {
	list := make([]any, len(slice))
	for i, entry := range slice {
		list[i] = convert(entry)
	}
	return list
}

// ListOfTexts makes a list of texts.
func ListOfTexts(texts []string) []any {
	return ListOf(texts, func(text string) any { return text })
}

// Optional is nothing for empty text, so that requests leave it out and ??
// can replace it.
func Optional(text string) any {
	if text == "" {
		return nil
	}
	return text
}
