package protocol

import (
	"bytes"
	"encoding/json/jsontext"
)

// Limits bounds a request's body.
type Limits struct {
	Nesting, Lines int
}

// CheckNesting refuses JSON that is nested deeper than the limit, not counting the
// levels that a transport wraps around a resource. It leaves a syntax error to the
// parser that follows it.
func CheckNesting(body []byte, limit, wrapping int) error {
	if bytes.Count(body, []byte("{"))+bytes.Count(body, []byte("[")) <= limit+wrapping {
		return nil
	}
	for tokens := jsontext.NewDecoder(bytes.NewBuffer(body)); tokens.StackDepth() <= limit+wrapping; {
		if _, err := tokens.ReadToken(); err != nil {
			return nil
		}
	}
	return Errorf(InvalidRequest, "The body is nested more than %d levels deep.", limit)
}
