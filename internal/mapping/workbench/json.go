package workbench

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
)

// printJSON replaces what is not UTF-8, which a shop may well send.
func printJSON(out io.Writer, report any) error {
	return json.MarshalEncode(jsontext.NewEncoder(out, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), report)
}
