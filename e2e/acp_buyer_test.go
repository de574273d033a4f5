package e2e

import (
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
)

func TestInACPATaxIDDoesNotPassToAnotherBuyer(t *testing.T) {
	s, p := startACP(t)
	const cnpj, cpf = "11222333000181", "52998224725"
	for _, c := range []struct {
		first string
		then  object
		want  string
	}{
		{"ana@example.com", object{"email": "bia@example.com"}, ""},
		{"ana@example.com", object{"email": "bia@example.com", "company": object{"name": "Bia", "tax_id": cpf}}, cpf},
		{"ana@example.com", object{"email": "Ana@Example.com"}, cnpj},
		{"ana@example.com", object{"phone_number": "11912345678"}, cnpj},
		{"ana@", object{"email": "ana@example.com"}, cnpj},
		{"", object{"email": "ana@example.com"}, cnpj},
	} {
		for _, byUpdate := range []bool{true, false} {
			first := with(ana, object{"email": c.first, "company": object{"name": "Acme", "tax_id": cnpj}})
			id, payment := p.create(with(acpEbook, object{"buyer": first})).text("id"), acpCard(legacyshop.TokenApproved)
			if byUpdate {
				p.update(id, object{"buyer": c.then})
			} else {
				payment["buyer"] = c.then
			}
			p.complete(id, payment).expect("status", "completed")
			orders := s.Shop.Orders()
			if buyer := orders[len(orders)-1].Buyer; buyer.Document != c.want || buyer.Name != "Ana Silva" {
				t.Errorf("after %q and then %v (by an update: %t), the shop has %+v; want the tax id %q", c.first, c.then, byUpdate, buyer, c.want)
			}
		}
	}
}
