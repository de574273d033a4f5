package oracle

import (
	"fmt"
	"path/filepath"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const ap2Schemas = "https://ap2-protocol.org/schemas/"

// ClosedMandate judges the claims of a checkout mandate by AP2 v0.2.
func ClosedMandate(claims []byte) error { return validateAP2("checkout_mandate.json", claims) }

// OpenMandate judges the claims of an open checkout mandate.
func OpenMandate(claims []byte) error { return validateAP2("open_checkout_mandate", claims) }

// CheckoutReceipt judges the claims of a receipt.
func CheckoutReceipt(claims []byte) error { return validateAP2("checkout_receipt.json", claims) }

var loadAP2 = sync.OnceValues(func() (*schemas, error) {
	s := &schemas{byName: map[string]schemaFile{}, compiler: jsonschema.NewCompiler()}
	s.compiler.UseLoader(jsonschema.SchemeURLLoader{})
	for _, name := range []string{"checkout_mandate", "open_checkout_mandate", "checkout_receipt", "types/merchant", "types/receipt_status"} {
		if err := s.add("", filepath.Join(sharedDir(), "spec", "ap2", "ap2", name+".json")); err != nil {
			return nil, err
		}
	}
	return s, nil
})

func validateAP2(id string, claims []byte) error {
	official, err := loadAP2()
	if err != nil {
		return fmt.Errorf("loading the schemas of AP2: %w", err)
	}
	return official.validate(ap2Schemas+id, claims)
}
