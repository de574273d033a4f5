package mercadopago_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/card/mercadopago"
	"github.com/caddybcp/caddy-bcp/card/processortest"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	fake "github.com/caddybcp/caddy-bcp/internal/testenv/mercadopago"
	"github.com/caddybcp/caddy-bcp/psp"
)

func configOf(f *fake.Fake) (cfg mercadopago.Config) {
	cfg.BaseURL, cfg.AccessToken, cfg.WebhookSecret = f.URL, fake.AccessToken, fake.WebhookSecret
	cfg.PublicKey, cfg.Installments, cfg.StatementDescriptor = fake.PublicKey, 6, "LOJA EXEMPLO"
	return cfg
}

func runContract(t *testing.T, options fake.Options) {
	f := fake.Start(t, options)
	details := map[processortest.Outcome]string{
		processortest.Approved: fake.Approved, processortest.Declined: fake.Declined, processortest.Challenged: fake.Challenged,
	}
	processortest.Run(t, processortest.Subject{
		New: func(h host.Host) (card.Processor, error) { return mercadopago.New(configOf(f), h) },
		Card: func(outcome processortest.Outcome) commerce.Card {
			return commerce.Card{Token: commerce.Secret(f.Token(details[outcome])), Brand: "visa", Installments: 3}
		},
		Books: f.Books, Answer: f.Answer, Settle: f.Index, ForgetKeys: f.ForgetKeys,
		Dispute:      func(c psp.Charge) error { return f.Dispute(c.ID) },
		Notification: func(c psp.Charge) (psp.Notification, error) { return f.Notification(c.ID), nil },
		Secrets:      []string{fake.AccessToken, fake.WebhookSecret},
	})
}

func TestContract(t *testing.T) { runContract(t, fake.Options{SlowSearch: true}) }

func TestContractWithinTheDescription(t *testing.T) {
	runContract(t, fake.Options{Description: fake.Description(t)})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type till struct {
	*fake.Fake
	*mercadopago.Processor
	t     *testing.T
	sales int
}

func start(t *testing.T, change func(*mercadopago.Config)) *till {
	f := fake.Start(t, fake.Options{})
	cfg := configOf(f)
	if change != nil {
		change(&cfg)
	}
	return &till{Fake: f, Processor: must(mercadopago.New(cfg, host.System())), t: t}
}

func (till *till) reference() string { return fmt.Sprintf("%032x", till.sales) }

func (till *till) charge(token, brand string, installments int) (psp.Charge, error) {
	till.sales++
	return till.CreateCharge(till.t.Context(), card.ChargeRequest{
		Reference: till.reference(), Amount: 120_00, Payer: commerce.Buyer{Email: "ana@example.com"}, BuyerIP: "203.0.113.7",
		Card: commerce.Card{Token: commerce.Secret(token), Brand: brand, Installments: installments},
	})
}

func (till *till) readLast() psp.Charge {
	return must(till.Charge(till.t.Context(), psp.ChargeKey{Reference: till.reference()}))
}

func TestWhatIsSent(t *testing.T) {
	till := start(t, nil)
	must(till.charge(till.Token(fake.Approved), "mastercard", 6))
	must(till.charge(till.Token(fake.Approved), "pix", 1))
	known, unknown := string(till.Payments()[0].Request), string(till.Payments()[1].Request)
	for _, want := range []string{
		`"installments":6`, `"payment_method_id":"master"`, `"three_d_secure_mode":"optional"`,
		`"statement_descriptor":"LOJA EXEMPLO"`, `"ip_address":"203.0.113.7"`, `"transaction_amount":120.00`,
	} {
		if !strings.Contains(known, want) {
			t.Errorf("%s lacks %s", known, want)
		}
	}
	if strings.Contains(unknown, "payment_method_id") || strings.Contains(unknown, "notification_url") {
		t.Errorf("an unknown brand, or a webhook that was not asked for, is sent: %s", unknown)
	}
}

func TestWhatIsRefusedWithNoCall(t *testing.T) {
	till := start(t, nil)
	for _, c := range []struct {
		token        string
		installments int
		want         string
	}{
		{till.Token(fake.Approved), 7, "parcelas nesta loja é 6"},
		{"4111111111111111", 1, "Informe o cartão"},
		{"4111 1111 1111 1111", 1, "Informe o cartão"},
	} {
		_, err := till.charge(c.token, "visa", c.installments)
		if failure := commerce.FailureOf(err); failure.Kind != commerce.Refused || !strings.Contains(failure.Problems[0].Message, c.want) {
			t.Errorf("got %+v, want a refusal with %q", failure, c.want)
		}
	}
	if calls := till.Calls()["create"]; calls > 0 {
		t.Errorf("%d requests were sent", calls)
	}
}

func TestDeclinesAreExplained(t *testing.T) {
	till := start(t, nil)
	for detail, want := range map[string]string{
		"cc_rejected_insufficient_amount":      "não tem limite",
		"cc_rejected_bad_filled_security_code": "código de segurança",
		"cc_rejected_call_for_authorize":       "autorize",
		"cc_rejected_invalid_installments":     "parcelas",
		"cc_rejected_high_risk":                "O pagamento foi recusado.",
		"cc_rejected_for_a_new_reason":         "O pagamento foi recusado.",
	} {
		if got := must(till.charge(till.Token(detail), "", 1)); !got.Closed || !strings.Contains(got.Decline, want) {
			t.Errorf("%s gives %+v, want %q", detail, got, want)
		}
	}
}

func TestAReviewLeavesTheChargeOpen(t *testing.T) {
	till := start(t, nil)
	charge := must(till.charge(till.Token(fake.InReview), "", 1))
	if charge.Closed || len(charge.Payments) > 0 || charge.Challenge.URL != "" || charge.Decline != "" {
		t.Errorf("under review: %+v", charge)
	}
	must(0, till.Pay(charge.ID))
	if got := till.readLast(); len(got.Payments) != 1 {
		t.Errorf("once approved: %+v", got)
	}
}

func TestThreeDSecureCanBeTurnedOff(t *testing.T) {
	till := start(t, func(cfg *mercadopago.Config) { cfg.ThreeDSecure = "off" })
	if got := must(till.charge(till.Token(fake.Challenged), "", 1)); got.Challenge.URL != "" || got.Decline == "" {
		t.Errorf("%+v", got)
	}
}

func TestDisputes(t *testing.T) {
	till := start(t, nil)
	charge := must(till.charge(till.Token(fake.Approved), "", 1))
	for _, c := range []struct {
		status, detail string
		taken          bool
	}{
		{"in_mediation", "pending", false}, {"charged_back", "in_process", true}, {"charged_back", "settled", true}, {"charged_back", "reimbursed", false},
	} {
		must(0, till.With(charge.ID, func(p *fake.Payment) { p.Status, p.Detail = c.status, c.detail }))
		if got := till.readLast().Payments[0]; got.Disputed != c.taken || (got.Returned == got.Amount) != c.taken {
			t.Errorf("%s, %s: %+v", c.status, c.detail, got)
		}
	}
}

func TestReceiptsLeaveOutPix(t *testing.T) {
	till := start(t, nil)
	till.AddPaid(strings.Repeat("a", 32), 500)
	charge := must(till.charge(till.Token(fake.Approved), "", 1))
	if got := must(till.Receipts(t.Context(), till.Now().Add(-time.Hour), till.Now().Add(time.Hour))); len(got) != 1 || got[0].ID != charge.ID {
		t.Errorf("%+v", got)
	}
}

func TestHandler(t *testing.T) {
	plain := start(t, func(cfg *mercadopago.Config) { cfg.Installments = 0 }).Handler()
	if plain.ID != "mercadopago" || plain.Name != "" || plain.Installments != 1 || plain.Config["public_key"] != fake.PublicKey || strings.Contains(plain.Instructions, "interest") {
		t.Errorf("by default: %+v", plain)
	}
	own := start(t, func(cfg *mercadopago.Config) {
		cfg.Handler = card.Handler{ID: "cartao", Brands: []string{"elo"}, Config: map[string]any{"locale": "pt-BR"}}
	}).Handler()
	if own.ID != "cartao" || own.Installments != 6 || len(own.Config) != 2 || len(own.Brands) != 1 || !strings.Contains(own.Instructions, "interest") {
		t.Errorf("overridden: %+v", own)
	}
	if own.PSP != "mercadopago" || own.DelegatedTo != "" || own.TakesAuthentication {
		t.Errorf("for ACP: %+v", own)
	}
}

func TestBadSettings(t *testing.T) {
	for want, spoil := range map[string]func(*mercadopago.Config){
		"public_key: a value":        func(cfg *mercadopago.Config) { cfg.PublicKey = "" },
		"never give the access":      func(cfg *mercadopago.Config) { cfg.PublicKey = fake.AccessToken },
		"public_key: it is a test":   func(cfg *mercadopago.Config) { cfg.PublicKey = strings.Replace(fake.PublicKey, "APP_USR", "TEST", 1) },
		"installments:":              func(cfg *mercadopago.Config) { cfg.Installments = 25 },
		"three_d_secure:":            func(cfg *mercadopago.Config) { cfg.ThreeDSecure = "always" },
		"statement_descriptor: it h": func(cfg *mercadopago.Config) { cfg.StatementDescriptor = strings.Repeat("x", 23) },
	} {
		cfg := configOf(&fake.Fake{URL: "http://127.0.0.1"})
		spoil(&cfg)
		if _, err := mercadopago.New(cfg, host.System()); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), fake.AccessToken) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
