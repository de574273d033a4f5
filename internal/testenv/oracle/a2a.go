package oracle

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// AgentCard judges a card by A2A 0.3, and what remains without the members that
// only 0.3 has by A2A 1.0.
func AgentCard(body []byte) error {
	var card map[string]any
	if err := json.Unmarshal(body, &card); err != nil {
		return err
	}
	for _, name := range []string{"url", "protocolVersion", "preferredTransport", "additionalInterfaces", "security", "supportsAuthenticatedExtendedCard"} {
		delete(card, name)
	}
	schemes, _ := card["securitySchemes"].(map[string]any)
	for _, scheme := range schemes {
		members, _ := scheme.(map[string]any)
		for _, name := range []string{"type", "description", "in", "name", "scheme"} {
			delete(members, name)
		}
	}
	current, err := json.Marshal(card)
	return errors.Join(err, validateA2A("0.3", "AgentCard", body), validateA2A("1.0", "Agent Card", current))
}

// OlderA2AResponse judges a JSON-RPC response to message/send, or an error, by A2A 0.3.
func OlderA2AResponse(body []byte) error { return validateA2A("0.3", "SendMessageResponse", body) }

// A2AResponse judges a JSON-RPC response to SendMessage, or an error, by A2A 1.0.
// Its schema has no JSON-RPC and requires no member, so those rules are here.
func A2AResponse(body []byte) error {
	var response struct {
		JSONRPC string         `json:"jsonrpc"`
		Result  jsontext.Value `json:"result"`
		Error   struct {
			Data []struct {
				Type string `json:"@type"`
			} `json:"data"`
		} `json:"error"`
	}
	if err := json.Unmarshal(body, &response); err != nil {
		return err
	}
	if response.Result == nil {
		for _, detail := range response.Error.Data {
			if detail.Type == "" {
				return errors.New("a detail of the error has no @type")
			}
		}
		return validateA2A("0.3", "JSONRPCErrorResponse", body)
	}
	var result struct {
		Message struct {
			ID        string           `json:"messageId"`
			ContextID string           `json:"contextId"`
			Role      string           `json:"role"`
			Parts     []jsontext.Value `json:"parts"`
		} `json:"message"`
	}
	if err := json.Unmarshal(response.Result, &result); err != nil {
		return err
	}
	if m := result.Message; response.JSONRPC != "2.0" || m.ID == "" || m.ContextID == "" || m.Role != "ROLE_AGENT" || len(m.Parts) == 0 {
		return errors.New("not a JSON-RPC 2.0 result with an agent's message that has messageId, contextId and parts")
	}
	return validateA2A("1.0", "Send Message Response", response.Result)
}

var loadA2A = sync.OnceValues(func() (*schemas, error) {
	s := &schemas{compiler: jsonschema.NewCompiler()}
	for _, version := range []string{"0.3", "1.0"} {
		text, err := os.ReadFile(filepath.Join(sharedDir(), "spec", "a2a", version, "a2a.json"))
		if err != nil {
			return nil, err
		}
		tree, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err != nil {
			return nil, err
		}
		if err := s.compiler.AddResource("urn:a2a:"+version, tree); err != nil {
			return nil, err
		}
	}
	return s, nil
})

func validateA2A(version, definition string, body []byte) error {
	official, err := loadA2A()
	if err != nil {
		return fmt.Errorf("loading the schemas of A2A: %w", err)
	}
	return official.validate("urn:a2a:"+version+"#/definitions/"+url.PathEscape(definition), body)
}
