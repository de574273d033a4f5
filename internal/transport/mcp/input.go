package mcp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// These schemas guide a model. The pipeline validates with its own, which are the
// same on every transport.

func (menu) searchInput() *schema {
	return object("What to search for.",
		optional("query", text("Words that the product should match.")),
		filtersInput(),
		optional("pagination", object("",
			optional("cursor", text("pagination.cursor of the page before. Keep the query and the filters the same.")),
			optional("limit", atLeast(1, "How many products to return at most.")))))
}

func (menu) lookupInput() *schema {
	return object("What to look up.", required("ids", list("1 to 50 ids of products or variants.", text(""))), filtersInput())
}

func (menu) productInput() *schema {
	return object("Which product.",
		required("id", text("The id of a product or of one of its variants.")),
		optional("selected", list("The buyer's choices, spelled as in product.options.",
			object("", required("name", text("Such as Tamanho.")), required("label", text("Such as M."))))),
		optional("preferences", list("Option names, the most important first. If no variant has every choice, the last are given up first.", text(""))),
		filtersInput())
}

func filtersInput() member {
	return optional("filters", object("A product must pass all of them.",
		optional("categories", list("Any of these, spelled as in products[].categories[].value.", text(""))),
		optional("price", object("In centavos.", optional("min", atLeast(0, "")), optional("max", atLeast(0, ""))))))
}

func (m menu) cartInput() *schema {
	return object("The whole cart.", required("line_items", linesInput()), m.buyerInput(false), m.couponsInput(), contextInput(), signalsInput(), attributionInput())
}

func (m menu) createInput() *schema {
	return object("The new checkout. It needs line_items or cart_id.",
		append(m.checkoutMembers(), optional("cart_id", text("A cart to buy. Its items and buyer stand in for those sent here.")))...)
}

func (m menu) updateInput() *schema { return object("What to change.", m.checkoutMembers()...) }

func (m menu) checkoutMembers() []member {
	return []member{optional("line_items", linesInput()), m.buyerInput(true), m.shippingInput(), m.couponsInput(), contextInput(), signalsInput(), attributionInput()}
}

func (m menu) completeInput() *schema {
	payment := object("This shop takes no payment here. Send the buyer to the checkout's continue_url.")
	var (
		ids, kinds []any
		examples   []string
	)
	for handler := range strings.FieldsSeq(m.handlers) {
		id, kind, _ := strings.Cut(handler, ":")
		ids, kinds = append(ids, id), append(kinds, kind)
		examples = append(examples, fmt.Sprintf(`{"handler_id": %q, "type": %q}`, id, kind))
	}
	if len(ids) > 0 {
		members := []member{
			optional("id", text("A name of your choice for this instrument.")),
			required("handler_id", choice("", ids...)), required("type", choice("", slices.Compact(kinds)...)),
		}
		if slices.Contains(kinds, "card") {
			members = append(members, optional("installments", atLeast(1, "For a card whose handler has max_installments.")),
				optional("credential", object("For a card: what its payment handler gave. Never a card's number.", optional("type", text("")), optional("token", text("")))))
		}
		payment = object("How the buyer pays.", required("instruments", list("Exactly one: "+strings.Join(examples, " or ")+".", object("", members...))))
	}
	return object("The payment.", required("payment", payment), m.mandateInput(), signalsInput(), attributionInput())
}

func (m menu) mandateInput() member {
	return optional("ap2", object("Needed if the checkout has ap2.merchant_authorization.",
		optional("checkout_mandate", text("The SD-JWT by which the buyer consents to the checkout as it now stands. Your platform signs it; never make one up.")))).when(m.mandates)
}

func linesInput() *schema {
	return list("Every item to buy.", object("",
		optional("id", text("The line's id from an earlier result. Leave it out for a new line.")),
		required("item", object("", required("id", text("A variant's id from the catalog.")))),
		required("quantity", atLeast(1, ""))))
}

func (m menu) buyerInput(atCheckout bool) member {
	return optional("buyer", object("Who is buying. Ask the buyer; never make these up.",
		optional("first_name", text("")),
		optional("last_name", text("")),
		optional("email", text("")),
		optional("phone_number", text("With the area code, such as +5511912345678.")),
		optional("taxpayer_id", object("For the invoice: a person's CPF, a company's CNPJ or a foreigner's document.",
			required("kind", choice("", "cpf", "cnpj", "id_estrangeiro")),
			required("value", text("Without punctuation.")))).when(atCheckout && m.taxID),
		optional("consent", m.consentInput()).when(atCheckout && m.consent)))
}

func (m menu) couponsInput() member {
	return optional("discounts", object("", optional("codes", list("Every coupon code to apply. An empty list removes them.", text(""))))).when(m.coupons)
}

func (m menu) shippingInput() member {
	address := object("",
		optional("street_address", text("Street and number, such as: Rua das Flores, 100")),
		optional("extended_address", text("Complement and district (bairro), such as: apto 12 - Bela Vista")),
		optional("address_locality", text("The city.")),
		optional("address_region", text("The state's two letters, such as SP.")),
		optional("postal_code", text("The CEP, such as 01310-100.")),
		optional("address_country", text("BR")))
	group := object("", optional("selected_option_id", text("An id from the result's fulfillment.methods[0].groups[0].options.")))
	kind := choice("", "shipping")
	if m.dialect == protocol.UCP {
		kind = choice("pickup only if the result's fulfillment.available_methods has it.", "shipping", "pickup")
	}
	method := object("",
		optional("id", text("The method's id from an earlier result. With it, the address need not be sent again.")),
		optional("type", kind),
		optional("selected_destination_id", text("An id from the method's destinations, such as a store to collect from.")),
		optional("destinations", list("The one address to deliver to.", address)),
		optional("groups", list("Exactly one.", group)))
	return optional("fulfillment", object("Delivery, in two steps: send the address to get the options and their prices, then send the buyer's choice.",
		optional("methods", list("Exactly one.", method)))).when(m.shipping)
}

func (m menu) consentInput() *schema {
	const asked = "Only what the buyer has decided when asked. "
	if m.dialect == protocol.UCP {
		return object(asked + `Send a member of the result's buyer.consent back with "granted" and "source": "platform". ` +
			"In UCP 2026-04-08, send the booleans analytics, preferences, marketing and sale_of_data.")
	}
	return object(asked+"Nothing is granted by default.",
		optional("analytics", boolean("")), optional("preferences", boolean("")), optional("marketing", boolean("")), optional("sale_of_data", boolean("")))
}

func contextInput() member {
	return optional("context", object("", optional("eligibility",
		list("Benefits that the buyer claims, such as a club's, by their reverse-domain names. The shop verifies them at completion.", text("")))))
}

func signalsInput() member {
	return optional("signals", object("What your platform itself observed, such as the buyer's IP address, under reverse-domain names. Send it if a message asks for it."))
}

func attributionInput() member {
	return optional("attribution", object("Where the buyer came from, such as a campaign, as names with text values."))
}
