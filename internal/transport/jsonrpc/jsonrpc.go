// Package jsonrpc reads and writes the JSON-RPC 2.0 that MCP and A2A travel in. What
// a request carries stays as it was sent: no number is rounded on the way.
package jsonrpc

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
)

// Code is the number of an error.
type Code int

// The codes of JSON-RPC itself.
const (
	ParseError     Code = -32700
	InvalidRequest Code = -32600
	MethodNotFound Code = -32601
	InvalidParams  Code = -32602
	InternalError  Code = -32603
	// ServerError is the first of those that an application may define. BCP and UCP
	// give it to most of their failures.
	ServerError Code = -32000
)

const version = "2.0"

// Request is a call or, with no ID, a notification.
type Request struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Method  string         `json:"method"`
	Params  jsontext.Value `json:"params,omitzero"`
}

// Error is the error member of a response.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitzero"`
}

// Parse reads one request. It matches names exactly, and refuses one that comes twice
// in any object, so that no two readers can disagree on what was signed. With an
// error, the request has the ID if that could be read.
func Parse(body []byte) (request Request, _ *Error) {
	var whole jsontext.Value
	if err := json.Unmarshal(body, &whole); err != nil {
		return Request{}, &Error{Code: ParseError, Message: fmt.Sprintf("The body is not valid JSON: %.300v.", err)}
	}
	if whole.Kind() == '[' {
		return Request{}, &Error{Code: InvalidRequest, Message: "Send one message in each request, not a batch: each call has its own signature and HTTP status."}
	}
	err := json.Unmarshal(whole, &request)
	if kind := request.ID.Kind(); request.ID != nil && kind != '"' && kind != '0' {
		return Request{}, &Error{Code: InvalidRequest, Message: "The JSON-RPC id must be a string or a number."}
	}
	if err != nil || request.Version != version || request.Method == "" {
		return request, &Error{Code: InvalidRequest, Message: `The body must be an object with "jsonrpc": "2.0" and a method.`}
	}
	return request, nil
}

type response struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Result  any            `json:"result,omitzero"`
	Error   *Error         `json:"error,omitzero"`
}

// Respond writes a response with a result or an error. A missing id is left out, as MCP
// has it. JSON-RPC itself asks for null.
func Respond(id jsontext.Value, result any, failure *Error) ([]byte, error) {
	return json.Marshal(response{version, id, result, failure}, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}
