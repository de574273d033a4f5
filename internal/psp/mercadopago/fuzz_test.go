package mercadopago

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

func FuzzPayment(f *testing.F) {
	const start = `{"id": 1, "external_reference": "r", "currency_id": "BRL", "transaction_amount": 39.9, `
	f.Add([]byte(start + `"status": "charged_back", "payment_method_id": "pix", "refunds": [{"amount": 1, "source": {"type": "admin"}}]}`))
	f.Add([]byte(start + `"status": "pending", "status_detail": "pending_challenge", "three_ds_info": {"external_resource_url": "https://a.example"}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var p payment
		if rest.Unmarshal(body, &p) != nil || p.check("r") != nil {
			return
		}
		charge := p.charge()
		if link := strings.ToLower(charge.Challenge.URL); charge.Amount <= 0 || p.money().Returned < 0 || len(charge.Payments) > 0 && !charge.Closed || link != "" && !strings.HasPrefix(link, "http") {
			t.Fatalf("%s is read as %+v", body, charge)
		}
	})
}

func FuzzNotification(f *testing.F) {
	f.Add([]byte(`{"type": "payment", "data": {"id": 1}}`), "", "ts=1,v1=")
	f.Add([]byte{}, "topic=payment&id=../1", "v1=00")
	f.Fuzz(func(t *testing.T, body []byte, rawQuery, signature string) {
		query, _ := url.ParseQuery(rawQuery)
		sent := psp.Notification{Header: http.Header{"X-Signature": {signature}}, Query: query, Body: body}
		if ids, _ := new(Client).ChangedCharges(sent); len(ids) > 0 && (ids[0] == "" || url.PathEscape(ids[0]) != ids[0]) {
			t.Fatalf("it is about %q", ids)
		}
		if ids, _ := (&Client{config: Config{WebhookSecret: rand.Text()}}).ChangedCharges(sent); len(ids) > 0 {
			t.Fatalf("%q passes for a signature", signature)
		}
	})
}
