package caddymodule

import (
	"bytes"
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"
	"golang.org/x/text/encoding/unicode"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/caddybcp/caddy-bcp/internal/setup"
)

const demoMapping = "../examples/demo/shop.yaml"

func goodAnswers() setup.Answers {
	return setup.Answers{
		URL: "https://loja.example.com.br", Seller: "Loja Exemplo Ltda", CNPJ: "19131243000197", Shop: "woocommerce",
		ShopURL: "http://127.0.0.1:8080", Pix: "mercadopago", Front: "yes", Storefront: "http://127.0.0.1:8080",
	}
}

func planOf(t *testing.T, answers setup.Answers, typed string) (setup.Plan, error) {
	return setup.Wizard{In: strings.NewReader(typed), Out: io.Discard, Quote: quoteToken}.Plan(answers, filepath.Join(t.TempDir(), "Caddyfile"))
}

// provide supplies what a plan lists, and nothing else.
func provide(t *testing.T, plan setup.Plan) {
	special := map[string]string{"PIX_KEY": "pix@example.com", "MP_ACCESS_TOKEN": "APP_USR-1-2-abc-3", "ASAAS_API_KEY": "$aact_prod_abc"}
	for _, variable := range plan.Variables {
		t.Setenv(variable.Name, cmp.Or(special[variable.Name], "secret"))
	}
	key, keyErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{NotAfter: time.Now().AddDate(1, 0, 0)}
	der, certificateErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	certificate, parseErr := x509.ParseCertificate(der)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(keyErr, certificateErr, parseErr, err); err != nil {
		t.Fatal(err)
	}
	certificatePEM, keyPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})
	for _, file := range plan.Files {
		content := map[string][]byte{".crt": certificatePEM, ".cer": der, ".key": keyPEM, ".pem": slices.Concat(certificatePEM, keyPEM)}[filepath.Ext(file.Name)]
		if password, packed := map[string]string{".p12": "", ".pfx": "secret"}[filepath.Ext(file.Name)]; packed {
			content, err = pkcs12.Modern.Encode(key, certificate, nil, password)
		}
		if err := errors.Join(err, os.WriteFile(file.Name, content, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestInitOffersEveryModuleOfTheBuild(t *testing.T) {
	for namespace, offered := range map[string][]string{"bcp.shops": setup.Shops(), "bcp.pix": setup.Providers()} {
		for _, module := range caddy.GetModules(namespace) {
			if !slices.Contains(offered, module.ID.Name()) {
				t.Errorf("init does not offer %s", module.ID)
			}
		}
	}
}

func TestEveryChoiceOfInitIsProvisioned(t *testing.T) {
	pixSettings := map[string][]string{
		"bacen": {"base_url=pix.example.com/api/v2", "token_url=pix.example.com/token"},
		"asaas": {"account=123456-7"}, "sandbox": {"platforms=example.com/agent.json"},
	}
	for i, shop := range setup.Shops() {
		for _, provider := range setup.Providers() {
			t.Run(shop+"/"+provider, func(t *testing.T) {
				answers := goodAnswers()
				answers.Shop, answers.Pix, answers.PixSetting = shop, provider, pixSettings[provider]
				if i%2 == 1 {
					answers.Front, answers.Storefront = "no", "www.example.com.br/carrinho"
				}
				switch {
				case shop == "mapping":
					answers.Mapping = demoMapping
				case shop == "vendure":
					answers.ShopSetting = []string{"username=gateway"}
				case shop == "woocommerce" && provider == "shop":
					answers.ShopSetting = []string{"pix_method=pix", "pix_code_field=code"}
				}
				plan, err := planOf(t, answers, "")
				if provider == "shop" && shop != "woocommerce" && shop != "mapping" {
					if err == nil || !strings.Contains(err.Error(), "issue_pix") {
						t.Fatalf("a preset has no Pix of its own, and init gives %v", err)
					}
					return
				}
				if err != nil {
					t.Fatal(err)
				}
				provide(t, plan)
				if !bytes.Equal(caddyfile.Format(plan.Caddyfile), plan.Caddyfile) {
					t.Errorf("caddy fmt changes\n%s", plan.Caddyfile)
				}
				var whole caddy.Config
				adapted, err := adapt(string(plan.Caddyfile))
				if err = cmp.Or(err, json.Unmarshal(adapted, &whole)); err == nil {
					err = caddy.Validate(&whole)
				}
				if err != nil {
					t.Errorf("%v, in\n%s", err, plan.Caddyfile)
				}
			})
		}
	}
}

func TestInitReadsAnswersAsPeopleTypeThem(t *testing.T) {
	want, err := planOf(t, goodAnswers(), "")
	if err != nil {
		t.Fatal(err)
	}
	const plain = "loja.example.com.br\nLoja Exemplo Ltda\n19131243000197\n1\n127.0.0.1:8080\n8\ny\n\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for _, typed := range []string{
		plain, utf16,
		"\uFEFF HTTPS://Loja.Example.COM.br:443/ \r\n Loja  Exemplo Ltda\r\n19.131.243/0001-97\r\nWooCommerce\r\n127.0.0.1:8080/\r\nMercado Pago\r\nSIM",
		"loja.example.com.br/loja\nloja.example.com.br\n\nLoja Exemplo Ltda\n19131243000198\n19131243000197\n99\n1\n127.0.0.1:8080\n8\ntalvez\ny\nloja.example.com.br\n\n",
	} {
		if got, err := planOf(t, setup.Answers{}, typed); err != nil || !bytes.Equal(got.Caddyfile, want.Caddyfile) {
			t.Errorf("%q gives %v\n%s", typed, err, got.Caddyfile)
		}
	}
}

func TestInitKeepsTextAsText(t *testing.T) {
	t.Setenv("X", "expanded")
	for _, name := range []string{
		`Bar "do" Zé`, "Bar `do Zé", "A \"b\" `c`", "A {$X} {$Y:z} {$", "A } respond { x", "# A", `A\`, `A\"B`, "<<A", "{env.X}", "import", "A\n}\nrespond hi",
	} {
		answers := goodAnswers()
		answers.Seller = name
		plan, err := planOf(t, answers, "")
		if err = cmp.Or(err, savePlan(plan)); err != nil {
			t.Errorf("%q: %v", name, err)
			continue
		}
		saved := read(t, plan.Path)
		adapted, err := adapt(saved)
		want, _ := json.Marshal(strings.ReplaceAll(name, "\n", " "))
		if err != nil || !bytes.Contains(adapted, append([]byte(`"name":`), want...)) || string(caddyfile.Format([]byte(saved))) != saved {
			t.Errorf("%q gives %v\n%s\n%s", name, err, saved, adapted)
		}
	}
}

func TestInitExplainsABadAnswer(t *testing.T) {
	for want, spoil := range map[string]func(*setup.Answers){
		"--url: this address cannot have a path": func(a *setup.Answers) { a.URL += "/loja" },
		"needs https://":                         func(a *setup.Answers) { a.URL = "http://loja.example.com.br" },
		"agents cannot reach":                    func(a *setup.Answers) { a.URL = "192.168.0.2" },
		"plain host name":                        func(a *setup.Answers) { a.URL = "*.example.com" },
		"not a valid CNPJ":                       func(a *setup.Answers) { a.CNPJ = "19131243000198" },
		"give it with --cnpj":                    func(a *setup.Answers) { a.CNPJ = "" },
		"such as {host}":                         func(a *setup.Answers) { a.Seller = "Loja {host}" },
		"invisible":                              func(a *setup.Answers) { a.Seller = "Loja\x1b[2J" },
		"holds a user name":                      func(a *setup.Answers) { a.ShopURL = "https://me:hunter2@loja.example.com.br" },
		"is a secret":                            func(a *setup.Answers) { a.PixSetting = []string{"access_token=hunter2"} },
		"would replace":                          func(a *setup.Answers) { a.Shop, a.ShopSetting = "vendure", []string{"username={file./x}"} },
		"in a loop":                              func(a *setup.Answers) { a.Storefront = a.URL },
		"buyers cannot reach":                    func(a *setup.Answers) { a.Front = "no" },
		"goes with --shop mapping":               func(a *setup.Answers) { a.Mapping = demoMapping },
	} {
		answers := goodAnswers()
		spoil(&answers)
		if _, err := planOf(t, answers, ""); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestInitKeepsAFileThatAppearsMeanwhile(t *testing.T) {
	plan, err := planOf(t, goodAnswers(), "")
	if err = cmp.Or(err, os.WriteFile(plan.Path, []byte("mine"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := savePlan(plan); !errors.Is(err, os.ErrExist) || read(t, plan.Path) != "mine" {
		t.Errorf("got %v, and the file reads %q", err, read(t, plan.Path))
	}
}
