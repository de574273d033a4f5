package console

import "slices"

// explanation tells a merchant what a kind of case means, and what to do.
type explanation struct{ Kind, Title, Meaning, Advice string }

const (
	keepsTrying = "O sistema continua tentando. Se não passar, avise quem administra o servidor."
	tellTheHost = "Avise quem administra o servidor."
)

// explanations are in the order of the page: first what may cost money or goods.
var explanations = []explanation{
	{"payment_disputed", "Pagamento contestado", "O banco retirou o dinheiro de um pedido.",
		"Segure o envio e responda à contestação no seu provedor de pagamentos."},
	{"payment_returned", "Pagamento devolvido, pedido ativo", "O dinheiro voltou ao comprador, e a loja ainda pode mostrar o pedido como pago.",
		"Confira o pedido antes de enviar."},
	{"refund_failed", "Devolução recusada", "O provedor de pagamentos recusou uma devolução, e o comprador não recebeu o dinheiro.",
		"Confira o saldo da conta e devolva o valor pelo provedor."},
	{"paid_order_undone", "Pedido desfeito sem devolução", "Um pedido pago foi cancelado ou estornado na loja, e o dinheiro não voltou ao comprador.",
		"Se o valor é devido, devolva-o pelo provedor de pagamentos ou peça a devolução a quem administra o servidor."},
	{"order_already_paid", "Pedido pago duas vezes", "O pedido já constava como pago na loja quando chegou o pagamento feito pelo agente.",
		"Se o comprador pagou duas vezes, devolva um dos pagamentos."},
	{"paid_in_shop_too_late", "Pagamento depois do cancelamento", "A loja recebeu o pagamento de uma compra que já tinha sido dada como cancelada.",
		"Devolva o valor pela loja ou avise o comprador de que o pedido está valendo."},
	{"order_not_canceled", "Pedido sem pagamento continua na loja", "O agente não pagou este pedido, mas ele não pôde ser cancelado ou aparece como pago.",
		"Confira o pagamento antes de enviar. Se não houver, cancele o pedido."},
	{"refund_not_recorded", "Devolução não registrada na loja", "O dinheiro voltou ao comprador, e a loja não aceitou o registro.",
		"Anote a devolução no pedido e confira-o antes de enviar."},
	{"return_reversed", "Valor devolvido voltou para a conta", "Uma devolução falhou, ou você ganhou uma contestação.",
		"Se o valor é devido, devolva-o de novo. Se ganhou a contestação, corrija o pedido na loja."},
	{"order_not_marked_paid", "Pedido pago aparece como pendente", "O comprador pagou, e a loja mostra o pedido como não pago.",
		"Marque o pedido como pago na loja."},
	{"order_total_edited", "Total do pedido alterado", "O total mudou na loja, e o comprador pagou o valor combinado antes.",
		"Acerte a diferença com o comprador."},
	{"order_missing", "Pedido excluído da loja", "O pedido não foi mais encontrado na loja, e por isso o pagamento é devolvido.",
		"Confirme que ele não será enviado."},
	{"charge_unwatched", "Cobrança sem acompanhamento", "A conta de recebimento mudou, e não dá para saber se uma cobrança cancelada foi paga com atraso.",
		"Veja o extrato da conta antiga. Se o pagamento entrou, devolva-o por lá."},
	{"psp_misconfigured", "Provedor de pagamentos recusa o acesso", "As credenciais ou a configuração do provedor não funcionam, e os agentes podem ficar sem conseguir pagar.",
		"Veja se alguma credencial foi trocada ou revogada, e avise quem administra o servidor."},
	{"shop_misconfigured", "Loja recusa o acesso", "As credenciais ou a configuração da loja não funcionam, e os agentes podem ficar sem conseguir comprar.",
		"Veja se a chave de API foi trocada ou revogada, e avise quem administra o servidor."},
	{"certificate_expiring", "Certificado do banco no fim da validade", "Quando o certificado vence, o banco deixa de emitir cobranças e de confirmar pagamentos.",
		"Gere um novo no seu provedor de pagamentos e entregue-o a quem administra o servidor."},
	{"attempt_stalled", "Compra parada", "A loja ou o banco não concluiu uma etapa da compra. O comprador pode já ter pago.", keepsTrying},
	{"refund_stalled", "Devolução demorada", "Uma devolução ainda não foi concluída no provedor de pagamentos ou registrada na loja.",
		"Não devolva de novo por conta própria. " + keepsTrying},
	{"charge_unreadable", "Sem resposta sobre um pagamento", "O banco não informa se uma cobrança foi paga.", keepsTrying},
	{"order_unreadable", "Sem resposta sobre um pedido", "A loja não informa a situação de um pedido, e o comprador fica sem novidades.", keepsTrying},
	{"shop_not_configured", "Loja fora da configuração", "Uma compra ficou à espera enquanto a loja não estava configurada no servidor.", tellTheHost},
	{"webhook_abandoned", "Agente não foi avisado", "A plataforma do agente não aceitou as novidades de um pedido por quatro dias. O pedido continua valendo.",
		"Se o comprador precisa saber de algo, como o rastreio, fale com ele. Quem administra o servidor pode reenviar o aviso."},
}

// rankOf is -1 for a kind that a newer node has raised, which thus comes first.
func rankOf(kind string) int {
	return slices.IndexFunc(explanations, func(e explanation) bool { return e.Kind == kind })
}

func explain(kind string) explanation {
	if rank := rankOf(kind); rank >= 0 {
		return explanations[rank]
	}
	return explanation{kind, "Caso a verificar", "O sistema registrou um problema do tipo " + kind + ".", tellTheHost}
}
