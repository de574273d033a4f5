package config

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/idna"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/commerce/br"
)

// Resolve checks the settings and returns them tidied, with every default
// filled in. Its error is a *SettingError.
func (s Shop) Resolve() (Shop, error) {
	var c checker
	c.publicURL(&s)
	c.origin(s.Origin)
	c.seller(&s.Seller)
	c.links(&s)
	c.withdrawal(&s.Withdrawal)
	c.pages(&s)
	c.limits(&s)
	c.alerts(s.Alerts)
	c.access(&s)
	c.policy(s.Policy)
	c.payments(s.Payments)
	c.subset("protocols", &s.Protocols, "bcp", "ucp", "acp", "ap2")
	c.sisters(&s)
	c.subset("transports", &s.Transports, "rest", "mcp", "a2a", "embedded")
	if !slices.ContainsFunc(s.Transports, func(name string) bool { return name != "embedded" }) {
		c.fail("transports", "embedded only shows a checkout that was made over rest, mcp or a2a; add one of those")
	}
	for i, field := range s.Require {
		if !slices.Contains(commerce.Requirable(), field) {
			c.fail(entry("require", i), "%q is not one of %v", field, commerce.Requirable())
		}
	}
	for i, profile := range s.ApprovedPlatforms {
		if c.secureURL(entry("approved_platforms", i), profile).Scheme == "http" && !s.Development {
			c.fail(entry("approved_platforms", i), "%q can be fetched only with development on", profile)
		}
	}
	for i, version := range s.Versions {
		if _, err := time.Parse(time.DateOnly, version); err != nil {
			c.fail(entry("versions", i), "%q is not a date such as 2026-07-28", version)
		}
	}
	return s, c.err
}

// PublicURL checks a shop's URL, and returns it as Resolve would.
func PublicURL(text string) (string, error) {
	var c checker
	shop := Shop{URL: text}
	c.publicURL(&shop)
	return shop.URL, c.err
}

func entry(list string, index int) string { return fmt.Sprintf("%s.%d", list, index) }

func (c *checker) publicURL(s *Shop) {
	if s.URL == "" {
		c.fail("url", "is required: the public address at which agents reach this gateway, such as https://loja.example.com.br")
	}
	origin := c.secureURL("url", s.URL)
	if strings.Trim(origin.Path, "/") != "" || origin.RawQuery != "" || origin.Fragment != "" {
		c.fail("url", "%q must have no path: discovery is always at /.well-known/bcp", s.URL)
	}
	authority, err := signedAuthority(origin)
	if err != nil {
		c.fail("url", "%q has no valid host name: %v", s.URL, err)
	}
	origin.Host = authority
	s.URL = origin.Scheme + "://" + origin.Host
	s.ID = cmp.Or(s.ID, origin.Hostname())
	if s.Development && !IsLoopback(origin.Hostname()) {
		c.fail("development", "lets strangers reach this machine's own ports, so it is refused unless url is loopback; url is %s", s.URL)
	}
}

// signedAuthority is the host and port as a platform's signature covers them.
// In any other spelling, no signature would verify.
func signedAuthority(origin *url.URL) (host string, err error) {
	host = strings.TrimSuffix(origin.Host, ":"+origin.Port())
	if strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		host, err = idna.Lookup.ToASCII(host)
	}
	port := strings.TrimLeft(origin.Port(), "0")
	if port != "" && port != map[string]string{"https": "443", "http": "80"}[origin.Scheme] {
		host += ":" + port
	}
	return strings.ToLower(host), err
}

func (c *checker) seller(seller *Seller) {
	if seller.Name = strings.TrimSpace(seller.Name); seller.Name == "" {
		c.fail("seller", "is required: the merchant's legal name and CNPJ")
	}
	cnpj, err := br.ParseCNPJ(seller.CNPJ)
	if err != nil {
		c.fail("seller.cnpj", "%q is not a valid CNPJ (%v)", seller.CNPJ, err)
	}
	seller.CNPJ = cnpj
	if seller.Address == nil {
		return
	}
	address := *seller.Address
	address.Street, address.City = strings.TrimSpace(address.Street), strings.TrimSpace(address.City)
	if address.Street == "" || address.City == "" {
		c.fail("seller.address", "needs a street, a city, a state and a postal code")
	}
	if address.State, err = br.ParseState(address.State); err != nil {
		c.fail("seller.address.state", "%q is not a Brazilian state", seller.Address.State)
	}
	if address.PostalCode, err = br.ParseCEP(address.PostalCode); err != nil {
		c.fail("seller.address.postal_code", "%q is not a CEP of 8 digits", seller.Address.PostalCode)
	}
	seller.Address = &address
}

var wellKnownLinks = []string{"privacy_policy", "terms_of_service", "refund_policy", "shipping_policy", "faq"}

func (c *checker) links(s *Shop) {
	storefront := c.secureURL("continue_url", absolute(s.URL, cmp.Or(s.ContinueURL, "/")))
	s.ContinueURL = storefront.String()
	s.Links = slices.Clone(s.Links)
	for i := range s.Links {
		link := &s.Links[i]
		if link.Type == "" {
			c.fail(entry("links", i), "needs a type: one of %v, or a name of your own", wellKnownLinks)
		}
		if link.Title == "" && !slices.Contains(wellKnownLinks, link.Type) {
			c.fail(entry("links", i), "%q is not one of %v, so it needs a title", link.Type, wellKnownLinks)
		}
		link.URL = c.secureURL(entry("links", i), absolute(s.ContinueURL, link.URL)).String()
	}
}

// absolute puts a path on the site of base, and leaves anything else alone. Two
// slashes begin another site's name, not a path.
func absolute(base, text string) string {
	site, err := url.Parse(base)
	if err != nil || !strings.HasPrefix(text, "/") || strings.HasPrefix(text, "//") {
		return text
	}
	return site.Scheme + "://" + site.Host + text
}

func (c *checker) withdrawal(w *Withdrawal) {
	const legalMinimum = 7
	c.count("withdrawal.days", &w.Days, legalMinimum, legalMinimum)
	if w.Notice == "" {
		w.Notice = fmt.Sprintf("Você pode desistir desta compra em até %d dias após o recebimento, "+
			"com devolução integral do valor pago (art. 49 do Código de Defesa do Consumidor).", w.Days)
	}
}
