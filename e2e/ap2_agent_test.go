package e2e

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

const (
	ap2Extension = "https://github.com/google-agentic-commerce/ap2/tree/v0.1"
	intentPart   = "ap2.mandates.IntentMandate"
	cartPart     = "ap2.mandates.CartMandate"
	paymentPart  = "ap2.mandates.PaymentMandate"
	receiptPart  = "ap2.PaymentReceipt"
	addressPart  = "contact_picker.ContactAddress"
	optionPart   = "payment_request.PaymentShippingOption"
	methodPart   = "payment_request.PaymentMethodData"
)

// ap2Agent is a shopping agent of AP2 v0.1.
type ap2Agent struct {
	a2aPeer
	*ap2Site
	t   *testing.T
	uri string
}

func (s *ap2Site) newAgent(version string) ap2Agent {
	return ap2Agent{s.newPlatform().overA2A(version), s, s.t, ap2Extension}
}

// ap2Turn is a task or a message, whichever version of A2A has wrapped it.
type ap2Turn struct {
	rpc reply
	// state is spelled as in A2A 0.3. It and id are empty for a message.
	id, context, state  string
	artifactIDs         string
	told, cart, receipt reply
}

func (a ap2Agent) invoke(call object) (turn ap2Turn) {
	a.t.Helper()
	request, body := a.request(call)
	request.Header.Set(a.extensionsHeader(), a.uri)
	turn.rpc = a.pastReload(a.roundTrip, a.sign(request, body))
	within := func(value any) reply {
		encoded, err := json.Marshal(value)
		check(a.t, err)
		return parse(a.t, turn.rpc.status, nil, encoded)
	}
	result, _ := turn.rpc.object()["result"].(object)
	sent := call["method"] == "SendMessage"
	if sent && result != nil {
		if result, _ = result["task"].(object); result == nil {
			result = turn.rpc.object()["result"].(object)["message"].(object)
		}
	}
	whole, message := within(result), result
	switch status, isTask := result["status"].(object); {
	case isTask:
		conforms(a.t, func(task []byte) error { return oracle.A2ATask(a.a2aVersion, task) }, whole.body)
		message = status["message"].(object)
	case a.a2aVersion == "0.3":
		conforms(a.t, oracle.OlderA2AResponse, turn.rpc.body)
	default:
		conforms(a.t, oracle.A2AResponse, turn.rpc.body)
	}
	turn.id, turn.context, turn.artifactIDs = whole.text("id"), whole.text("contextId"), whole.text("artifacts/*/artifactId")
	turn.state = strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(whole.text("status/state"), "TASK_STATE_")), "_", "-")
	data := object{}
	artifacts, _ := result["artifacts"].([]any)
	for _, holder := range append(artifacts, message) {
		parts, _ := holder.(object)["parts"].([]any)
		for _, part := range parts {
			members, _ := part.(object)["data"].(object)
			data = with(data, members)
		}
	}
	turn.told, turn.cart, turn.receipt = within(data["br.dev.bcp.ap2.status"]), within(data[cartPart]), within(data[receiptPart])
	return turn
}

// expect checks the state, and that the messages have some codes.
func (turn ap2Turn) expect(state string, codes ...string) ap2Turn {
	t := turn.rpc.t
	t.Helper()
	for _, code := range append(codes, "") {
		if turn.state != state || turn.rpc.text("error") != "" || !strings.Contains(turn.told.text("messages/*/code"), code) {
			t.Fatalf("want the state %q with the codes %q; got %.3000s", state, codes, turn.rpc.body)
		}
	}
	return turn
}

func (turn ap2Turn) expectNoCart() ap2Turn {
	turn.rpc.t.Helper()
	turn.cart.expect("#", "0")
	return turn
}

// messageIn is a new message in a task, or in none if that is zero.
func (a ap2Agent) messageIn(task ap2Turn, contents ...any) object {
	call := a.message(task.context, newKey(), contents...)
	if task.id != "" {
		call["params"].(object)["message"].(object)["taskId"] = task.id
	}
	return call
}

func (a ap2Agent) tell(task ap2Turn, contents ...any) ap2Turn {
	a.t.Helper()
	return a.invoke(a.messageIn(task, contents...))
}

func intending(description string, changes object) object {
	return object{intentPart: with(object{
		"user_cart_confirmation_required": true, "natural_language_description": description, "intent_expiry": time.Now().Add(time.Hour).Format(time.RFC3339),
	}, changes)}
}

func (a ap2Agent) intend(description string, changes object, more ...any) ap2Turn {
	a.t.Helper()
	return a.tell(ap2Turn{}, append(more, intending(description, changes))...)
}

func (a ap2Agent) getTask(id string) ap2Turn {
	a.t.Helper()
	return a.invoke(object{"jsonrpc": "2.0", "id": 1, "method": a.pick("tasks/get", "GetTask"), "params": object{"id": id}})
}

func (a ap2Agent) cancelTask(id string) ap2Turn {
	a.t.Helper()
	return a.invoke(object{"jsonrpc": "2.0", "id": 1, "method": a.pick("tasks/cancel", "CancelTask"), "params": object{"id": id}})
}

// paymentFor is the contents of a PaymentMandate, with changes to its payment_response.
func paymentFor(task ap2Turn, method, token string, changes object) object {
	request := task.cart.object()["contents"].(object)["payment_request"].(object)
	details := request["details"].(object)
	response := object{
		"request_id": details["id"], "method_name": method, "details": object{"token": token},
		"shipping_address": request["shipping_address"], "shipping_option": nil, "payer_name": "Ana Silva", "payer_email": "ana@example.com", "payer_phone": nil,
	}
	if options, _ := details["shipping_options"].([]any); len(options) > 0 {
		response["shipping_option"] = options[0]
	}
	return object{
		"payment_mandate_id": newKey(), "payment_details_id": details["id"], "payment_details_total": details["total"],
		"payment_response": with(response, changes), "merchant_agent": "Loja Exemplo", "timestamp": "2026-08-26T19:36:36.377022+00:00",
	}
}

// covering has the claims of a key binding over some objects.
func (a ap2Agent) covering(objects ...any) object {
	var hashes []string
	for _, each := range objects {
		hashes = append(hashes, a.wallet.Hash(a.t, each))
	}
	return with(a.binding(), object{"transaction_data": hashes})
}

func (a ap2Agent) authorization(cart, contents any) string {
	a.t.Helper()
	return a.wallet.Present(a.t, a.buyerKey, a.credential(a.t, a.issuerKey, nil), a.covering(cart, contents))
}

func paymentMandate(contents object, authorization string) object {
	return object{paymentPart: object{"payment_mandate_contents": contents, "user_authorization": authorization}}
}

func (a ap2Agent) authorized(task ap2Turn, contents object) object {
	a.t.Helper()
	return paymentMandate(contents, a.authorization(jsontext.Value(task.cart.body), contents))
}

func (a ap2Agent) payBy(task ap2Turn, method, token string) ap2Turn {
	a.t.Helper()
	return a.tell(task, a.authorized(task, paymentFor(task, method, token, nil)))
}
