package protocol

import (
	"bytes"
	"encoding/json/jsontext"
)

const (
	// ValuesAllowed is how many JSON values a document may have under any Limits.
	ValuesAllowed = 20_000
	// valuesPerLine leaves room for a line that is sent back as it was answered.
	valuesPerLine = 80
)

// CheckValues refuses JSON with more values than the longest basket needs. Once parsed or
// found at fault, a value of two bytes takes hundreds, so a body's size is no bound on its
// cost. It leaves a syntax error to the parser that follows it.
func (l Limits) CheckValues(body []byte) error {
	limit := max(l.Lines*valuesPerLine, ValuesAllowed)
	if len(body) <= 2*limit {
		return nil
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(body))
	for values := 0; values <= limit; {
		token, err := tokens.ReadToken()
		if err != nil {
			return nil
		}
		within, read := tokens.StackIndex(tokens.StackDepth())
		if isName := within == '{' && read%2 == 1; !isName && token.Kind() != '{' && token.Kind() != '[' {
			values++ // an object or an array counts at its end
		}
	}
	return Errorf(InvalidRequest, "The body has more than %d JSON values.", limit)
}
