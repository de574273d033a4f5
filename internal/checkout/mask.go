package checkout

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"net/url"
	"regexp"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
)

const (
	masked = "…"
	// longestMasked bounds the work for each word of a text.
	longestMasked = 200
)

// mask finds people's data in others' text: as whole words, whatever their case and the
// punctuation between them, so that 111.444.777-35 is found by 11144477735.
type mask map[string]bool

var word = regexp.MustCompile(`[\pL\pN]+`)

func maskOf(terms commerce.Terms) mask {
	m, buyer := mask{}, terms.Buyer
	m.add(buyer.FirstName, buyer.LastName, buyer.Email, buyer.TaxID, terms.Extras.Customer.Email, terms.Extras.Signals[commerce.SignalBuyerIP])
	m.addPhone(buyer.Phone)
	for _, destination := range terms.Delivery.Destinations {
		m.addAddress(destination.Address)
	}
	for _, field := range terms.Extras.Fields {
		if strings.HasPrefix(field, `"`) {
			m.add(field)
		}
	}
	return m
}

func (m mask) addAddress(a commerce.Address) {
	m.add(a.FirstName, a.LastName, a.Line1, a.Line2, a.Street, a.Complement, a.District, a.PostalCode)
	m.addPhone(a.Phone)
}

func (m mask) addPhone(phone string) { m.add(phone, strings.TrimPrefix(phone, "+55")) }

func (m mask) add(values ...string) {
	for _, value := range values {
		// A short number is more likely an order's than a flat's.
		shortest := 3
		if value = strings.ToLower(strings.Join(word.FindAllString(value, longestMasked), "")); strings.Trim(value, "0123456789") == "" {
			shortest = 8
		}
		if len(value) >= shortest && len(value) <= longestMasked {
			m[value] = true
		}
	}
}

func (m mask) apply(text string) string {
	var out strings.Builder
	words, copied := word.FindAllStringIndex(text, -1), 0
	for i := 0; i < len(words); i++ {
		last, joined := -1, ""
		for j := i; j < len(words) && len(joined) < longestMasked; j++ {
			if joined += strings.ToLower(text[words[j][0]:words[j][1]]); m[joined] {
				last = j
			}
		}
		if last >= 0 {
			out.WriteString(text[copied:words[i][0]] + masked)
			copied, i = words[last][1], last
		}
	}
	return out.String() + text[copied:]
}

// finds looks into what a cookie has escaped, too.
func (m mask) finds(text string) bool {
	unescaped, _ := url.QueryUnescape(text)
	return m.apply(text) != text || m.apply(unescaped) != unescaped
}

// applyToState empties the values of an adapter's state that hold people's data. The rest
// stays, since it may be how the adapter finds the order.
func (m mask) applyToState(state []byte) []byte {
	var out bytes.Buffer
	from, to := jsontext.NewDecoder(bytes.NewReader(state)), jsontext.NewEncoder(&out)
	for {
		container, length := from.StackIndex(from.StackDepth())
		token, err := from.ReadToken()
		if errors.Is(err, io.EOF) {
			return bytes.TrimSpace(out.Bytes())
		}
		if isName := container == '{' && length%2 == 0; err == nil && !isName {
			switch kind := token.Kind(); {
			case kind == '"' && m.finds(token.String()):
				token = jsontext.String("")
			case kind == '0' && m.finds(token.String()):
				token = jsontext.Int(0)
			}
		}
		if err != nil || to.WriteToken(token) != nil {
			if m.finds(string(state)) {
				return nil
			}
			return state
		}
	}
}
