package protocol

import (
	"strings"
	"testing"
)

func TestValuesAreCountedAndNamesAreNot(t *testing.T) {
	for element, values := range map[string]int{`0`: 1, `[]`: 1, `",,,"`: 1, `{"a":"b"}`: 2, `{"a":{"b":[null]}}`: 4} {
		for lines, limit := range map[int]int{1: 20_000, 250: 20_000, 1000: 80_000} {
			// The list is a value too.
			list := func(count int) []byte {
				return []byte("[" + strings.Repeat(element+",", limit/values-2) + strings.Repeat("0,", count-limit+2*values-2) + "0]")
			}
			limits := Limits{Lines: lines}
			if err := limits.CheckValues(append(list(limit), "  "...)); err != nil {
				t.Errorf("%d values, as %s: %v", limit, element, err)
			}
			if limits.CheckValues(list(limit+1)) == nil {
				t.Errorf("%d values pass, as %s", limit+1, element)
			}
		}
	}
}
