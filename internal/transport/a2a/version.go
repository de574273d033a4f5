package a2a

import (
	"cmp"
	"fmt"
	"regexp"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"

	"github.com/caddybcp/caddy-bcp/internal/auth"
)

// version is what differs between the versions of A2A, but for the data of errors.
type version struct {
	name             string
	extensionsHeader string
	// Only AP2 makes tasks. Without it, send is the one method that is served, and lacking
	// has all of A2A's others.
	send, getTask, cancelTask string
	lacking                   map[string]*sdk.Error
	// result is a message or a task in answer to send, and task a task in answer to the others.
	result func(sdk.Event) any
	task   func(*sdk.Task) any
}

var (
	noStreaming    = sdk.NewError(sdk.ErrUnsupportedOperation, "This agent does not stream. It answers each message with one message.")
	noSuchTask     = sdk.NewError(sdk.ErrTaskNotFound, "There is no such task. Outside AP2, go on with contextId alone.")
	noTaskList     = sdk.NewError(sdk.ErrUnsupportedOperation, "This agent does not list tasks.")
	noPush         = sdk.NewError(sdk.ErrPushNotificationNotSupported, "This agent sends no push notifications. Orders go to the webhook in the platform's profile.")
	noExtendedCard = "This agent has only its public card."
)

var current = &version{
	name: "1.0", extensionsHeader: sdk.SvcParamExtensions, send: "SendMessage", getTask: "GetTask", cancelTask: "CancelTask",
	result: func(event sdk.Event) any { return sdk.StreamResponse{Event: event} },
	task:   func(task *sdk.Task) any { return task },
	lacking: map[string]*sdk.Error{
		"SendStreamingMessage":             noStreaming,
		"SubscribeToTask":                  noStreaming,
		"GetTask":                          noSuchTask,
		"CancelTask":                       noSuchTask,
		"ListTasks":                        noTaskList,
		"CreateTaskPushNotificationConfig": noPush,
		"GetTaskPushNotificationConfig":    noPush,
		"ListTaskPushNotificationConfigs":  noPush,
		"DeleteTaskPushNotificationConfig": noPush,
		// 1.0 keeps the error that 0.3 has here for a card that promises an extended one.
		"GetExtendedAgentCard": sdk.NewError(sdk.ErrUnsupportedOperation, noExtendedCard),
	},
}

var older = &version{
	name: "0.3", extensionsHeader: "X-" + sdk.SvcParamExtensions, send: "message/send", getTask: "tasks/get", cancelTask: "tasks/cancel",
	result: func(event sdk.Event) any {
		converted, _ := a2av0.FromV1Event(event) // it knows both kinds
		return converted
	},
	task: func(task *sdk.Task) any { return a2av0.FromV1Task(task) },
	lacking: map[string]*sdk.Error{
		"message/stream":                      noStreaming,
		"tasks/resubscribe":                   noStreaming,
		"tasks/get":                           noSuchTask,
		"tasks/cancel":                        noSuchTask,
		"tasks/pushNotificationConfig/set":    noPush,
		"tasks/pushNotificationConfig/get":    noPush,
		"tasks/pushNotificationConfig/list":   noPush,
		"tasks/pushNotificationConfig/delete": noPush,
		"agent/getAuthenticatedExtendedCard":  sdk.NewError(sdk.ErrExtendedCardNotConfigured, noExtendedCard),
	},
}

var patchNumber = regexp.MustCompile(`^(\d+\.\d+)\.\d+$`)

// versionOf returns the current version in place of one that is not supported.
func versionOf(message auth.Message) (_ *version, supported bool) {
	asked := cmp.Or(message.Header.Get(sdk.SvcParamVersion), message.Target.Query().Get(sdk.SvcParamVersion), older.name)
	asked = patchNumber.ReplaceAllString(asked, "$1")
	if asked == older.name {
		return older, true
	}
	return current, asked == current.name
}

// refuse gives the error for a method that is not served.
func (v *version) refuse(method string) error {
	if lack, known := v.lacking[method]; known {
		return lack
	}
	return sdk.NewError(sdk.ErrMethodNotFound, fmt.Sprintf(
		"A2A %s has no such method. Call %s with A2A-Version: %s, or %s without it.", v.name, current.send, current.name, older.send))
}
