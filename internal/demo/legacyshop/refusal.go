package legacyshop

type errorCode string

const (
	errToken           errorCode = "TOKEN_INVALIDO"
	errUnavailable     errorCode = "INDISPONIVEL"
	errMalformed       errorCode = "REQUISICAO_INVALIDA"
	errQuantity        errorCode = "QTD_INVALIDA"
	errNoItems         errorCode = "SEM_ITENS"
	errNoSuchProduct   errorCode = "NAO_EXISTE"
	errOutOfStock      errorCode = "SEM_ESTOQUE"
	errNoDelivery      errorCode = "SEM_ENTREGA"
	errNoStreet        errorCode = "SEM_ENDERECO"
	errAge             errorCode = "MAIORIDADE"
	errIncompleteBuyer errorCode = "CLIENTE_INCOMPLETO"
	errNoSuchOrder     errorCode = "PEDIDO_NAO_EXISTE"
	errOrderCanceled   errorCode = "PEDIDO_CANCELADO"
	errOrderPaid       errorCode = "PEDIDO_PAGO"
	errNotWaiting      errorCode = "PEDIDO_ENCERRADO"
	errDeclined        errorCode = "CARTAO_RECUSADO"
)

var messages = map[errorCode]string{
	errToken:           "Token ausente ou inválido.",
	errUnavailable:     "Sistema em manutenção.",
	errMalformed:       "Não foi possível ler a requisição.",
	errQuantity:        "A quantidade deve ser um número inteiro maior que zero.",
	errNoItems:         "O pedido não tem itens.",
	errNoSuchProduct:   "Produto não encontrado.",
	errOutOfStock:      "Produto sem estoque suficiente.",
	errNoDelivery:      "Não há entrega para este endereço com o frete informado.",
	errNoStreet:        "Informe o endereço de entrega.",
	errAge:             "Confirme que você tem 18 anos ou mais, no site da loja.",
	errIncompleteBuyer: "Informe o nome e o e-mail do cliente.",
	errNoSuchOrder:     "Pedido não encontrado.",
	errOrderCanceled:   "O pedido foi cancelado.",
	errOrderPaid:       "O pedido já foi pago.",
	errNotWaiting:      "O pedido não aguarda pagamento.",
	errDeclined:        "O cartão foi recusado pelo emissor.",
}

// refusal is the body of an API call that failed, usually inside a 200.
type refusal struct {
	OK      bool      `json:"ok"`
	Code    errorCode `json:"erro"`
	Message string    `json:"mensagem"`
	Item    string    `json:"codigo,omitempty"`
}

func refuse(code errorCode) *refusal { return refuseItem(code, "") }

func refuseItem(code errorCode, item string) *refusal {
	return &refusal{Code: code, Message: messages[code], Item: item}
}
