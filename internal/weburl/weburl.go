// Package weburl reads web addresses as people type them. Its errors never quote
// the text, which may hold a password.
package weburl

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// Parse reads an HTTP or HTTPS address. One without a scheme is HTTPS, unless
// its host is local.
func Parse(text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		scheme := "https://"
		if bare, err := url.Parse("//" + text); err == nil && IsLocal(bare) {
			scheme = "http://"
		}
		text = scheme + text
	}
	address, err := protocol.ParseURL(text)
	if err != nil {
		return nil, fmt.Errorf("that is not an address such as https://loja.example.com.br: %w", err)
	}
	if _, valid := config.OriginOf(Origin(address)); !valid {
		return nil, errors.New("an address has http:// or https://, and a plain host name")
	}
	return address, nil
}

// ParseOrigin is Parse for an address that must end at its host or port.
func ParseOrigin(text string) (*url.URL, error) {
	address, err := Parse(text)
	if err == nil && (address.Path != "/" || address.RawQuery != "") {
		return nil, fmt.Errorf("this address cannot have a path or a query: give %s", Origin(address))
	}
	return address, err
}

// Origin is the scheme, host and port.
func Origin(address *url.URL) string { return address.Scheme + "://" + address.Host }

// IsLoopback reports whether the host is this machine.
func IsLoopback(address *url.URL) bool { return config.IsLoopback(address.Hostname()) }

// IsLocal reports whether the host is out of the public's reach: this machine, a
// private address, or a name of one word, such as a container's.
func IsLocal(address *url.URL) bool {
	if ip, err := netip.ParseAddr(address.Hostname()); err == nil {
		return ip.IsLoopback() || ip.IsPrivate()
	}
	return IsLoopback(address) || !strings.Contains(address.Hostname(), ".")
}
