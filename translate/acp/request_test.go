package acp

import (
	"maps"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func parseUpdate(t *testing.T, body string) commerce.Change {
	t.Helper()
	change, err := Seller{}.ParseChange(protocol.UpdateCheckout, []byte(body), protocol.Limits{Nesting: 8})
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	return change
}

func TestTheCompanyGoesWithItsBuyer(t *testing.T) {
	current := commerce.Checkout{Terms: commerce.Terms{Buyer: commerce.Buyer{Email: "ana@example.com"}}}
	for body, want := range map[string]map[string]string{
		`{"buyer": {"email": "ana@example.com"}}`:                               nil,
		`{"buyer": {"email": "bia@example.com"}}`:                               {companyField: ""},
		`{"buyer": {"email": "bia@example.com", "company": {"name": "Outra"}}}`: {companyField: `"Outra"`},
	} {
		if got := ForgetEarlierBuyer(current, parseUpdate(t, body)).Extras.Fields; !maps.Equal(got, want) {
			t.Errorf("%s sets the fields %q; want %q", body, got, want)
		}
	}
}

func TestAnUpdateIgnoresWhatOnlyANewSessionHas(t *testing.T) {
	for _, body := range []string{`{"capabilities": {"interventions": {"supported": ["3ds"]}}}`, `{"capabilities": 5, "currency": 5}`} {
		if parseUpdate(t, body).Authenticates {
			t.Errorf("%s turns 3-D Secure on", body)
		}
	}
}
