package bcp

import (
	_ "embed"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// Limits bounds a request's body.
type Limits = protocol.Limits

//go:embed request.schema.json
var requestSchemaSource []byte

// requestSchemas has one for each operation with a body, and one for what each
// extension adds.
var requestSchemas = sync.OnceValue(func() map[string]*jsonschema.Schema {
	return protocol.Schemas(requestSchemaSource,
		string(protocol.CreateCheckout), string(protocol.UpdateCheckout), string(protocol.CompleteCheckout),
		string(protocol.AddToCheckout), string(protocol.CreateCart), string(protocol.UpdateCart),
		string(protocol.SearchCatalog), string(protocol.LookupCatalog), string(protocol.GetProduct),
		protocol.Fulfillment, protocol.Discount, protocol.FiscalIdentity, protocol.BuyerConsent)
})

// validate checks a body against its operation's schema composed with those of
// the protocol's active extensions.
func validate(operation protocol.Operation, body []byte, agreement protocol.Agreement, limits Limits) (document any, err error) {
	if document, err = wire.Decode(body, limits); err != nil {
		return nil, err
	}
	if err := refuseCardNumbers(document); err != nil {
		return nil, err
	}
	names := []string{string(operation)}
	for _, capability := range agreement.Capabilities {
		names = append(names, capability.Name)
	}
	for _, name := range names {
		schema, constrains := requestSchemas()[name]
		if !constrains {
			continue
		}
		if err := protocol.Validate(schema, document); err != nil {
			return nil, unfit(err)
		}
	}
	return document, nil
}

func unfit(cause error) error {
	return protocol.Errorf(protocol.InvalidRequest, "The body does not fit the schema: %v.", cause)
}

func refuseCardNumbers(document any) error {
	body, _ := document.(map[string]any)
	payment, _ := body["payment"].(map[string]any)
	return wire.RefuseCardNumbers(payment["instruments"], "$.payment.instruments")
}
