package operation

import (
	"cmp"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/commerce/br"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

// parsedInto cleans what was typed, as the gateway does before an adapter sees it.
func parsedInto(target *string, parse func(string) (string, error)) func(source.Node) {
	return func(node source.Node) {
		var err error
		if *target, err = parse(node.Text()); err != nil {
			node.Fail("%s: %w", node.Key, err)
		}
	}
}

func readBuyer(node source.Node) (buyer commerce.Buyer) {
	kind := commerce.TaxIDKind(node.Get("tax_id_kind").OneOf("cpf", "cnpj", "foreign"))
	readers{
		"first_name":  textInto(&buyer.FirstName),
		"last_name":   textInto(&buyer.LastName),
		"email":       textInto(&buyer.Email),
		"phone":       parsedInto(&buyer.Phone, br.ParsePhone),
		"tax_id_kind": nil,
		"tax_id": parsedInto(&buyer.TaxID, func(typed string) (string, error) {
			switch buyer.TaxIDKind = cmp.Or(kind, commerce.CPF); buyer.TaxIDKind {
			case commerce.CPF:
				return br.ParseCPF(typed)
			case commerce.CNPJ:
				return br.ParseCNPJ(typed)
			}
			return typed, nil
		}),
	}.read(node)
	return buyer
}

func readAddress(node source.Node) *commerce.Address {
	if node.IsNull() {
		return nil
	}
	address := commerce.Address{Country: "BR"}
	readers{
		"first_name":  textInto(&address.FirstName),
		"last_name":   textInto(&address.LastName),
		"phone":       parsedInto(&address.Phone, br.ParsePhone),
		"line1":       textInto(&address.Line1),
		"line2":       textInto(&address.Line2),
		"city":        textInto(&address.City),
		"state":       parsedInto(&address.State, br.ParseState),
		"postal_code": parsedInto(&address.PostalCode, br.ParseCEP),
	}.read(node)
	node.Need("postal_code")
	parts := br.SplitAddress(address.Line1, address.Line2)
	address.Street, address.Number, address.Complement, address.District = parts.Street, parts.Number, parts.Complement, parts.District
	if address.State == "" {
		address.State, _ = br.StateOfCEP(address.PostalCode)
	}
	return &address
}

// addressToBuyer makes the buyer the recipient, unless there is another.
func (c *Checkout) addressToBuyer() {
	buyer, address := c.Basket.Buyer, c.Basket.Address
	if address == nil {
		return
	}
	if address.FirstName == "" && address.LastName == "" {
		address.FirstName, address.LastName = buyer.FirstName, buyer.LastName
	}
	address.Phone = cmp.Or(address.Phone, buyer.Phone)
}
