package store

import "github.com/caddybcp/caddy-bcp/commerce"

// mandateDoc is a part of checkoutDoc, under the rules of documents.go.
type mandateDoc struct {
	Required     bool     `json:"required"`
	Conversation string   `json:"conversation"`
	Digest       string   `json:"digest"`
	ExpiresAt    millis   `json:"expires_at"`
	ItemIDs      []string `json:"items"`
	Refundable   bool     `json:"refundable"`
	Offer        []byte   `json:"offer"`
	Reference    string   `json:"reference"`
}

func mandateDocument(m commerce.Mandate) mandateDoc {
	return mandateDoc{m.Required, m.Intent.Conversation, m.Intent.Digest, toMillis(m.Intent.ExpiresAt), m.Intent.ItemIDs, m.Intent.Refundable, m.Offer, m.Reference}
}

func (d mandateDoc) mandate() commerce.Mandate {
	intent := commerce.Intent{Conversation: d.Conversation, Digest: d.Digest, ExpiresAt: d.ExpiresAt.time(), ItemIDs: d.ItemIDs, Refundable: d.Refundable}
	return commerce.Mandate{Required: d.Required, Intent: intent, Offer: d.Offer, Reference: d.Reference}
}
