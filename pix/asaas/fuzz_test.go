package asaas

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

func FuzzPaymentsAndEvents(f *testing.F) {
	const sample = `{"id": "pay_1", "externalReference": "0123456789abcdef0123456789abcdef", "status": "REFUNDED", "value": 39.9, "paymentDate": "2026-01-02", "refunds": [{"value": 1}]}`
	f.Add([]byte(sample))
	f.Add([]byte(`{"payment": ` + sample + `}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var p payment
		if rest.Unmarshal(body, &p) == nil && p.check() == nil {
			if money := p.money(); p.amount() <= 0 || money.Amount <= 0 || money.Returned < 0 || p.paid() && p.payable() {
				t.Fatalf("%s is read as %+v", body, money)
			}
		}
		if ids, _ := new(Client).ChangedCharges(psp.Notification{Body: body}); len(ids) > 0 && len(url.PathEscape(ids[0])) != 32 {
			t.Fatalf("%s is about %q", body, ids)
		}
	})
}

type answering func() *http.Response

func (answer answering) RoundTrip(*http.Request) (*http.Response, error) { return answer(), nil }

// Whatever an error says, it is never final, never hides that a write may have been made, and
// brings into the log nothing that could be a tax id or a token.
func FuzzErrorReply(f *testing.F) {
	f.Add(uint16(400), []byte(`{"errors": [{"code": "invalid_action", "description": "CPF 111.444.777-35"}, {"code": "11144477735"}, {"code": "404"}, {}]}`))
	f.Add(uint16(502), []byte(`<html><title>Bad gateway</title>`))
	onlyCodes := regexp.MustCompile(`^paying: Asaas answered \d{3}( \(((\d{1,6}|[a-zA-Z_]{1,40})(, |\))){1,8})?(; [a-z_, ]+)?$`)
	f.Fuzz(func(t *testing.T, status uint16, body []byte) {
		if status < 300 || status > 599 {
			return
		}
		h := host.System()
		h.Intercept = func(http.RoundTripper) http.RoundTripper {
			return answering(func() *http.Response {
				return &http.Response{StatusCode: int(status), Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(body))}
			})
		}
		api := rest.NewClient(rest.API{Name: "Asaas", Credential: "api_key", BaseURL: "http://127.0.0.1", Codes: errorCodes}, h)
		answer, err := api.Send(t.Context(), rest.Call{Purpose: "paying", Method: http.MethodPost, Path: "/payments"})
		if err != nil {
			t.Fatal(err)
		}
		failure := commerce.FailureOf(answer.Decode(new(payment)))
		if failure.Kind == commerce.Refused || status >= 500 && (failure.Kind != commerce.UnknownOutcome || answer.IsRejection()) || !onlyCodes.MatchString(failure.Err.Error()) {
			t.Fatalf("%d %s gives %+v", status, body, *failure)
		}
	})
}
