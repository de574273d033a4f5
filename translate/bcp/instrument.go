package bcp

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// longestToken leaves room for a wallet's signed and encrypted payload.
const longestToken = 32 << 10

type paymentRequest struct {
	Instruments []instrumentRequest `json:"instruments"`
}

type instrumentRequest struct {
	ID           string  `json:"id"`
	HandlerID    string  `json:"handler_id"`
	Type         string  `json:"type"`
	Selected     *bool   `json:"selected"`
	Installments float64 `json:"installments"`
	// These two have any shape that a handler gives them.
	Display    jsontext.Value `json:"display"`
	Credential jsontext.Value `json:"credential"`
}

func (i instrumentRequest) chosen() bool { return i.Selected == nil || *i.Selected }

// member is a text of an object, or the JSON of any other value that it has.
func member(object jsontext.Value, name string) (text string) {
	var members map[string]jsontext.Value
	if json.Unmarshal(object, &members) == nil && json.Unmarshal(members[name], &text) != nil {
		return string(members[name])
	}
	return text
}

func readPayment(change *commerce.Change, payment paymentRequest, agreement protocol.Agreement) {
	if refusal := choose(change, payment.Instruments, agreement.Handlers); refusal != "" {
		change.Problems = append(change.Problems, commerce.Problem{Code: commerce.CodePaymentFailed, Field: commerce.FieldPayment, Message: refusal})
	}
}

func choose(change *commerce.Change, instruments []instrumentRequest, handlers []protocol.Handler) (refusal string) {
	var examples []string
	for _, handler := range handlers {
		examples = append(examples, fmt.Sprintf(`{"handler_id": %q, "type": %q}`, handler.ID, handler.Instruments[0]))
	}
	how := strings.Join(examples, " ou ")
	if len(handlers) == 0 {
		return "Esta loja não aceita por aqui nenhum meio de pagamento que a plataforma ofereça."
	}
	if len(instruments) != 1 {
		return "Envie exatamente um instrumento de pagamento: " + how + "."
	}
	sent := instruments[0]
	i := slices.IndexFunc(handlers, func(h protocol.Handler) bool {
		return h.ID == sent.HandlerID && slices.Contains(h.Instruments, sent.Type)
	})
	if i < 0 {
		return "Este meio de pagamento não é aceito. Use " + how + "."
	}
	takes := handlers[i].Card
	if takes == nil {
		change.Pix = &commerce.PixChoice{InstrumentID: sent.ID}
		return ""
	}
	card := commerce.Card{
		Token: commerce.Secret(member(sent.Credential, "token")), TokenType: member(sent.Credential, "type"),
		Brand: strings.ToLower(member(sent.Display, "brand")), Installments: cmp.Or(int(sent.Installments), 1),
	}
	if len(card.Token) > longestToken || len(card.TokenType)+len(card.Brand) > 255 {
		return "A credencial do cartão é longa demais."
	}
	if refusal := wire.RefuseCard(card, takes); refusal != "" {
		return refusal
	}
	change.Card = &commerce.CardChoice{Instrument: commerce.Instrument{HandlerID: sent.HandlerID, ID: sent.ID}, Card: card}
	return ""
}
