// Package textfile reads the files that people write, as editors and shells save them.
package textfile

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Advice is what to say of text in an encoding that would have to be guessed.
const Advice = "this is not text in UTF-8; save the file as UTF-8"

// EncodingError has the first line that cannot be read, and none of its text, which may be a secret.
type EncodingError struct{ Line int }

func (e EncodingError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, Advice) }

// Decode reads UTF-8, or UTF-16 with a byte order mark, and ends every line in "\n".
// Its error is an [EncodingError].
func Decode(content []byte) ([]byte, error) {
	text, number := plain(content), 0
	for line := range bytes.Lines(text) {
		// UTF-16 with no mark passes for UTF-8, but for its zeros.
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, EncodingError{number}
		}
	}
	return text, nil
}

// Secret reads a file that holds one value. Windows' echo puts a blank after it.
func Secret(content []byte) (string, error) {
	text, err := Decode(content)
	return strings.TrimSpace(string(text)), err
}

// PEM returns a file's blocks. What stands between them may be in any encoding.
func PEM(content []byte) (blocks []*pem.Block) {
	// Files that were joined have a mark before each, which would hide its first block.
	text := bytes.ReplaceAll(plain(content), []byte("\uFEFF"), nil)
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	return blocks
}

var lineEnd = regexp.MustCompile(`\r\n?`)

func plain(content []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // Its decoders replace, and never fail.
	return lineEnd.ReplaceAll(text, []byte("\n"))
}
