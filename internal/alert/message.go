package alert

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Message is an alert as its receivers get it. It holds no buyer data.
type Message struct {
	// ID is the same on every channel and every try.
	ID string `json:"id"`
	// Topic is money, credentials or certificate.
	Topic    string    `json:"topic"`
	Kind     string    `json:"kind"`
	Shop     string    `json:"shop"`
	ShopURL  string    `json:"shop_url"`
	RaisedAt time.Time `json:"raised_at"`
	// Summary is for the merchant, in Portuguese, and Detail for whoever runs the gateway.
	Summary string `json:"summary"`
	Detail  string `json:"detail"`

	Checkout  string `json:"checkout,omitempty"`
	Reference string `json:"reference,omitempty"`
	ShopOrder string `json:"shop_order,omitempty"`
	// Amount is the purchase's total, in centavos.
	Amount int64 `json:"amount,omitzero"`
}

// Data has the members of the JSON, those that are empty too.
func (m Message) Data() map[string]any {
	return map[string]any{
		"id": m.ID, "topic": m.Topic, "kind": m.Kind, "shop": m.Shop, "shop_url": m.ShopURL, "raised_at": m.RaisedAt.Format(time.RFC3339),
		"summary": m.Summary, "detail": m.Detail, "checkout": m.Checkout, "reference": m.Reference, "shop_order": m.ShopOrder, "amount": m.Amount,
	}
}

func (m Message) note() string {
	return fmt.Sprintf("Atenção, compra de %s feita por agente: %s", commerce.Money(m.Amount), m.Summary)
}

func idOf(job store.AlertJob) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q%q%q%q%d", job.ShopID, job.CheckoutID, job.Subject, job.CaseKind, job.Ticket)))
}

func messageOf(job store.AlertJob, alert store.Alert, attempt *store.Attempt, shop config.Shop) Message {
	m := Message{
		ID: idOf(job), Topic: "money", Kind: alert.Kind, Shop: job.ShopID, ShopURL: shop.URL, RaisedAt: alert.RaisedAt.Truncate(time.Second),
		Summary: summaries[alert.Kind], Detail: alert.Detail, Checkout: alert.CheckoutID,
	}
	switch alert.Kind {
	case store.KindShopMisconfigured, store.KindPSPMisconfigured:
		m.Topic = "credentials"
	case store.KindCertificateEnding:
		m.Topic = "certificate"
	}
	if attempt != nil {
		m.Reference, m.ShopOrder, m.Amount = attempt.Reference, attempt.ShopOrderID, int64(attempt.Amount)
	}
	return m
}

// attemptOf finds the attempt that a case's subject is, or is a refund of.
func attemptOf(c *store.Checkout, subject string) *store.Attempt {
	for _, a := range c.Attempts {
		if a.Reference == subject || slices.ContainsFunc(a.Refunds, func(r *store.Refund) bool { return r.ID == subject }) {
			return a
		}
	}
	return nil
}

// concernsMoney is false of a failing call where no money can be waiting. Otherwise one
// revoked key would cause an alert for each charge that is still watched.
func concernsMoney(kind string, a *store.Attempt) bool {
	switch kind {
	case "attempt_stalled":
		return a != nil && (a.Phase == store.Paid || a.Phase == store.Voiding || len(a.Payments) > 0)
	case "charge_unreadable":
		return a != nil && (a.Phase == store.Open || a.Phase == store.Voiding)
	}
	return true
}

const keepsTrying = " O sistema continua tentando; se não passar, avise quem administra o servidor."

var summaries = map[string]string{
	store.KindShopMisconfigured: "A loja recusa as credenciais do gateway, ou ele está mal configurado. Agentes podem não conseguir comprar. Avise quem administra o servidor.",
	store.KindPSPMisconfigured:  "O provedor de pagamentos recusa as credenciais do gateway, ou ele está mal configurado. Agentes podem não conseguir pagar. Avise quem administra o servidor.",
	store.KindCertificateEnding: "O certificado usado com o provedor de pagamentos vence em menos de 30 dias, ou já venceu. Sem ele não há Pix. Peça um novo ao provedor.",

	"attempt_stalled":       "A compra parou no meio, e o comprador pode já ter pago. Não cancele o pedido." + keepsTrying,
	"charge_unreadable":     "O provedor de pagamentos não informa se a cobrança foi paga. Não envie nem cancele o pedido." + keepsTrying,
	"charge_unwatched":      "A conta de recebimento mudou, e não se sabe se a cobrança cancelada foi paga com atraso. Veja o extrato da conta antiga e, se foi, devolva o valor por lá.",
	"refund_stalled":        "Uma devolução ainda não foi concluída ou registrada na loja. Não a repita por conta própria." + keepsTrying,
	"refund_failed":         "O provedor de pagamentos recusou uma devolução, e o comprador não recebeu o valor. Confira o saldo e devolva-o pelo provedor.",
	"refund_not_recorded":   "Um valor voltou ao comprador, e a loja não aceitou o registro. Anote a devolução no pedido.",
	"paid_order_undone":     "O pedido foi cancelado ou estornado na loja, e o pagamento não voltou ao comprador. Se o valor é devido, devolva-o.",
	"paid_in_shop_too_late": "A loja recebeu o pagamento depois de a compra ter sido dada como cancelada. Devolva o valor ou avise o comprador de que o pedido vale.",
	"payment_returned":      "O pagamento voltou ao comprador, e o pedido continua valendo. Confira-o antes de enviar.",
	"payment_disputed":      "O pagamento foi contestado, e o banco retirou o valor. Segure o envio e responda à contestação no provedor de pagamentos.",
	"return_reversed":       "Um valor que tinha sido devolvido está de novo na conta. Se ele é devido ao comprador, devolva-o outra vez.",
	"order_not_canceled":    "O agente não pagou o pedido, mas ele não pôde ser cancelado ou aparece como pago. Confira o pagamento antes de enviar.",
	"order_total_edited":    "O total do pedido mudou na loja, e o comprador pagou o valor combinado antes. Acerte a diferença com ele.",
	"order_missing":         "O pedido não está mais na loja, e por isso o pagamento está sendo devolvido. Confirme que ele não será enviado.",
	"order_not_marked_paid": "O comprador pagou, e a loja mostra o pedido como não pago. Marque-o como pago.",
	"order_already_paid":    "O pedido já constava como pago quando chegou o pagamento do agente. Se o comprador pagou duas vezes, devolva um dos pagamentos.",
}
