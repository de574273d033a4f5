package bacen

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/caddybcp/caddy-bcp/commerce/br"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/pix/brcode"
)

func checkURL(text string) error {
	address, err := host.ParseBaseURL(text)
	if err != nil {
		return err
	}
	if rest.IsExposed(address) {
		return errors.New("plain http would expose the credentials and is allowed only on loopback; use https")
	}
	return nil
}

func checkBaseURL(text string) error {
	if strings.ContainsAny(text, "?#") {
		return errors.New("the address must end with its path; put parameters in the query setting")
	}
	return checkURL(text)
}

var (
	keyPattern = regexp.MustCompile(`^[!-~]{1,77}$`)
	// otherKey matches an e-mail address, a phone number and a random key.
	otherKey        = regexp.MustCompile(`^([^@]+@[^@]+|\+[1-9]\d{9,14}|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})$`)
	queryPattern    = regexp.MustCompile(`^[\w.~%+=&-]+$`)
	punctuatedTaxID = regexp.MustCompile(`^(\d{3}\.\d{3}\.\d{3}|\w{2}\.\w{3}\.\w{3}/\w{4})-\d{2}$`)
)

func checkKey(key string) error {
	if !keyPattern.MatchString(key) {
		return errors.New("a Pix key has at most 77 ASCII characters and no space")
	}
	if punctuatedTaxID.MatchString(key) {
		return errors.New("write a CPF or CNPJ without punctuation")
	}
	cpf, _ := br.ParseCPF(key)
	cnpj, _ := br.ParseCNPJ(key)
	if key != cpf && key != cnpj && !otherKey.MatchString(key) {
		return errors.New("a Pix key is a valid CPF or CNPJ, an e-mail address, a phone number starting with +55, or a random key with its hyphens")
	}
	return nil
}

// checkFileName keeps a private key, given in place of its file's name, from
// being quoted in the error about a missing file.
func checkFileName(name string) error {
	if len(name) > 512 || strings.Contains(name, "-----BEGIN") || strings.ContainsAny(name, "\n\x00") {
		return errors.New("give the file's name, not its content (so no {file.PATH} here)")
	}
	return nil
}

func checkLabel(text string) error {
	if _, err := brcode.Dynamic("pix.example.com", text, text); err != nil {
		return errors.New("use only Latin letters, digits and plain punctuation")
	}
	return nil
}

func checkQuery(text string) error {
	if !queryPattern.MatchString(text) {
		return errors.New("write it as name=value&other=, escaped, without the question mark")
	}
	return nil
}

func checkHeaders(setting string, headers map[string]string) error {
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if err := checkHeader(name, headers[name]); err != nil {
			problems = append(problems, fmt.Errorf("%s: %q %w", setting, name, err))
		}
	}
	return errors.Join(problems...)
}

func checkHeaderName(name string) error {
	if err := checkHeader(name, ""); err != nil {
		return fmt.Errorf("%q %w", name, err)
	}
	return nil
}

func checkHeader(name, value string) error {
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return errors.New("is not a header's name")
	case slices.Contains([]string{"authorization", "content-length", "content-type", "host"}, strings.ToLower(name)):
		return errors.New("is set by the client itself; remove it")
	case !httpguts.ValidHeaderFieldValue(value):
		return errors.New("has a line break or a control character in its value")
	}
	return nil
}

func oneOf(first, second string) func(string) error {
	return func(value string) error {
		if value != first && value != second {
			return fmt.Errorf("must be %s or %s", first, second)
		}
		return nil
	}
}
