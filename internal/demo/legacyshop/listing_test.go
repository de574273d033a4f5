package legacyshop_test

import "testing"

func TestTheCatalogIsPagedAndLiteral(t *testing.T) {
	s := start(t)
	for query, want := range map[string]string{
		"":                  `{"total":7,"produtos":[{"codigo":"cafe-500g"},{"situacao":"OCULTO"},{"grade":[{"tamanho":"P"},{"tamanho":"M"}]}]}`,
		"pagina=3":          `{"produtos":[{"codigo":"esgotado","grade":[{"preco":"R$ 50,00","em_estoque":"N"}]}]}`,
		"pagina=4":          `{"produtos":[]}`,
		"pagina=0":          `{"ok":false}`,
		"busca=Caf%C3%A9":   `{"total":3}`,
		"busca=cafe":        `{"total":0}`,
		"codigo=camiseta-m": `{"produtos":[{"codigo":"camiseta"}]}`,
		"codigo=":           `{"produtos":[]}`,
	} {
		s.expect("GET /api/produtos?"+query, "", want)
	}
}

func TestWhatIsNotOnShowIsNotSold(t *testing.T) {
	s := start(t)
	for _, code := range []string{"oculto", "rascunho"} {
		s.expect("POST /api/pedidos", `{`+buyer+`,"endereco":{"uf":"SP"},"frete":"pac","itens":[{"codigo":"`+code+`","qtd":1}]}`, `{"erro":"NAO_EXISTE"}`)
	}
}

func TestAPaidOrderIsConfirmedByEmail(t *testing.T) {
	s := start(t)
	s.expect("POST /api/pedidos", vaseOrder, `{"ok":true}`)
	s.expect("GET /control/emails", "", `[]`)
	s.expect("POST /api/pedidos/1001/pagar", payment, `{"ok":true}`)
	s.expect("GET /control/emails", "", `[{"to":"ana@example.com","subject":"Pedido 1001 confirmado"}]`)
}
