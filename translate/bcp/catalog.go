package bcp

import (
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type productsResponse struct {
	UCP        envelope    `json:"ucp"`
	Products   []product   `json:"products"`
	Pagination *pagination `json:"pagination,omitempty"`
	Messages   []message   `json:"messages,omitempty"`
}

type pagination struct {
	HasNextPage bool   `json:"has_next_page"`
	Cursor      string `json:"cursor,omitempty"`
}

var searchCutShort = commerce.Problem{
	Code: "search_incomplete", Severity: commerce.Info,
	Message: "A busca ainda não percorreu todo o catálogo. Continue com o cursor.",
}

// RenderSearch writes a page of a search.
func RenderSearch(result commerce.SearchResult, problems []commerce.Problem, agreement protocol.Agreement) ([]byte, error) {
	response := productsResponse{
		UCP:        envelopeOf(agreement.For(protocol.CatalogSearch)),
		Pagination: &pagination{result.Cursor != "", result.Cursor},
		Messages:   messagesOf(problems),
	}
	for _, found := range result.Products {
		response.Products = append(response.Products, productOf(found, found.Variants))
	}
	if result.CutShort {
		response.Messages = append(response.Messages, messageOf(searchCutShort, "$.pagination.cursor"))
	}
	return wire.Marshal(response)
}

// RenderLookup writes what some ids name.
func RenderLookup(result commerce.LookupResult, problems []commerce.Problem, agreement protocol.Agreement) ([]byte, error) {
	response := productsResponse{UCP: envelopeOf(agreement.For(protocol.CatalogLookup)), Messages: messagesOf(problems)}
	for _, found := range result.Products {
		written := productOf(found.Product, found.All)
		for i, variant := range written.Variants {
			for _, led := range found.Inputs[variant.ID] {
				match := "featured"
				if led.Exact {
					match = "exact"
				}
				written.Variants[i].Inputs = append(written.Variants[i].Inputs, input{led.ID, match})
			}
		}
		response.Products = append(response.Products, written)
	}
	for _, id := range result.Missing {
		// The content is the id alone, as in BCP's own example.
		response.Messages = append(response.Messages, message{Type: "info", Code: "not_found", Content: id})
	}
	return wire.Marshal(response)
}

// RenderProduct writes one product after some choices.
func RenderProduct(detail commerce.ProductDetail, problems []commerce.Problem, agreement protocol.Agreement) ([]byte, error) {
	written := productOf(detail.Product, detail.All)
	written.Selected, written.Options = selectedOptions(detail.Selected), nil
	for _, choice := range detail.Choices {
		written.addOption(choice.Name, optionValue{choice.Label, &choice.Available, &choice.Exists})
	}
	return wire.Marshal(struct {
		UCP      envelope  `json:"ucp"`
		Product  product   `json:"product"`
		Messages []message `json:"messages,omitempty"`
	}{envelopeOf(agreement.For(protocol.CatalogLookup)), written, messagesOf(problems)})
}

func messagesOf(problems []commerce.Problem) (messages []message) {
	for _, problem := range problems {
		messages = append(messages, messageOf(problem, ""))
	}
	return messages
}
