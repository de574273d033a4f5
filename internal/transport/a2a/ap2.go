package a2a

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json/jsontext"
	"encoding/json/v2"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/ap2"
)

const ap2Instructions = "Send " + ap2.IntentKey + " in a data part, and the reply is a task. While its status needs them, send " +
	ap2.AddressKey + " and " + ap2.OptionKey + " with its taskId. It then has " + ap2.CartKey + " as an artifact. Answer that with " +
	ap2.PaymentKey + ", and read the task until it has " + ap2.ReceiptKey + "."

// longestContextID bounds what is stored in order to be said back.
const longestContextID = 512

func (m message) isAP2() bool {
	for _, part := range m.Parts {
		for key := range part.Data {
			if ap2.IsKey(key) {
				return true
			}
		}
	}
	return m.TaskID != ""
}

func (x *exchange) converseInAP2(ctx context.Context, received message) (any, error) {
	if len(received.ContextID) > longestContextID {
		return nil, invalidParams("params.message.contextId is longer than %d bytes.", longestContextID)
	}
	body, err := merge(received.Parts, x.pipeline.Dialect)
	if err != nil {
		return nil, err
	}
	request := pipeline.Request{
		Operation: protocol.SendMandate, ResourceID: received.TaskID, Conversation: conversationOf(received.ContextID), ContextID: received.ContextID,
		IdempotencyKey: "a2a " + digest(received.ContextID, received.ID),
	}
	if request.Payload, err = canonical(body); err != nil {
		return nil, err
	}
	turn, err := x.takeTurn(ctx, request)
	if err != nil {
		return nil, err
	}
	if turn.TaskID == "" {
		turn.ContextID = cmp.Or(received.ContextID, rand.Text())
		return x.version.result(messageOf(turn)), nil
	}
	return x.version.result(taskOf(turn)), nil
}

// actOnTask reads or cancels a task.
func (x *exchange) actOnTask(ctx context.Context) (any, error) {
	var params struct {
		ID string `json:"id"`
	}
	if json.Unmarshal(x.call.Params, &params) != nil || params.ID == "" {
		return nil, invalidParams("params needs the task's id.")
	}
	request := pipeline.Request{Operation: protocol.GetCheckout, ResourceID: params.ID}
	if x.call.Method == x.version.cancelTask {
		request.Operation = protocol.CancelCheckout
	}
	turn, err := x.takeTurn(ctx, request)
	if err != nil {
		return nil, err
	}
	if request.Operation == protocol.CancelCheckout && turn.State != ap2.Canceled {
		return nil, sdk.NewError(sdk.ErrTaskNotCancelable, "The purchase has been paid.")
	}
	return x.version.task(taskOf(turn)), nil
}

func (x *exchange) takeTurn(ctx context.Context, request pipeline.Request) (turn ap2.Turn, _ error) {
	request.Message = x.http
	switch reply := x.pipeline.HandleAP2(ctx, request); reply.Failure {
	case nil:
		err := json.Unmarshal(reply.Body, &turn)
		return turn, err
	case pipeline.ErrNoTask:
		return turn, noSuchTask
	case pipeline.ErrOtherContext:
		return turn, invalidParams("%s", reply.Failure.Content)
	default:
		return turn, failed(reply)
	}
}

var taskStates = map[ap2.State]sdk.TaskState{
	ap2.InputRequired: sdk.TaskStateInputRequired, ap2.Working: sdk.TaskStateWorking, ap2.Completed: sdk.TaskStateCompleted, ap2.Canceled: sdk.TaskStateCanceled,
}

func messageOf(turn ap2.Turn) *sdk.Message {
	return &sdk.Message{
		ID: digest(turn.ContextID, turn.TaskID, turn.Text, string(turn.Status)), ContextID: turn.ContextID, TaskID: sdk.TaskID(turn.TaskID), Role: sdk.MessageRoleAgent,
		Extensions: []string{ap2URI}, Parts: sdk.ContentParts{sdk.NewTextPart(turn.Text), dataPart(ap2.StatusKey, turn.Status)},
	}
}

func taskOf(turn ap2.Turn) *sdk.Task {
	task := &sdk.Task{ID: sdk.TaskID(turn.TaskID), ContextID: turn.ContextID, Status: sdk.TaskStatus{State: taskStates[turn.State], Message: messageOf(turn)}}
	add := func(id, name, key string, object jsontext.Value) {
		if len(object) > 0 {
			task.Artifacts = append(task.Artifacts, &sdk.Artifact{
				ID: sdk.ArtifactID(id), Name: name, Extensions: []string{ap2URI}, Parts: sdk.ContentParts{dataPart(key, object)},
			})
		}
	}
	add(digest(string(turn.Cart)), "CartMandate", ap2.CartKey, turn.Cart)
	// A receipt is dated when it is read, and must not pass for a second payment's.
	add(digest(turn.TaskID, ap2.ReceiptKey), "PaymentReceipt", ap2.ReceiptKey, turn.Receipt)
	return task
}
