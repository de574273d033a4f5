package pixtest

import (
	"net/http"
	"regexp"
	"time"
)

// quirks are a PSP's demands and its departures from the standard. They are
// stated apart from the presets of package bacen, which they are there to judge.
type quirks struct {
	basePath, tokenPath string

	// tokenAuth is "basic" or "body", and tokenType a content type; "" takes any.
	tokenAuth, tokenType string
	tokenLife            time.Duration
	needsScope, noSecret bool

	// Every API call must have those of these that are named.
	clientIDHeader, requestIDHeader, appKeyQuery string

	// statuses replaces the status of an operation's success.
	statuses      map[string]int
	webhookStatus int
	// errorReply, if set, rewrites each error of the API.
	errorReply func(problemDetails) reply

	refusesRepeats, hidesPaidCode, saysBRCode, probesWebhook bool
	// periodLimit, if set, is the length that a list's period must stay below.
	periodLimit      time.Duration
	emptyListIsError bool
	// creationLag is taken off the time of a charge's creation, which is still marked Z.
	creationLag time.Duration
}

const (
	formType = "application/x-www-form-urlencoded"
	jsonType = "application/json"
)

var imitations = map[string]quirks{
	"": {basePath: "/v2", tokenPath: "/oauth/token"},
	"efi": {
		basePath: "/v2", tokenPath: "/oauth/token", tokenAuth: "basic", tokenType: jsonType,
		errorReply: efiError, refusesRepeats: true, hidesPaidCode: true, probesWebhook: true, webhookStatus: http.StatusCreated,
	},
	"inter": {
		basePath: "/pix/v2", tokenPath: "/oauth/v2/token", tokenAuth: "body", tokenType: formType, needsScope: true,
		errorReply: interError, webhookStatus: http.StatusNoContent,
	},
	"bb": {
		basePath: "/pix/v2", tokenPath: "/oauth/token", tokenAuth: "basic", tokenType: formType, needsScope: true,
		appKeyQuery: "gw-dev-app-key", statuses: map[string]int{"create": http.StatusOK, "remove": http.StatusCreated},
		errorReply: bbError, periodLimit: 5 * 24 * time.Hour, emptyListIsError: true,
	},
	"itau": {
		basePath: "/regulatorio-pix/v2", tokenPath: "/api/oauth/token", tokenAuth: "body", tokenType: formType, tokenLife: 5 * time.Minute,
		clientIDHeader: "x-itau-apikey", requestIDHeader: "x-itau-correlationID", creationLag: 3 * time.Hour,
	},
	"sicoob": {
		basePath: "/pix/api/v2", tokenPath: "/auth/realms/cooperado/protocol/openid-connect/token", tokenAuth: "body", tokenType: formType,
		needsScope: true, noSecret: true, clientIDHeader: "client_id", saysBRCode: true, statuses: map[string]int{"refund": http.StatusOK},
	},
	"sicredi": {
		basePath: "/api/v2", tokenPath: "/oauth/token", tokenAuth: "basic", tokenType: formType, needsScope: true,
		statuses: map[string]int{"refund": http.StatusOK},
	},
}

var uuidPattern = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// checkExtras demands what the PSP wants on every call, besides the token.
func (b *Bank) checkExtras(r *http.Request) (refusal reply, ok bool) {
	switch q := b.quirks; {
	case q.appKeyQuery != "" && r.URL.Query().Get(q.appKeyQuery) != b.appKey:
		return jsonReply(http.StatusUnauthorized, struct {
			Status  int    `json:"statusCode"`
			Error   string `json:"error"`
			Message string `json:"message"`
		}{http.StatusUnauthorized, "Unauthorized", "Chave de aplicação inválida."}), false
	case q.clientIDHeader != "" && r.Header.Get(q.clientIDHeader) != clientID:
		return problem(http.StatusForbidden, "AcessoNegado", "Falta o cabeçalho "+q.clientIDHeader+"."), false
	case q.requestIDHeader != "" && !uuidPattern.MatchString(r.Header.Get(q.requestIDHeader)):
		return rejection("RequisicaoInvalida", q.requestIDHeader, "Deve ser um UUID."), false
	}
	return reply{}, true
}

// reword turns the standard's reply into the PSP's.
func (q quirks) reword(operation string, answer reply) reply {
	if answer.problem != nil && q.errorReply != nil {
		return q.errorReply(*answer.problem)
	}
	if status, ok := q.statuses[operation]; ok && answer.status < http.StatusMultipleChoices {
		answer.status = status
	}
	return answer
}
