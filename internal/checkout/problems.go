package checkout

import (
	"cmp"
	"fmt"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// How a payment stands.
var (
	chooseAgain = commerce.Problem{
		Code: "payment_not_started", Severity: commerce.Info, Field: commerce.FieldPayment,
		Message: "Confira o total. Para gerar o Pix, selecione-o novamente ou conclua a compra.",
	}
	awaitingPayment = commerce.Problem{
		Code: "payment_pending", Severity: commerce.Info, Field: commerce.FieldPayment,
		Message: "Aguardando o pagamento do Pix. O pedido é confirmado assim que ele chegar.",
	}
	paymentReceived = commerce.Problem{
		Code: "payment_received", Severity: commerce.Info,
		Message: "Pagamento recebido. A loja está confirmando o pedido.",
	}
)

// How a card's payment stands.
var (
	cardProcessing = commerce.Problem{
		Code: "payment_pending", Severity: commerce.Info, Field: commerce.FieldPayment,
		Message: "O pagamento com cartão está em análise. O pedido é confirmado assim que ele for aprovado.",
	}
	cardChallenged = commerce.Problem{
		Code: commerce.CodeChallenged, Severity: commerce.NeedsBuyerInput, Field: commerce.FieldPayment,
		Message: "O banco do cartão pede uma confirmação do comprador. Abra o link para fazê-la.",
	}
	tokenMissing = commerce.Problem{
		Code: commerce.CodePaymentFailed, Field: commerce.FieldPayment,
		Message: "Envie o token do cartão em credential.token.",
	}
	handlerHidden = commerce.Problem{
		Code: commerce.CodePaymentFailed, Field: commerce.FieldPayment,
		Message: "Este meio de pagamento não vale para esta compra. Escolha outro.",
	}
	cardNotCharged = commerce.Problem{
		Code: commerce.CodePaymentFailed, Field: commerce.FieldPayment,
		Message: "O pagamento com cartão não foi concluído e nada foi cobrado. Tente novamente.",
	}
)

func declined(reason string) commerce.Problem {
	return commerce.Problem{
		Code: commerce.CodePaymentFailed, Field: commerce.FieldPayment,
		Message: cmp.Or(reason, "O cartão foi recusado. Tente outro cartão ou outro meio de pagamento."),
	}
}

func unauthenticated(outcome string) commerce.Problem {
	switch outcome {
	case "denied", "rejected":
		return declined("O banco do cartão não confirmou a identidade do comprador, e nada foi cobrado. Use outro cartão ou outro meio de pagamento.")
	case "abandoned", "canceled":
		return declined("O comprador não concluiu a confirmação com o banco, e nada foi cobrado. Tente novamente.")
	case "not_supported":
		return declined("Este cartão não permite a confirmação que o banco pede, e nada foi cobrado. Use outro cartão ou outro meio de pagamento.")
	}
	return declined("A confirmação com o banco falhou, e nada foi cobrado. Tente novamente.")
}

func expired(a *store.Attempt) commerce.Problem {
	if isCard(a) {
		return cardNotCharged
	}
	return paymentExpired
}

// Why an attempt ended.
var (
	paymentExpired = commerce.Problem{
		Code: commerce.CodePaymentExpired, Field: commerce.FieldPayment,
		Message: "O Pix expirou. Selecione Pix novamente para gerar outro.",
	}
	chargeFailed = commerce.Problem{
		Code: commerce.CodePaymentFailed, Field: commerce.FieldPayment,
		Message: "O banco da loja recusou ou removeu a cobrança. Selecione Pix novamente para gerar outra.",
	}
	wrongAmount = commerce.Problem{
		Code: commerce.CodePaymentFailed, Field: commerce.FieldPayment,
		Message: "O valor pago difere do total e será devolvido. Selecione Pix novamente para gerar outra cobrança.",
	}
	paymentReturned = commerce.Problem{
		Code: commerce.CodePaymentFailed, Field: commerce.FieldPayment,
		Message: "A loja cancelou ou não aceitou o pedido. O valor pago será devolvido.",
	}
	orderCanceled = commerce.Problem{
		Code: commerce.CodePaymentFailed, Field: commerce.FieldPayment,
		Message: "A loja cancelou o pedido antes do pagamento. Nada foi cobrado.",
	}
	orderNotPlaced = commerce.Problem{
		Code:    "order_not_placed",
		Message: "A loja não recebeu o pedido e nada foi cobrado. Tente novamente.",
	}
)

// Why a change was refused.
var (
	alreadyPaid = commerce.Problem{
		Code:    commerce.CodeCheckoutPaid,
		Message: "Esta compra já foi paga e não pode mais ser alterada nem cancelada.",
	}
	beingCompleted = commerce.Problem{
		Code:    "checkout_in_progress",
		Message: "Esta compra aguarda o pagamento e não pode ser alterada. Para mudá-la, cancele-a e comece outra.",
	}
	noSuchDestination = commerce.Problem{
		Code: commerce.CodeNoSuchDestination, Field: commerce.FieldAddress,
		Message: "Este destino não existe, e nada foi alterado. Escolha um dos destinos, pelo seu id.",
	}
	changedByBuyer = commerce.Problem{
		Code: "checkout_changed", Field: commerce.FieldTotal,
		Message: "O comprador alterou a compra pelo link e nada foi cobrado. Confira-a e conclua novamente.",
	}
	checkoutFull = commerce.Problem{
		Code: commerce.CodeInvalid, Field: commerce.FieldItem,
		Message: "O item não foi incluído: a compra chegou ao limite de linhas ou de unidades.",
	}
	alreadyCompleted = commerce.Problem{
		Code: commerce.CodeCheckoutCompleted, Severity: commerce.Unrecoverable,
		Message: "Esta compra já foi concluída e não pode mais ser alterada nem cancelada.",
	}
	alreadyCanceled = commerce.Problem{
		Code: commerce.CodeCheckoutCanceled, Severity: commerce.Unrecoverable,
		Message: "Esta compra foi cancelada ou expirou. Comece outra.",
	}
	checkoutExpired = commerce.Problem{
		Code: commerce.CodeCheckoutExpired, Severity: commerce.Info,
		Message: "O prazo para concluir esta compra terminou.",
	}
)

// Why the buyer has to go on in a browser.
var (
	finishInShop = commerce.Problem{
		Code: "checkout_in_shop", Severity: commerce.NeedsBuyerInput,
		Message: "O pagamento desta compra é feito no site da loja.",
	}
	addressByBuyer = commerce.Problem{
		Code: "fulfillment_required", Severity: commerce.NeedsBuyerInput,
		Message: "Esta compra precisa de um endereço de entrega, que deve ser informado no site da loja.",
	}
	taxIDByBuyer = commerce.Problem{
		Code: "taxpayer_id_required", Severity: commerce.NeedsBuyerInput,
		Message: "A loja exige CPF ou CNPJ, que deve ser informado no site dela.",
	}
	buyerAtWork = commerce.Problem{
		Code: "checkout_with_buyer", Severity: commerce.NeedsBuyerInput,
		Message: "O comprador abriu o link e precisa concluir a compra por lá.",
	}
	handedOver = commerce.Problem{
		Code: "checkout_handed_over", Severity: commerce.NeedsBuyerInput,
		Message: "Esta compra continua no site da loja e não pode mais ser alterada nem paga por aqui.",
	}
	approvalPending = commerce.Problem{
		Code: commerce.CodeReviewRequired, Severity: commerce.NeedsBuyerReview,
		Message: "Esta compra aguarda a aprovação de um responsável da empresa compradora.",
	}
	limitReached = commerce.Problem{
		Code: "limit_reached", Severity: commerce.NeedsBuyerInput,
		Message: "Não é possível gerar mais pedidos por aqui agora. Conclua a compra no site da loja.",
	}
	shopRefused = commerce.Problem{
		Code: "shop_refused", Severity: commerce.NeedsBuyerInput,
		Message: "A loja não aceitou esta compra por aqui. Tente no site dela.",
	}
	orderUnconfirmed = commerce.Problem{
		Code: "order_unconfirmed", Severity: commerce.NeedsBuyerReview,
		Message: "A loja não confirmou se recebeu o pedido, e nada foi cobrado. Fale com ela antes de comprar de novo.",
	}
)

func totalChanged(shown, now commerce.Money) commerce.Problem {
	return commerce.Problem{
		Code: "total_changed", Field: commerce.FieldTotal,
		Message: fmt.Sprintf("O total mudou de %s para %s e nada foi cobrado. Se o comprador concordar, conclua novamente.", shown, now),
	}
}

func moneyBack(refund *store.Refund) commerce.Problem {
	message := "Um pagamento de %s não valeu para esta compra e será devolvido."
	if refund.Status == store.RefundDone {
		message = "Um pagamento de %s não valeu para esta compra e foi devolvido."
	}
	return commerce.Problem{
		Code: "payment_refunded", Severity: commerce.Warning, Field: commerce.FieldPayment, Message: fmt.Sprintf(message, refund.Amount),
	}
}

func couponRepeated(code string) commerce.Problem {
	return commerce.Problem{
		Code: commerce.CodeCouponRepeated, Severity: commerce.Warning, Field: commerce.FieldCoupon, Key: code,
		Message: "Este cupom foi informado mais de uma vez e vale uma só.",
	}
}
