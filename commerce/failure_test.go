package commerce_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func TestAnErrorIsAnUnknownOutcomeUnlessItSaysOtherwise(t *testing.T) {
	for want, err := range map[string]error{
		"unknown outcome: EOF":  io.EOF,
		"nothing happened: EOF": commerce.Fail(commerce.NothingHappened, io.EOF),
		"misconfigured: EOF":    fmt.Errorf("placing: %w", commerce.Fail(commerce.Misconfigured, io.EOF)),
	} {
		if failure := commerce.FailureOf(err); failure.Error() != want || !errors.Is(failure, io.EOF) {
			t.Errorf("got %v, want %s", failure, want)
		}
	}
}

func TestARefusalIsLoggedWithoutTheBuyersData(t *testing.T) {
	err := commerce.Refuse(commerce.Problem{Code: commerce.CodeInvalid, Key: "ANA10", Message: "ana@exemplo.test já tem cadastro"})
	if err.Error() != "refused: invalid" || len(commerce.FailureOf(err).Problems) != 1 {
		t.Errorf("got %q with %v", err, commerce.FailureOf(err).Problems)
	}
}
