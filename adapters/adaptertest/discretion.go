package adaptertest

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
)

// judgeWording looks at every error of every check. A problem's message goes to
// the agent, so it may quote the buyer.
func (t *trial) judgeWording(err error) {
	t.Helper()
	t.keepsQuiet("an error", err.Error())
	for _, problem := range commerce.FailureOf(err).Problems {
		t.HoldsNone("a problem's message", problem.Message, "a secret", t.secrets())
	}
}

func (t *trial) keepsQuiet(where, text string) {
	t.Helper()
	t.HoldsNone(where, text, "a secret", t.secrets())
	t.HoldsNone(where, text, "buyer data", []string{
		t.Buyer.LastName, t.Buyer.Email, t.Buyer.TaxID, strings.TrimPrefix(t.Buyer.Phone, "+55"), t.Address.Street, t.Address.PostalCode,
	})
}

func (t *trial) secrets() []string {
	return append(t.Wire.Credentials(), t.Secrets...)
}

// checkDiscretion gives the adapter errors that quote its own requests.
func checkDiscretion(t *trial) {
	for _, operation := range t.operations() {
		for _, status := range []int{http.StatusBadRequest, http.StatusInternalServerError} {
			t.During = fmt.Sprintf("%s, when an HTTP %d quotes the request: ", operation.name, status)
			if struck, err := t.under(hosttest.Always(hosttest.Echo(status)), operation.run); struck && err == nil && status >= 500 {
				t.Complain("the call succeeds")
			}
		}
	}
}
