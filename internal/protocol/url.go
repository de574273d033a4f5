package protocol

import (
	"errors"
	"net/url"
	"strings"
)

const maxURLLength = 2048

// ParseURL reads a URL that a platform names, and normalises it so that two
// spellings of one address are one identity.
func ParseURL(text string) (*url.URL, error) {
	if len(text) > maxURLLength {
		return nil, errors.New("it is longer than 2048 characters")
	}
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Hostname() == "":
		return nil, errors.New("it is not an absolute URL")
	case address.User != nil:
		return nil, errors.New("it holds a user name")
	}
	address.Host = NormalAuthority(address.Scheme, address.Host)
	address.Fragment, address.RawFragment = "", ""
	if address.Path == "" {
		address.Path = "/"
	}
	return address, nil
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
