package setup

import (
	"errors"
	"regexp"
	"slices"

	"github.com/caddybcp/caddy-bcp/internal/weburl"
)

const (
	shopPix    = "shop"
	sandboxPix = "sandbox"
	noPix      = "none"
)

// A sandbox admits platforms by their profile's URL, so the rehearsal's cannot be on a free port.
const localProfile = "http://127.0.0.1:2020/profile.json"

type provider struct {
	choice
	settings []setting
}

var providers = []provider{
	{choice{"efi", "Efí"}, bank("EFI", certificate("efi.p12", "the .p12 certificate of the application at Efí"))},
	{choice{"inter", "Inter"}, bank("INTER", keyPair("inter.crt", "inter.key")...)},
	{choice{"bb", "Banco do Brasil"}, bank("BB", append(a1(),
		setting{name: "query gw-dev-app-key", variable: "BB_APP_KEY", meaning: "the application's developer_application_key"})...)},
	{choice{"itau", "Itaú"}, bank("ITAU", keyPair("itau.crt", "itau.key")...)},
	// Sicoob knows a client by its certificate alone.
	{choice{"sicoob", "Sicoob"}, slices.DeleteFunc(bank("SICOOB", a1()...), func(s setting) bool { return s.name == "client_secret" })},
	{choice{"sicredi", "Sicredi"}, bank("SICREDI", keyPair("sicredi.cer", "sicredi.key")...)},
	{choice{"bacen", "Any other bank that serves API Pix"}, bank("PIX",
		setting{name: "base_url", meaning: "the address below which the bank serves /cob, such as https://pix.example.com/api/v2", parse: secureURL},
		setting{name: "token_url", meaning: "the bank's OAuth token endpoint", parse: secureURL},
		certificate("pix.pem", "the client certificate with its key, in PEM or PKCS #12"),
		setting{name: "certificate_key", meaning: "the certificate's private key", isFile: true, optional: true})},
	{choice{"mercadopago", "Mercado Pago"}, []setting{
		{name: "access_token", variable: "MP_ACCESS_TOKEN", meaning: "the application's access token, which starts with APP_USR-"},
	}},
	{choice{"asaas", "Asaas"}, []setting{
		{name: "api_key", variable: "ASAAS_API_KEY", meaning: "the API key; it starts with $, so put it in single quotes"},
		{name: "account", meaning: "the number of the account at Asaas, such as 123456-7", parse: accountName},
	}},
	{choice{shopPix, "The Pix that the shop already takes"}, nil},
	{choice{sandboxPix, "A rehearsal, with no provider and no money"}, []setting{
		{name: "platforms", meaning: "the URL at which you will publish the test agent's profile, such as https://example.com/agent.json", parse: secureURL},
	}},
	{choice{noPix, "No Pix: buyers pay in the shop's own checkout"}, nil},
}

func bank(prefix string, own ...setting) []setting {
	return slices.Concat([]setting{
		{name: "key", variable: "PIX_KEY", meaning: "the Pix key that receives the money"},
		{name: "client_id", variable: prefix + "_ID", meaning: "the client id of the application at the bank"},
		{name: "client_secret", variable: prefix + "_SECRET", meaning: "its client secret"},
	}, own, []setting{{name: "root_ca", meaning: "the authority that signs the bank's certificate", isFile: true, optional: true}})
}

func certificate(file, meaning string) setting {
	return setting{name: "certificate", meaning: meaning, isFile: true, fallback: file}
}

func keyPair(file, key string) []setting {
	return []setting{
		certificate(file, "the client certificate from the bank"),
		{name: "certificate_key", meaning: "its private key", isFile: true, fallback: key},
	}
}

func a1() []setting {
	return []setting{
		certificate("a1.pfx", "the company's A1 certificate"),
		{name: "certificate_password", variable: "A1_PASSWORD", meaning: "the A1 certificate's password"},
	}
}

func secureURL(answer string) (string, error) {
	address, err := weburl.Parse(answer)
	if err != nil {
		return "", err
	}
	if address.Scheme != "https" && !weburl.IsLoopback(address) {
		return "", errors.New("this address needs https://")
	}
	return address.String(), nil
}

var account = regexp.MustCompile(`^[\w.-]{1,64}$`)

func accountName(answer string) (string, error) {
	if !account.MatchString(answer) {
		return "", errors.New("an account has at most 64 letters, digits, dots and dashes")
	}
	return answer, nil
}

// Providers lists the answers to who takes the Pix.
func Providers() []string { return namesOf(pixChoices()) }

func pixChoices() (choices []choice) {
	for _, p := range providers {
		choices = append(choices, p.choice)
	}
	return choices
}

func (s *site) askPix() error {
	choices := pixChoices()
	return s.ask(question{
		flag: "--pix", given: s.answers.Pix, menu: menuOf(choices), text: "Who takes the Pix",
		accept: func(answer string) error {
			i, err := choose(choices, answer)
			switch s.plan.Pix = choices[i].name; {
			case err != nil || s.plan.Pix == noPix:
				return err
			case !s.shop.places:
				return errors.New("this mapping has no `place`, so the gateway cannot take payments: choose none")
			case s.plan.Pix == shopPix && !s.shop.issuesPix:
				return errors.New("this shop's adapter does not return the shop's own Pix code; WooCommerce does, and a mapping with `issue_pix`")
			case s.plan.Pix == sandboxPix && !s.shop.rehearses:
				return errors.New("the sandbox needs a mapping that can place, read, mark paid and cancel orders")
			}
			return nil
		},
	})
}

func (s *site) askPixSettings() error {
	settings := slices.Clone(providers[slices.Index(Providers(), s.plan.Pix)].settings)
	if s.plan.Pix == sandboxPix {
		if weburl.IsLoopback(s.url) {
			settings[0].fallback = localProfile
		} else {
			settings[0].parse = publicURL
		}
	}
	if s.plan.Pix != noPix {
		s.pix.words = []string{s.plan.Pix}
	}
	return s.askSettings(&s.pix, settings, "--pix-setting", s.answers.PixSetting)
}

func publicURL(answer string) (string, error) {
	if address, err := weburl.Parse(answer); err == nil && weburl.IsLocal(address) {
		return "", errors.New("a public gateway fetches profiles only from public addresses")
	}
	return secureURL(answer)
}
