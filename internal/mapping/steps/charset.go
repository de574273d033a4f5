package steps

import (
	"cmp"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

var errCharset = errors.New("it is not UTF-8, and neither it nor the mapping names another charset")

// charset is the one that a mapping declares. The zero value is UTF-8.
type charset struct {
	name  string
	table *charmap.Charmap
}

// compileCharset goes by IANA's names. Browsers take ISO-8859-1 for windows-1252,
// which is harmless in reading, but would write bytes that the shop cannot read.
func compileCharset(node source.Node, whenAbsent charset) charset {
	if !node.Present() {
		return whenAbsent
	}
	named, _ := ianaindex.MIME.Encoding(node.Text())
	table, ok := named.(*charmap.Charmap)
	if !ok {
		if named != unicode.UTF8 {
			node.Fail("charset cannot be %q; it is UTF-8, or one of a byte a character, such as ISO-8859-1 or windows-1252", node.Text())
		}
		return charset{}
	}
	name, _ := ianaindex.MIME.Name(table) // It was found by a name.
	return charset{name, table}
}

func (c charset) String() string { return cmp.Or(c.name, "UTF-8") }

// composed joins a letter and an accent typed apart into the one character that
// old charsets have.
func (c charset) composed(text string) string {
	if c.table == nil {
		return text
	}
	return norm.NFC.String(text)
}

// encode is for forms and queries, which have no way to write what the charset lacks.
func (c charset) encode(text string) (string, error) {
	if c.table == nil {
		return text, nil
	}
	encode := func(text string) (string, error) { return c.table.NewEncoder().String(c.composed(text)) }
	encoded, err := encode(text)
	if err != nil {
		return "", unsendableError{text: text, obstacle: obstacle{
			cause:   fmt.Sprintf("a value has a character that %s lacks", c),
			message: "A loja não aceita um dos caracteres deste texto. Tire emojis, aspas curvas, travessões e letras de outros alfabetos.",
			stops:   func(text string) bool { _, err := encode(text); return err != nil },
		}}
	}
	return encoded, nil
}

// encodeXML writes what the charset lacks as a character reference.
func (c charset) encodeXML(document []byte) ([]byte, error) {
	if c.table == nil {
		return document, nil
	}
	return encoding.HTMLEscapeUnsupported(c.table.NewEncoder()).Bytes(document)
}

var xmlDeclaration = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)`)

// decode reads the charset that a reply declares, or else this one. Old servers
// declare Latin-1 for everything, so what is valid UTF-8 is taken for that.
func (c charset) decode(content []byte, header http.Header) []byte {
	if utf8.Valid(content) {
		return content
	}
	_, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	name := parameters["charset"]
	if declared := xmlDeclaration.FindSubmatch(content); name == "" && declared != nil {
		name = string(declared[1])
	}
	// UTF-8's decoder would replace what is not UTF-8, and hide the mistake.
	var decoder transform.Transformer = transform.Nop
	if declared, err := htmlindex.Get(cmp.Or(name, c.name)); err == nil && declared != unicode.UTF8 {
		decoder = declared.NewDecoder()
	}
	if decoded, _, err := transform.Bytes(unicode.BOMOverride(decoder), content); err == nil {
		return decoded
	}
	return content
}

func (api *API) charsetOf(step source.Node) charset {
	return compileCharset(step.Get("charset"), api.charset)
}
