package legacyshop_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
)

func (s shop) placeVase() {
	s.t.Helper()
	s.expect("POST /api/pedidos", vaseOrder, `{"ok":true,"pedido":{"situacao":"AGUARDANDO"}}`)
}

func (s shop) expectVases(available string) {
	s.t.Helper()
	s.expect("POST /api/orcamento", `{"itens":[{"codigo":"vaso","qtd":99}]}`, `{"recusados":[{"disponivel":`+available+`}]}`)
}

func TestAnOrderIsPlacedFoundAndPaid(t *testing.T) {
	s := start(t)
	const order = `{"numero":"1001","referencia":"ref-1","situacao":"AGUARDANDO","total":"R$ 86,82",
		"rastreio":"","link_rastreio":"","chave_nfe":""}`
	s.expect("POST /api/pedidos", `{"referencia":"ref-1","observacao":"Via agente",
		"cliente":{"nome":"Ana Lima","email":"ana@example.com","documento":"12345678909","telefone":"11912345678"},
		"endereco":{"rua":"Rua A","numero":"1","complemento":"fundos","bairro":"Sé","cidade":"São Paulo","uf":"SP","cep":"01001000"},
		"itens":[{"codigo":"cafe-500g","qtd":2}],"cupons":["NADA","DEZ"],"frete":"pac"}`, `{"ok":true,"pedido":`+order+`}`)
	s.expect("GET /api/pedidos/1001", "", `{"ok":true,"pedido":`+order+`}`)
	s.expect("GET /api/pedidos?referencia=ref-1", "", `{"ok":true,"pedidos":[`+order+`]}`)
	s.expect("GET /api/pedidos?referencia=ref", "", `{"ok":true,"pedidos":[]}`)
	s.expect("GET /control/orders", "", `[{"id":"1001","status":"held","total":8682}]`)

	s.expect("POST /api/pedidos/1001/pagar", `{"transacao":"E1"}`, `{"ok":false,"erro":"REQUISICAO_INVALIDA"}`)
	s.expect("POST /api/pedidos/1001/pagar", "transacao=E1&valor=86.82", `{"ok":true,"pedido":{"situacao":"PAGO"}}`)
	s.expect("POST /api/pedidos/1001/pagar", "transacao=E2&valor=86.82", `{"ok":true,"pedido":{"situacao":"PAGO"}}`)
	s.expect("POST /api/pedidos/1001/cancelar", "", `{"ok":false,"erro":"PEDIDO_PAGO"}`)

	want := []legacyshop.Order{{
		ID: "1001", Status: "paid", Total: 8682, Reference: "ref-1", Note: "Via agente",
		Shipping: "pac", PaymentID: "E1", PaymentAmount: "86.82",
		Buyer: legacyshop.Buyer{Name: "Ana Lima", Email: "ana@example.com", Document: "12345678909", Phone: "11912345678"},
		Address: legacyshop.Address{
			Street: "Rua A", Number: "1", Complement: "fundos", District: "Sé", City: "São Paulo", State: "SP", PostalCode: "01001000",
		},
	}}
	if got := s.Orders(); !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestPlacingTwiceMakesTwoOrdersAtThePriceOfTheMoment(t *testing.T) {
	s := start(t)
	const ebook = `{"referencia":"ref-1",` + buyer + `,"endereco":null,"itens":[{"codigo":"ebook","qtd":1}]}`
	s.expect("POST /api/pedidos", ebook, `{"ok":true}`)
	s.expect("POST /control/products/ebook", `{"price":2500}`, `{}`)
	s.expect("POST /api/pedidos", ebook, `{"ok":true}`)
	s.expect("GET /api/pedidos?referencia=ref-1", "",
		`{"pedidos":[{"numero":"1001","total":"R$ 19,99"},{"numero":"1002","total":"R$ 25,00"}]}`)
}

func TestARefusedOrderLeavesNothingBehind(t *testing.T) {
	s := start(t)
	for _, c := range []struct{ old, new, want string }{
		{`}],`, `},{"codigo":"esgotado","qtd":1}],`, `"erro":"SEM_ESTOQUE","codigo":"esgotado"`},
		{`"vaso"`, `"camiseta"`, `"erro":"NAO_EXISTE","codigo":"camiseta","mensagem":"Produto não encontrado."`},
		{`"SP"`, `"AC"`, `"erro":"SEM_ENTREGA"`},
		{`{"uf":"SP"}`, `null`, `"erro":"SEM_ENTREGA"`},
		{`"pac"`, `""`, `"erro":"SEM_ENTREGA"`},
		{`Ana Lima`, ` `, `"erro":"CLIENTE_INCOMPLETO"`},
		{`ana@example.com`, ``, `"erro":"CLIENTE_INCOMPLETO"`},
		{`{"codigo":"vaso","qtd":1}`, ``, `"erro":"SEM_ITENS"`},
	} {
		s.expect("POST /api/pedidos", strings.Replace(vaseOrder, c.old, c.new, 1), `{"ok":false,`+c.want+`}`)
	}
	s.expect("GET /control/orders", "", `[]`)
	s.expect("GET /api/pedidos/1001", "", `{"ok":false,"erro":"PEDIDO_NAO_EXISTE"}`)
	s.expectVases("1")
}

func TestCancelingReturnsTheStockOnce(t *testing.T) {
	s := start(t)
	s.placeVase()
	s.expectVases("0")
	for range 2 {
		s.expect("POST /api/pedidos/1001/cancelar", "", `{"ok":true,"pedido":{"situacao":"CANCELADO"}}`)
	}
	s.expect("POST /control/orders/1001", `{"status":"canceled"}`, `{"status":"canceled"}`)
	s.expect("POST /api/pedidos/1001/pagar", payment, `{"ok":false,"erro":"PEDIDO_CANCELADO"}`)
	s.expectVases("1")

	s.placeVase()
	s.expect("POST /control/orders/1002", `{"status":"canceled"}`, `{"status":"canceled"}`)
	s.expectVases("1")
}

func TestTheLastUnitIsSoldOnce(t *testing.T) {
	s := start(t)
	var buyers sync.WaitGroup
	for range 8 {
		buyers.Go(func() {
			if _, _, err := s.try(t.Context(), "POST /api/pedidos", vaseOrder); err != nil {
				t.Error(err)
			}
		})
	}
	buyers.Wait()
	s.expect("GET /control/orders", "", `[{"total":11500}]`)
}
