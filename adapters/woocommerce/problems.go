package woocommerce

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
)

var (
	badEmail = commerce.Problem{
		Code: commerce.CodeInvalid, Field: commerce.FieldEmail, Message: "A loja não aceita este e-mail. Informe outro.",
	}
	badAddress = commerce.Problem{
		Code: commerce.CodeAddressUndeliverable, Field: commerce.FieldAddress, Message: "A loja não aceita este endereço. Confira-o ou informe outro.",
	}
	shippingGone = commerce.Problem{
		Code: commerce.CodeInvalid, Field: commerce.FieldShippingOption, Message: "A opção de frete escolhida não está mais disponível.",
	}
	checkoutWantsMore = commerce.Problem{
		Code: commerce.CodeMissing, Severity: commerce.NeedsBuyerInput,
		Message: "Para emitir o Pix, a loja pede mais dados, como o endereço de cobrança completo. Conclua a compra no site da loja.",
	}
	onlyInTheStorefront = commerce.Problem{
		Code: commerce.CodeMissing, Severity: commerce.NeedsBuyerInput,
		Message: "A loja pede dados ou confirmações que só podem ser dados no site dela. Conclua a compra por lá.",
	}
	soldOutMeanwhile = commerce.Problem{
		Code: commerce.CodeOutOfStock, Message: "Um dos itens acabou de esgotar ou está reservado para outro comprador.",
	}
)

// The shop's own words about an item are never passed on: they name products
// that are hidden or not yet published.
func itemProblem(id, code, message string) commerce.Problem {
	return commerce.Problem{Code: code, Field: commerce.FieldItem, Key: id, Message: message}
}

func unavailable(id string) commerce.Problem {
	return itemProblem(id, commerce.CodeItemUnavailable, "A loja não vende este item. Remova-o ou confira o código.")
}

func refusedItem(id, code string) commerce.Problem {
	switch {
	case aboutStock(code):
		return itemProblem(id, commerce.CodeOutOfStock, "Este item está esgotado.")
	case strings.Contains(code, "variation"), code == "woocommerce_rest_missing_attributes":
		return itemProblem(id, commerce.CodeItemUnavailable, "Este produto tem variações. Use o código de uma delas, como está no catálogo.")
	}
	return unavailable(id)
}

func aboutStock(code string) bool { return strings.HasSuffix(code, "_stock") }

func tooFew(id string, available int) commerce.Problem {
	return itemProblem(id, commerce.CodeOutOfStock, fmt.Sprintf("A loja vende no máximo %d deste item. Reduza a quantidade.", available))
}

func belowMinimum(id string, least int) commerce.Problem {
	return itemProblem(id, commerce.CodeInvalid, fmt.Sprintf("A loja não vende esta quantidade do item. Peça %d.", least))
}

func couponProblem(code, message string) commerce.Problem {
	return commerce.Problem{Code: commerce.CodeCouponInvalid, Field: commerce.FieldCoupon, Key: code, Severity: commerce.Warning, Message: message}
}

// expired is all that tells this refusal from the others, which share one code.
var expired = regexp.MustCompile(`(?i)(has expired|expirou|est[aá] expirado)\W*$`)

func refusedCoupon(code, reason string) commerce.Problem {
	if expired.MatchString(reason) {
		problem := couponProblem(code, "Este cupom expirou.")
		problem.Code = commerce.CodeCouponExpired
		return problem
	}
	return couponProblem(code, "A loja não aceitou este cupom: "+line(reason))
}

func droppedCoupon(code string) commerce.Problem {
	return couponProblem(code, "Este cupom não vale para esta compra, ou não se combina com os outros.")
}

// cartProblem is a rule of the shop's, such as a minimum order, that the cart breaks.
func cartProblem(said objection) commerce.Problem {
	if aboutStock(said.Code) {
		return soldOutMeanwhile
	}
	return commerce.Problem{Code: commerce.CodeInvalid, Message: "A loja não aceita este pedido: " + line(said.Message)}
}

func totalChanged(agreed, now commerce.Money) commerce.Problem {
	return commerce.Problem{
		Code: "total_changed", Field: commerce.FieldTotal,
		Message: fmt.Sprintf("Ao fazer o pedido, a loja calculou %s em vez de %s. Nada foi cobrado.", now, agreed),
	}
}
