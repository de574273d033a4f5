package woocommerce

import (
	"html"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/commerce/br"
)

type customer struct {
	Billing  address `json:"billing_address,omitzero"`
	Shipping address `json:"shipping_address,omitzero"`
}

type address struct {
	FirstName string `json:"first_name,omitempty"`
	LastName  string `json:"last_name,omitempty"`
	Company   string `json:"company,omitempty"`
	Line1     string `json:"address_1,omitempty"`
	Line2     string `json:"address_2,omitempty"`
	City      string `json:"city,omitempty"`
	State     string `json:"state,omitempty"`
	Postcode  string `json:"postcode,omitempty"`
	Country   string `json:"country,omitempty"`
	Phone     string `json:"phone,omitempty"`
	Email     string `json:"email,omitempty"`
}

func customerOf(basket commerce.Basket) (c customer) {
	if to := basket.Address; to != nil {
		// Left to itself, the shop would take any CEP to be in its own state.
		state := to.State
		if state == "" {
			state, _ = br.StateOfCEP(to.PostalCode)
		}
		c.Shipping = address{
			FirstName: to.FirstName, LastName: to.LastName, Phone: br.FormatPhone(to.Phone),
			Line1: joined(", ", to.Street, to.Number), Line2: joined(" - ", to.Complement, to.District),
			City: to.City, State: state, Postcode: br.FormatCEP(to.PostalCode), Country: to.Country,
		}
	}
	buyer := basket.Buyer
	c.Billing = c.Shipping
	c.Billing.FirstName, c.Billing.LastName, c.Billing.Email, c.Billing.Phone = buyer.FirstName, buyer.LastName, buyer.Email, br.FormatPhone(buyer.Phone)
	c.Billing.Company = textField(basket.Extras, companyField)
	return c
}

// sameEmail notices that the shop has silently dropped an address, or its accented
// letters. Punctuation does not count, as the Store API makes it typographic.
func sameEmail(shops, buyers string) bool {
	letters := func(text string) string { return strings.Join(run.FindAllString(text, -1), "") }
	return strings.EqualFold(letters(html.UnescapeString(shops)), letters(buyers))
}

// streetLines replace an order's two lines where the Brazilian Market plugin
// prints número and bairro from fields of its own.
type streetLines struct {
	Line1 string `json:"address_1"`
	Line2 string `json:"address_2"`
}

// linesApart is nil without that plugin.
func linesApart(basket commerce.Basket, draft order) *streetLines {
	if basket.Address == nil || draft.Billing.Number == nil {
		return nil
	}
	return &streetLines{basket.Address.Street, basket.Address.Complement}
}

// brazilianFields are the custom fields of the Brazilian Market plugin, which
// invoice and carrier plugins read too. The shop checks none of them.
func brazilianFields(basket commerce.Basket) (fields metadata) {
	switch buyer := basket.Buyer; buyer.TaxIDKind {
	case commerce.CPF:
		fields = fields.with("_billing_persontype", "1").with("_billing_cpf", br.FormatCPF(buyer.TaxID))
	case commerce.CNPJ:
		fields = fields.with("_billing_persontype", "2").with("_billing_cnpj", br.FormatCNPJ(buyer.TaxID))
	}
	if _, number := br.SplitPhone(basket.Buyer.Phone); len(number) == len("912345678") {
		fields = fields.with("_billing_cellphone", br.FormatPhone(basket.Buyer.Phone))
	}
	if to := basket.Address; to != nil {
		for _, kind := range []string{"_billing", "_shipping"} {
			fields = fields.with(kind+"_number", to.Number).with(kind+"_neighborhood", to.District)
		}
	}
	return fields
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}
