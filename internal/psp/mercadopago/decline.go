package mercadopago

// decline words a status_detail for the buyer. A suspicion of fraud gets the general
// sentence, which teaches nothing to someone who is trying stolen cards.
func decline(detail string) string {
	switch detail {
	case "cc_rejected_bad_filled_card_number":
		return "O número do cartão está incorreto. Confira e tente de novo."
	case "cc_rejected_bad_filled_date":
		return "A validade do cartão está incorreta. Confira e tente de novo."
	case "cc_rejected_bad_filled_security_code":
		return "O código de segurança do cartão está incorreto. Confira e tente de novo."
	case "cc_rejected_bad_filled_other", "rejected_insufficient_data":
		return "Há dados do cartão ou do titular incorretos ou faltando. Confira e tente de novo."
	case "cc_rejected_insufficient_amount", "insufficient_amount", "cc_amount_rate_limit_exceeded":
		return "O cartão não tem limite para esta compra. Use outro cartão ou outra forma de pagamento."
	case "cc_rejected_call_for_authorize":
		return "O banco pede que você autorize esta compra. Fale com ele e tente de novo."
	case "cc_rejected_card_disabled":
		return "O cartão está bloqueado ou não foi ativado. Fale com o banco ou use outro cartão."
	case "cc_rejected_card_type_not_allowed":
		return "Este cartão não está habilitado para crédito. Use outro cartão."
	case "cc_rejected_invalid_installments":
		return "O cartão não aceita esse número de parcelas. Escolha outro."
	case "cc_rejected_duplicated_payment":
		return "Este cartão acabou de fazer um pagamento do mesmo valor. Para pagar outra vez, use outro cartão."
	case "cc_rejected_max_attempts":
		return "Houve tentativas demais com este cartão. Use outro cartão ou outra forma de pagamento."
	case "cc_rejected_3ds_challenge", "cc_rejected_3ds_mandatory":
		return "O banco não confirmou a identidade do titular. Tente de novo ou use outro cartão."
	case "cc_rejected_card_error", "cc_rejected_time_out", "bank_error":
		return "Não foi possível processar o cartão agora. Tente de novo."
	case "expired":
		return "O prazo para confirmar o pagamento terminou. Tente de novo."
	case "by_collector", "by_payer":
		return "O pagamento foi cancelado antes de ser aprovado."
	}
	return "O pagamento foi recusado. Use outro cartão ou outra forma de pagamento."
}
