package bcp

import (
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type errorResponse struct {
	Code        protocol.Code `json:"code,omitempty"`
	Content     string        `json:"content,omitempty"`
	UCP         *envelope     `json:"ucp,omitempty"`
	Messages    []message     `json:"messages,omitempty"`
	ContinueURL string        `json:"continue_url"`
}

func refusal(code, content string, severity commerce.Severity, agreement protocol.Agreement, business Business) errorResponse {
	failed := envelopeOf(agreement)
	failed.Status = "error"
	problem := commerce.Problem{Code: code, Severity: severity, Message: content}
	return errorResponse{UCP: &failed, Messages: []message{messageOf(problem, "")}, ContinueURL: business.ContinueURL}
}

// RenderRefusal writes a business outcome that leaves no resource to return.
func RenderRefusal(code, content string, agreement protocol.Agreement, business Business) ([]byte, error) {
	return wire.Marshal(refusal(code, content, commerce.Unrecoverable, agreement, business))
}

// withMessages are the failures that the specification shows with messages. They
// have both shapes.
var withMessages = map[protocol.Code]commerce.Severity{
	protocol.VersionUnsupported: commerce.Unrecoverable,
	protocol.IdentityRequired:   commerce.NeedsBuyerReview,
	protocol.InsufficientScope:  commerce.NeedsBuyerReview,
}

// RenderError writes a failure of the protocol.
func RenderError(failure *protocol.Error, dialect protocol.Dialect, business Business) ([]byte, error) {
	response := errorResponse{ContinueURL: business.ContinueURL}
	if severity, found := withMessages[failure.Code]; found {
		response = refusal(string(failure.Code), failure.Content, severity, protocol.Agreement{Dialect: dialect, Version: dialect.Current()}, business)
	}
	response.Code, response.Content = failure.Code, failure.Content
	return wire.Marshal(response)
}
