package evidence

import (
	"cmp"
	"encoding/json/jsontext"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

// The words of a file for what the store leaves empty.
const (
	onThePage = "page"
	noProof   = "none"
)

// recordOf takes out the secret of the checkout's link, which an agent may have sent back:
// whoever has it can open the buyer's page. A mandate would not survive that.
func recordOf(seen store.Evidence, link string) Record {
	hide := func(text string) string {
		if link == "" {
			return text
		}
		return strings.ReplaceAll(text, link, "[redacted]")
	}
	hideAll := func(texts map[string]string) map[string]string {
		hidden := make(map[string]string, len(texts))
		for name, text := range texts {
			hidden[name] = hide(text)
		}
		return hidden
	}
	request, body := seen.Request, hide(string(seen.Request.Body))
	record := Record{
		Step: string(seen.Step), TakenAt: seen.TakenAt.UTC(), Protocol: cmp.Or(seen.Protocol, onThePage),
		Identity: seen.Identity, Proof: cmp.Or(string(seen.Proof), noProof), CustomerID: seen.CustomerID,
		Request: Request{request.Method, hide(request.URL), hideAll(request.Header), body, request.Redacted || body != string(request.Body)},
		Terms:   rawJSON(hide(seen.Terms)), Signals: hideAll(seen.Signals), Consent: seen.Consent, Approved: seen.Approved,
		Mandate:        Mandate{seen.Mandate.Token, rawJSON(seen.Mandate.IssuerKey), rawJSON(seen.Mandate.MerchantKey), seen.Mandate.Cart},
		Authentication: Authentication(seen.Authentication),
	}
	for _, signature := range seen.Signatures {
		if hide(signature.Base) != signature.Base {
			signature.Base = ""
		}
		record.Signatures = append(record.Signatures, Signature{signature.Base, signature.Value, rawJSON(signature.Key)})
	}
	return record
}

func rawJSON(text string) jsontext.Value {
	if text == "" {
		return nil
	}
	return jsontext.Value(text)
}
