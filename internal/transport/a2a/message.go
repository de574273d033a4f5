package a2a

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
)

// message is one from the platform, in either version. Protobuf's JSON also allows
// message_id for messageId; two spellings of one member are refused.
type message struct {
	ID        string `json:"messageId,case:ignore"`
	ContextID string `json:"contextId,case:ignore"`
	TaskID    string `json:"taskId,case:ignore"`
	Role      any    `json:"role"`
	Parts     []part `json:"parts"`
}

// part is known by its content, since UCP's examples say "type" as well as "kind".
type part struct {
	Text *string `json:"text"`
	Data members `json:"data"`
}

// members is a JSON object whose values are as they were sent.
type members map[string]jsontext.Value

func readMessage(params jsontext.Value) (message, error) {
	var request struct {
		Message       message `json:"message"`
		Configuration struct {
			Push      members `json:"taskPushNotificationConfig,case:ignore"`
			OlderPush members `json:"pushNotificationConfig"`
		} `json:"configuration"`
	}
	if params.Kind() != '{' {
		return message{}, invalidParams("params must be an object with a message.")
	}
	if err := json.Unmarshal(params, &request); err != nil {
		return message{}, invalidParams("params cannot be read: %.300v.", err)
	}
	m := request.Message
	switch {
	case m.ID == "":
		return m, invalidParams("params.message needs a messageId, by which a retry is known.")
	// Protobuf's JSON may give an enum as its number.
	case m.Role != string(sdk.MessageRoleUser) && m.Role != "user" && m.Role != 1.0:
		return m, invalidParams("params.message.role must be ROLE_USER, or user in A2A 0.3.")
	case len(m.Parts) == 0:
		return m, invalidParams("params.message needs at least one part.")
	case slices.ContainsFunc(m.Parts, func(p part) bool { return p.Text == nil && p.Data == nil }):
		return m, sdk.NewError(sdk.ErrUnsupportedContentType, "Each part must have data or text. This agent takes no files.")
	case request.Configuration.Push != nil || request.Configuration.OlderPush != nil:
		return m, noPush
	}
	return m, nil
}

func invalidParams(format string, args ...any) error {
	return sdk.NewError(sdk.ErrInvalidParams, fmt.Sprintf(format, args...))
}
