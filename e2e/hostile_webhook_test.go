package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func TestAForgedWebhookPaysForNothing(t *testing.T) {
	s := startSite(t, "charge 1s", "charge 1h")
	p := s.newPlatform()
	charged := p.complete(p.ready())
	txid := s.Bank.Charges()[0].TxID
	reads := func() (count float64) {
		for series, value := range s.scrape() {
			if strings.HasPrefix(series, "call_duration_seconds_count") && strings.Contains(series, `"psp"`) {
				count += value
			}
		}
		return count
	}
	forged := object{"pix": []object{{"txid": txid, "endToEndId": "E12345678202601011200abcdefghijk", "valor": "19.99", "horario": "2026-01-01T12:00:00Z"}}}
	// The second read begins only once the first has been acted on.
	for range 2 {
		before := reads()
		request, _ := p.unsignedTo(http.MethodPost, s.URLs.Gateway+protocol.PixHookPath, forged, "")
		response, err := client.Do(request)
		check(t, err)
		check(t, response.Body.Close())
		eventually(t, "the bank to be asked", func() bool { return reads() > before })
	}
	p.get(sessions+"/"+charged.text("id")).expect("status", "complete_in_progress", "order", "")
	s.awaitOrders("held 1999")
	expectOneSale(p, charged)
}
