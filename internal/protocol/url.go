package protocol

import (
	"errors"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

const maxURLLength = 2048

var errLongURL = errors.New("it is longer than 2048 characters")

// ParseURL reads a URL that a platform names, and normalises it so that two
// spellings of one address are one identity.
func ParseURL(text string) (*url.URL, error) {
	if len(text) > maxURLLength {
		return nil, errLongURL
	}
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Hostname() == "":
		return nil, errors.New("it is not an absolute URL")
	case address.User != nil:
		return nil, errors.New("it holds a user name")
	case strings.Contains(address.RawQuery, " "):
		return nil, errors.New("its query holds a space")
	}
	authority, err := wireAuthority(address)
	if err != nil {
		return nil, err
	}
	address.Host = NormalAuthority(address.Scheme, authority)
	address.Fragment, address.RawFragment = "", ""
	if address.Path == "" {
		address.Path = "/"
	}
	// The normal form is stored, and must be readable again: escapes have made it longer.
	if len(address.String()) > maxURLLength {
		return nil, errLongURL
	}
	return address, nil
}

// wireAuthority is the host and port as a Host header will carry them, which is
// what a webhook's signature has to cover.
func wireAuthority(address *url.URL) (host string, err error) {
	host = strings.TrimSuffix(address.Host, ":"+address.Port())
	if strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		host, err = idna.Lookup.ToASCII(host)
	}
	// A name of invisible characters maps to nothing.
	if err != nil || host == "" || (host[0] != '[' && strings.Contains(host, ":")) {
		return "", errors.New("its host is not a valid name")
	}
	if address.Port() == "" {
		return host, nil
	}
	port, err := strconv.ParseUint(address.Port(), 10, 16)
	if err != nil || port == 0 {
		return "", errors.New("its port is not between 1 and 65535")
	}
	return host + ":" + strconv.FormatUint(port, 10), nil
}

// NormalAuthority is a host in lower case and without its scheme's default
// port, as RFC 9421 has signatures cover it.
func NormalAuthority(scheme, authority string) string {
	defaultPort := ":443"
	if scheme == "http" {
		defaultPort = ":80"
	}
	return strings.TrimSuffix(strings.ToLower(authority), defaultPort)
}
