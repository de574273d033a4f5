package legacyshop_test

import "testing"

func TestQuote(t *testing.T) {
	const coffee = `"itens":[{"codigo":"cafe-500g","qtd":1}]`
	for name, c := range map[string]struct{ request, want string }{
		"everything": {
			`"itens":[{"codigo":"cafe-500g","qtd":40}],"cupons":["dez","NADA"],"cep":"01310-100","uf":"SP","frete":"sedex"`,
			`"ok":true,"recusados":[],"precisa_frete":true,"valor_frete":"R$ 30,00","total":"R$ 1.466,40",
			"itens":[{"codigo":"cafe-500g","nome":"Café Torrado 500g","qtd":40,"preco":"R$ 39,90","subtotal":"R$ 1.596,00","digital":false}],
			"cupons":[{"codigo":"dez","aceito":true,"desconto":"R$ 159,60"},{"codigo":"NADA","aceito":false,"desconto":"R$ 0,00"}],
			"fretes":[{"codigo":"pac","nome":"PAC","prazo":"7 dias úteis","valor":"R$ 15,00"},{"codigo":"sedex","valor":"R$ 30,00"}]`,
		},
		"nothing":        {``, `"ok":true,"itens":[],"recusados":[],"cupons":[],"fretes":[],"precisa_frete":false,"total":"R$ 0,00"`},
		"no address":     {coffee + `,"frete":"pac"`, `"precisa_frete":true,"fretes":[],"valor_frete":"R$ 0,00","total":"R$ 39,90"`},
		"no choice":      {coffee + `,"cep":"01310100"`, `"fretes":[{},{}],"valor_frete":"R$ 0,00","total":"R$ 39,90"`},
		"unknown choice": {coffee + `,"uf":"SP","frete":"drone"`, `"fretes":[{},{}],"total":"R$ 39,90"`},
		"Acre":           {coffee + `,"cep":"01310100","uf":"AC","frete":"pac"`, `"fretes":[],"total":"R$ 39,90"`},
		"Acre by CEP":    {coffee + `,"cep":"69900000","frete":"pac"`, `"fretes":[],"total":"R$ 39,90"`},
		"digital": {
			`"itens":[{"codigo":"ebook","qtd":1}],"uf":"SP","frete":"pac"`,
			`"itens":[{"digital":true}],"precisa_frete":false,"fretes":[],"total":"R$ 19,99"`,
		},
		"half a centavo rounds up, and a coupon counts once": {
			`"itens":[{"codigo":"ebook","qtd":5}],"cupons":["DEZ","Dez"]`,
			`"cupons":[{"desconto":"R$ 10,00"},{"aceito":false}],"total":"R$ 89,95"`,
		},
		"less than half rounds down": {`"itens":[{"codigo":"ebook","qtd":6}],"cupons":["DEZ"]`, `"cupons":[{"desconto":"R$ 11,99"}]`},
		"variants sell and their parent does not": {
			`"itens":[{"codigo":"camiseta","qtd":1},{"codigo":"camiseta-p","qtd":1000},{"codigo":"camiseta-m","qtd":1001}]`,
			`"total":"R$ 59.900,00","recusados":[{"codigo":"camiseta","motivo":"NAO_EXISTE","disponivel":0},
			{"codigo":"camiseta-m","motivo":"SEM_ESTOQUE","disponivel":1000}]`,
		},
		"two lines share one stock": {
			`"itens":[{"codigo":"vaso","qtd":1},{"codigo":"esgotado","qtd":1},{"codigo":"vaso","qtd":1}]`,
			`"itens":[],"recusados":[{"codigo":"vaso","disponivel":1},{"codigo":"esgotado","motivo":"SEM_ESTOQUE","disponivel":0}]`,
		},
		"many": {`"itens":[{"codigo":"ebook","qtd":1000000000}]`, `"total":"R$ 19.990.000.000,00"`},
		"too many": {
			`"itens":[{"codigo":"ebook","qtd":9223372036854775807},{"codigo":"cafe-500g","qtd":99999999999999999999}]`,
			`"total":"R$ 0,00","recusados":[{"motivo":"SEM_ESTOQUE"},{"disponivel":1000000}]`,
		},
		"negative":  {`"itens":[{"codigo":"ebook","qtd":-1}]`, `"ok":false,"erro":"QTD_INVALIDA","codigo":"ebook"`},
		"fraction":  {`"itens":[{"codigo":"ebook","qtd":1.5}]`, `"ok":false,"erro":"QTD_INVALIDA"`},
		"malformed": {`"itens":`, `"ok":false,"erro":"REQUISICAO_INVALIDA"`},
	} {
		t.Run(name, func(t *testing.T) {
			start(t).expect("POST /api/orcamento", "{"+c.request+"}", "{"+c.want+"}")
		})
	}
}
