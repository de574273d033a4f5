package setup

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/caddybcp/caddy-bcp/commerce/br"
	"github.com/caddybcp/caddy-bcp/internal/weburl"
)

// site is a Caddyfile in the making.
type site struct {
	interview
	answers Answers
	quote   func(string) (string, error)
	plan    Plan

	url, storefront *url.URL
	seller, cnpj    string
	shop            shop
	// pix has no words if there is no provider.
	pix    block
	fronts bool
}

func (s *site) askURL() error {
	return s.ask(question{
		flag: "--url", given: s.answers.URL,
		text: "The public address at which agents will reach the gateway (loja.example.com.br; localhost:8081 to try it here)",
		accept: func(answer string) (err error) {
			switch s.url, err = weburl.ParseOrigin(answer); {
			case err != nil:
				return err
			case weburl.IsLoopback(s.url):
			case weburl.IsLocal(s.url):
				return errors.New("agents cannot reach that host: give a public domain, or localhost and a port")
			case s.url.Scheme != "https":
				return errors.New("a public gateway needs https://; Caddy gets the certificate by itself")
			}
			s.plan.URL = weburl.Origin(s.url)
			return nil
		},
	})
}

func (s *site) askSeller() error {
	err := s.ask(question{
		flag: "--seller", given: s.answers.Seller, text: "The seller's legal name (razão social)",
		accept: func(answer string) error {
			if !strings.ContainsFunc(answer, unicode.IsLetter) {
				return errors.New("a name has at least one letter")
			}
			s.seller = strings.Join(strings.Fields(answer), " ")
			return s.checkText(s.seller)
		},
	})
	if err != nil {
		return err
	}
	return s.ask(question{
		flag: "--cnpj", given: s.answers.CNPJ, text: "The seller's CNPJ",
		accept: func(answer string) (err error) {
			if s.cnpj, err = br.ParseCNPJ(answer); err != nil {
				return fmt.Errorf("%q is not a valid CNPJ (%w)", answer, err)
			}
			return nil
		},
	})
}

func (s *site) askStorefront() error {
	err := s.ask(question{
		flag: "--front", given: s.answers.Front,
		text: fmt.Sprintf("Will Caddy also serve the storefront at %s, by passing other requests on to it? (yes or no)", s.plan.URL),
		accept: func(answer string) (err error) {
			if s.fronts, err = parseYes(answer); err == nil && !s.fronts && weburl.Origin(s.shop.url) == s.plan.URL {
				return errors.New("the shop's API is at the gateway's own address, which works only if Caddy serves the storefront; otherwise give the gateway a host name of its own")
			}
			return err
		},
	})
	if err != nil {
		return err
	}
	q := question{flag: "--storefront", given: s.answers.Storefront, text: "The address at which buyers see the storefront", accept: s.acceptStorefront}
	if s.fronts {
		q.text = "The address at which Caddy reaches the storefront's server"
	}
	if origin := weburl.Origin(s.shop.url); !s.shop.headless && s.acceptStorefront(origin) == nil {
		q.fallback = origin
	}
	return s.ask(q)
}

func (s *site) acceptStorefront(answer string) (err error) {
	parse := weburl.Parse
	if s.fronts {
		parse = weburl.ParseOrigin
	}
	switch s.storefront, err = parse(answer); {
	case err != nil:
		return err
	case weburl.Origin(s.storefront) == s.plan.URL && s.fronts:
		return errors.New("that is Caddy's own address, so requests would go round in a loop: give the server behind it, such as 127.0.0.1:8080")
	case weburl.Origin(s.storefront) == s.plan.URL:
		return errors.New("that is the gateway's own address, and Caddy is not to serve the storefront")
	case !s.fronts && weburl.IsLocal(s.storefront) && !weburl.IsLoopback(s.url):
		return errors.New("buyers cannot reach that host: give the storefront's public address")
	}
	return s.checkText(s.storefront.String())
}

// checkText refuses what would not stay the text that was typed.
func (s *site) checkText(text string) error {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return errors.New("the text holds a line break or another invisible character")
	}
	_, err := s.quote(text)
	return err
}
