package pipeline

import (
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/mandate"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// keptHeaders are named one by one, since any other could be some proxy's secret.
var keptHeaders = strings.Fields(`Content-Type Content-Digest Signature-Input Signature Signature-Agent BCP-Agent UCP-Agent
	Idempotency-Key Request-Id User-Agent Timestamp API-Version A2A-Version`)

// witness describes a request as evidence. The mandate may be nil.
func (p *Pipeline) witness(protocol string, message auth.Message, caller auth.Caller, change commerce.Change, presented *mandate.Presented,
	show func(commerce.Checkout) ([]byte, error)) checkout.Witness {
	// A mandate is later checked as of this time, and may expire while the shop is quoting.
	verifiedAt := p.Engine.Now()
	return func(shown commerce.Checkout) (store.Evidence, error) {
		terms, err := show(shown)
		if err != nil {
			return store.Evidence{}, err
		}
		request := store.SeenRequest{Method: message.Method, URL: p.Business.Origin + message.Target.RequestURI(), Header: map[string]string{}}
		request.Body, request.Redacted = redact(message.Body, change.Card)
		for _, name := range keptHeaders {
			if values := message.Header.Values(name); values != nil {
				request.Header[name] = strings.Join(values, ", ")
			}
		}
		evidence := store.Evidence{TakenAt: verifiedAt, Protocol: protocol, Request: request, Terms: string(terms)}
		if caller.Identity != "" {
			evidence.Proof = store.ByCredential
		}
		for _, signature := range caller.Signatures {
			evidence.Proof = store.BySignature
			evidence.Signatures = append(evidence.Signatures, store.SeenSigning{Base: signature.Base(), Value: signature.Value(), Key: signature.Key.JWK})
		}
		if presented != nil {
			evidence.Mandate = store.SeenMandate{Token: presented.Token, IssuerKey: presented.IssuerKey.JWK, MerchantKey: presented.MerchantKey.JWK}
			if protocol == ap2Protocol {
				evidence.Mandate.Cart = string(presented.Signed)
			}
		}
		return evidence, nil
	}
}
