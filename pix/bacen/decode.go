package bacen

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// decode ignores unknown members, and bad UTF-8 too: a payer's message in
// Latin-1 must not hide a payment.
func decode(body []byte, into any) error {
	return json.Unmarshal(body, into, jsontext.AllowInvalidUTF8(true))
}

// scalar is a JSON string, or a number exactly as it was written: PSPs send one
// for the other. Any other value reads as empty.
type scalar string

func (s *scalar) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if kind := decoder.PeekKind(); kind != '"' && kind != '0' {
		*s = ""
		return decoder.SkipValue()
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	*s = scalar(token.String())
	return nil
}

// money reads an amount in reais. Every amount in API Pix is above zero.
func (s scalar) money() (commerce.Money, error) {
	if s == "" {
		return 0, errors.New("the amount is missing")
	}
	amount, err := commerce.ParseDecimal(string(s))
	if err != nil {
		return 0, err
	}
	if amount <= 0 || amount > maxAmount {
		return 0, fmt.Errorf("the amount %s is out of range", amount.Decimal())
	}
	return amount, nil
}

func (s scalar) seconds() (time.Duration, error) {
	seconds, err := strconv.ParseUint(string(s), 10, 31)
	if err != nil || seconds == 0 {
		return 0, errors.New("not a positive number of seconds")
	}
	return time.Duration(seconds) * time.Second, nil
}

func (s scalar) time() (time.Time, error) {
	return time.Parse(time.RFC3339, string(s))
}

// list is a JSON array, or a lone object in its place, as one of the API's own
// examples has it. An object with no members is an empty list.
type list[T any] []T

func (l *list[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '{' {
		return json.UnmarshalDecode(decoder, (*[]T)(l))
	}
	object, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	var members map[string]jsontext.Value
	if err := decode(object, &members); err != nil || len(members) == 0 {
		return err
	}
	*l = make(list[T], 1)
	return decode(object, &(*l)[0])
}
