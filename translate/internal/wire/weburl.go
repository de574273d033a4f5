package wire

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

var (
	webAddress = regexp.MustCompile(`(?is)^(https?://[^/?#]+)([^#]*)(?:#(.*))?$`)
	// notInURI matches what RFC 3986 does not allow after the host, and also
	// escapes, to tell them from a stray percent sign.
	notInURI = regexp.MustCompile(`%[0-9A-Fa-f]{2}|[^-A-Za-z0-9._~!$&'()*+,;=:@/?]`)
)

// WebURL returns a shop's link in a form that passes as a URI, or nothing if it
// is not an absolute web address or holds a login. It escapes in place, since a
// link may be signed and a query that is put together anew is another link.
func WebURL(text string) string {
	parts := webAddress.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return ""
	}
	origin, err := url.Parse(parts[1])
	if err != nil || origin.Hostname() == "" || origin.User != nil || strings.ContainsAny(origin.Host, `"<>`) {
		return ""
	}
	link := origin.String() + escape(parts[2])
	if fragment := parts[3]; fragment != "" {
		link += "#" + escape(fragment)
	}
	return link
}

func escape(text string) string {
	return notInURI.ReplaceAllStringFunc(text, func(match string) string {
		if len(match) == 3 && match[0] == '%' {
			return match
		}
		var escaped []byte
		for _, b := range []byte(match) {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		}
		return string(escaped)
	})
}

// Permalink is where a buyer sees an order: at the gateway, else in the shop.
func Permalink(order commerce.Order, origin, storefront string) string {
	if order.Link != "" {
		return origin + protocol.OrderPagePath + order.Link
	}
	return cmp.Or(WebURL(order.URL), storefront)
}
