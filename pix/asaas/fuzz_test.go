package asaas

import (
	"net/url"
	"testing"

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
