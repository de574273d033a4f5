package legacyshop_test

import "testing"

func TestACryptogramSparesTheChallengeButNotADecline(t *testing.T) {
	s := start(t)
	s.placeVase()
	s.expect("POST /api/pedidos/1001/cartao", "token=fail_token&criptograma=abc", `{"ok":false}`)
	s.expect("POST /api/pedidos/1001/cartao", "token=challenge_token", `{"ok":true}`)
	s.expect("GET /api/pedidos/1001", "", `{"pedido":{"situacao":"AGUARDANDO"}}`)
	s.expect("POST /api/pedidos/1001/cartao", "token=challenge_token&criptograma=abc", `{"ok":true,"autenticar":null,"pedido":{"situacao":"PAGO"}}`)
}
