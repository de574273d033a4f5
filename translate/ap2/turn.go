package ap2

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// Turn is the merchant's answer, in no one version of A2A. It is stored as a reply.
type Turn struct {
	// TaskID is the checkout's id. With none, the answer is only a message.
	TaskID    string `json:"task,omitempty"`
	ContextID string `json:"context,omitempty"`
	State     State  `json:"state,omitempty"`
	// Text is for the buyer, and Status for the agent.
	Text   string         `json:"text"`
	Status jsontext.Value `json:"status"`
	// Cart and Receipt are artifacts, if they are set.
	Cart    jsontext.Value `json:"cart,omitempty"`
	Receipt jsontext.Value `json:"receipt,omitempty"`
}

// StatusKey holds a Turn's Status in a data part.
const StatusKey = "br.dev.bcp.ap2.status"

// State is how a task stands.
type State string

// The states.
const (
	InputRequired State = "input-required"
	Working       State = "working"
	Completed     State = "completed"
	Canceled      State = "canceled"
)

type status struct {
	Messages []message `json:"messages"`
	// Needs are the keys of the data parts to send next.
	Needs        []string                `json:"needs,omitempty"`
	Options      []PaymentShippingOption `json:"shipping_options,omitempty"`
	Alternatives []Alternative           `json:"alternatives,omitempty"`
	Pix          *pixCharge              `json:"pix_charge,omitempty"`
	ContinueURL  string                  `json:"continue_url,omitempty"`
	OrderURL     string                  `json:"permalink_url,omitempty"`
}

type message struct {
	Code    string `json:"code"`
	Content string `json:"content"`
}

type pixCharge struct {
	Code      string  `json:"copia_e_cola"`
	QRCode    []byte  `json:"qr_code_base64"`
	Amount    Amount  `json:"amount"`
	ExpiresAt Instant `json:"expires_at"`
}

// Alternative is another item that fits an intent.
type Alternative struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	// Price is the catalog's.
	Price Reais `json:"price,omitzero"`
}

// Scene is all that a Turn is made from.
type Scene struct {
	commerce.Checkout
	// Cart is the one that stands, or nil.
	Cart         []byte
	Alternatives []Alternative
	// Answering is the id of the PaymentMandate that has just come, or empty.
	Answering string
	Now       time.Time
}

var outsideIntent = commerce.Problem{Code: ScopeMismatch, Message: "A compra tem um item que a intenção de compra não permite."}

// RenderRefusal answers a message that makes no task.
func RenderRefusal(problem commerce.Problem) ([]byte, error) {
	return render(Turn{}, status{}, []commerce.Problem{problem}, nil)
}

// ContextOf is a task's contextId: the one that its intent came with, or else its own id.
func ContextOf(c commerce.Checkout) string { return cmp.Or(c.Mandate.Intent.Conversation, c.ID) }

// RenderTurn writes how a purchase stands.
func (s Seller) RenderTurn(scene Scene) ([]byte, error) {
	c := scene.Checkout
	turn := Turn{TaskID: c.ID, ContextID: ContextOf(c), State: InputRequired, Cart: scene.Cart}
	told, problems := status{Alternatives: scene.Alternatives}, c.Problems
	switch c.Status {
	case commerce.Completed:
		turn.State, turn.Text = Completed, "Pedido "+c.Order.Label+" confirmado."
		told.OrderURL = wire.Permalink(*c.Order, s.Origin, s.Origin)
	case commerce.Canceled:
		turn.State, turn.Text = Canceled, "Esta compra foi encerrada."
	case commerce.Completing:
		turn.State = Working
	default:
		if !s.allowsAll(c) {
			problems = append(slices.Clip(problems), outsideIntent)
		}
		if turn.Text, told.Needs = s.next(scene); slices.Contains(told.Needs, OptionKey) {
			told.Options = optionsOf(c)
		}
	}
	if !c.Status.Final() {
		told.ContinueURL = s.Origin + protocol.ContinuePath + c.Link
	}
	if charge := c.Charge; charge != nil {
		told.Pix = &pixCharge{charge.Code, charge.QRCode, brl(charge.Amount), Instant{charge.ExpiresAt}}
	}
	// The payer comes with the payment, so until one has come nothing is amiss.
	if scene.Answering == "" {
		problems = slices.DeleteFunc(slices.Clone(problems), func(p commerce.Problem) bool {
			return p.Code == commerce.CodeMissing && slices.Contains([]commerce.Field{commerce.FieldName, commerce.FieldLastName, commerce.FieldEmail, commerce.FieldPhone}, p.Field)
		})
	}
	return render(turn, told, problems, receiptOf(scene, problems))
}

// next says what the agent is to send.
func (s Seller) next(scene Scene) (text string, needs []string) {
	if scene.Cart != nil {
		if text = "Confira o carrinho, de " + scene.Quote.Total.String() + ", e autorize o pagamento."; s.pricesByMethod(scene.Checkout) && len(s.Handlers) > 1 {
			text += " O preço depende do meio de pagamento: para outro, envie " + methodKey + "."
		}
		return text, []string{PaymentKey}
	}
	for _, problem := range scene.Problems {
		switch {
		case !problem.Blocks():
		case problem.Field == commerce.FieldShippingOption:
			needs = append(needs, OptionKey)
		case problem.Field.OfDelivery():
			needs = append(needs, AddressKey)
		}
	}
	if s.IsPriced(scene.Checkout) {
		return "O carrinho mudou ou expirou. Envie a intenção de compra outra vez para receber um novo.", []string{IntentKey}
	}
	return "", slices.Compact(needs)
}

// receiptOf is nil until a payment has ended.
func receiptOf(scene Scene, problems []commerce.Problem) *paymentReceipt {
	c := scene.Checkout
	receipt := &paymentReceipt{MandateID: cmp.Or(scene.Answering, c.Mandate.Reference), Timestamp: Instant{scene.Now.Truncate(time.Second)}, PaymentID: c.ID, Amount: brl(c.Quote.Total)}
	i := slices.IndexFunc(problems, func(p commerce.Problem) bool {
		return p.Blocks() && p.Code != commerce.CodeChallenged && (scene.Answering != "" || p.Field == commerce.FieldPayment)
	})
	switch order := c.Order; {
	case order != nil && c.Mandate.Reference != "":
		receipt.MandateID, receipt.PaymentID, receipt.Method.Name = c.Mandate.Reference, cmp.Or(order.PaymentID, order.ID), c.Terms.HandlerID()
		receipt.Status = paymentStatus{MerchantID: order.ID, PSPID: order.PaymentID}
	case i < 0 || receipt.MandateID == "":
		return nil
	case problems[i].Field == commerce.FieldPayment:
		receipt.Status.Failure = problems[i].Message
	default:
		receipt.Status.Error = problems[i].Message
	}
	return receipt
}

func render(turn Turn, told status, problems []commerce.Problem, receipt *paymentReceipt) (_ []byte, err error) {
	var sentences []string
	for _, problem := range problems {
		told.Messages, sentences = append(told.Messages, message{problem.Code, problem.Message}), append(sentences, problem.Message)
	}
	turn.Text = strings.TrimSpace(strings.Join(append(sentences, turn.Text), " "))
	if turn.Status, err = wire.Marshal(told); err == nil && receipt != nil {
		turn.Receipt, err = wire.Marshal(receipt)
	}
	if err != nil {
		return nil, err
	}
	return wire.Marshal(turn)
}
