package processortest

import (
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/hosttest"
)

// keepsQuiet does not quote the text: test logs are often public.
func (t *trial) keepsQuiet(where, text string) {
	t.Helper()
	if holdsAny(text, t.Secrets...) {
		t.Complain("%s holds a token or a secret", where)
	}
	if holdsAny(text, payer.LastName, payer.Email, payer.TaxID, strings.TrimPrefix(payer.Phone, "+55"), buyerIP) {
		t.Complain("%s holds the payer's data", where)
	}
}

func holdsAny(text string, values ...string) bool {
	_, found := hosttest.FindLeak(text, values)
	return found
}
