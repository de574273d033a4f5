package providertest

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/hosttest"
)

func (t *trial) keepsQuiet(where, text string) {
	t.Helper()
	t.HoldsNone(where, text, "a secret", append(t.Wire.Credentials(), t.Secrets...))
	t.HoldsNone(where, text, "the payer's data", []string{payer.LastName, payer.Email, payer.TaxID, strings.TrimPrefix(payer.Phone, "+55")})
}

// checkDiscretion answers each request of each call with an error that quotes it.
func checkDiscretion(t *trial) {
	for _, status := range []int{http.StatusBadRequest, http.StatusInternalServerError} {
		for n, struck := 1, true; struck && n <= maxRequests; n++ {
			struck = false
			for _, operation := range t.operations() {
				t.During = fmt.Sprintf("request %d of %s, when an HTTP %d quotes it: ", n, operation.name, status)
				t.restart()
				// Every call judges its error's wording.
				met, _ := t.under(hosttest.OnlyAt(n, hosttest.Echo(status)), operation.run)
				struck = struck || met
			}
		}
	}
}
