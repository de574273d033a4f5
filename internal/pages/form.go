package pages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// Form is what a checkout still needs from its buyer, and the ways on.
type Form struct {
	// Reasons say why the checkout cannot go on here as it is.
	Reasons []string
	Inputs  []Input
	// NewAddress is true if the inputs make a whole address.
	NewAddress bool
	Choices    []Choices
	// Approval lists what the merchant wants the buyer to approve.
	Approval []string
	Approved bool

	// Step is refused, trim, waive, continue, pay or free. It is empty if only the shop can go on.
	Step string
	// TakesPix and TakesCard are the ways to pay here, and AgentCanPay says that there is
	// one elsewhere. Renews is true if an earlier Pix has expired.
	TakesPix, TakesCard, AgentCanPay, Renews bool
	// OpensCart is true if the shop's own checkout is offered as well.
	OpensCart bool
	// HostAddress and HostInstrument are true if the embedding platform picks those.
	HostAddress, HostInstrument bool
	// CardChosen is true if the checkout's way to pay is not Pix.
	CardChosen bool
	// Back leaves a form that the buyer asked for, and OtherAddress opens one for an
	// address that is not among the choices. Either may be empty.
	Back, OtherAddress string
}

// Choices is a group of radio buttons.
type Choices struct {
	Name, Legend, Error string
	Options             []Option
}

// Option is one of Choices. Detail and Price may be empty.
type Option struct {
	Value, Title, Detail, Price string
	Checked                     bool
}

// The values of the query's "alterar", which asks again for what is not missing.
const (
	changeBuyer        = "dados"
	changeAddress      = "endereco"
	changeShipping     = "frete"
	changeToNewAddress = "novo"
)

// shows reports whether the form has a text beside one of its fields.
func (f Form) shows(text string) bool {
	return slices.ContainsFunc(f.Inputs, func(i Input) bool { return i.Error == text }) ||
		slices.ContainsFunc(f.Choices, func(c Choices) bool { return c.Error == text })
}

func (f Form) hasErrors() bool {
	return slices.ContainsFunc(f.Inputs, func(i Input) bool { return i.Error != "" }) ||
		slices.ContainsFunc(f.Choices, func(c Choices) bool { return c.Error != "" })
}

func (c *call) fillForm(page *Page, visit checkout.Visit, typed answers) {
	form, n := &page.Form, needsOf(visit)
	form.HostAddress = c.embedding.delegates(bcp.DelegateAddress) && visit.Quote.NeedsShipping
	page.Summary.offerChanges(page.Address, *form)
	changing := c.r.URL.Query().Get("alterar")
	switch {
	case changing != "":
		form.Back = page.Address
	case len(n.refusals) > 0:
		page.Title, form.Reasons, form.Step, form.OpensCart = "Não é possível concluir esta compra", n.refusals, "refused", false
		return
	case len(n.others) > 0:
		page.Title, form.Reasons = "Conclua a compra na loja", n.others
		return
	case len(n.items) > 0:
		page.Title, form.Reasons, form.Step = "Alguns itens não estão disponíveis", n.items, "trim"
		return
	}
	form.askForBuyer(n, typed, changing == changeBuyer)
	movesPrice := visit.Quote.NeedsShipping && form.askForDelivery(visit, n, typed, changing)
	if len(form.Choices) > 0 && form.Choices[0].Name == destinationInput {
		form.OtherAddress = linkToChange(page.Address, changeToNewAddress)
	}
	for _, field := range []commerce.Field{commerce.FieldAddress, commerce.FieldCountry} {
		if problem := n.fields[field]; problem.Code != "" && problem.Code != commerce.CodeMissing {
			page.Notices = append(page.Notices, problem.Message)
		}
	}
	asks := len(form.Inputs)+len(form.Choices) > 0
	switch {
	// What is still to be given may bear a claim out.
	case movesPrice || changing != "" || (asks && len(n.claims) > 0):
		page.Title, form.Step = "Falta pouco", "continue"
		return
	case len(n.claims) > 0:
		page.Title, form.Reasons, form.Step = "Um benefício não foi confirmado", n.claims, "waive"
		return
	case visit.Quote.Total == 0 && !visit.Mandate.Required:
		page.Title, form.Step = "Confira e confirme", "free"
	default:
		page.Title, form.Step = "Confira e pague", "pay"
	}
	form.Approval, form.Approved, form.AgentCanPay = n.review, typed.approved(), visit.AgentCanPay
	form.Renews = slices.ContainsFunc(visit.Notices, func(p commerce.Problem) bool { return p.Code == commerce.CodePaymentExpired })
	form.TakesCard = visit.TakesCard && c.embedding.delegates(bcp.DelegateCredential)
	form.HostInstrument = form.TakesCard && c.embedding.delegates(bcp.DelegateInstruments)
	form.CardChosen = visit.Terms.Card.HandlerID != "" || !form.TakesPix
}

func (f *Form) askForBuyer(n needs, typed answers, changing bool) {
	for _, field := range buyerFields {
		// Whoever is asked for a name expects to give all of it.
		if changing || n.has(field) || (field == commerce.FieldLastName && n.has(commerce.FieldName)) {
			input := inputFor(field, n, typed)
			if changing && !input.Required {
				input.Hint = "Em branco, fica como está."
			}
			f.ask("Seus dados", input)
		}
	}
}

// ask adds an input under a heading, which it starts if the last one is another.
func (f *Form) ask(heading string, input Input) {
	if !slices.ContainsFunc(f.Inputs, func(earlier Input) bool { return earlier.Heading == heading }) {
		input.Heading = heading
	}
	f.Inputs = append(f.Inputs, input)
}

// askForDelivery reports whether the answers may change the total.
func (f *Form) askForDelivery(visit checkout.Visit, n needs, typed answers, changing string) (movesPrice bool) {
	delivery := visit.Terms.Delivery
	unchosen := len(delivery.Destinations) > 0 && delivery.Chosen() < 0
	anew := changing == changeAddress || changing == changeToNewAddress || typed.badNumber() && typed.newAddress() || n.has(commerce.FieldAddress, commerce.FieldCountry, commerce.FieldStreet)
	switch {
	case (anew || unchosen) && f.HostAddress:
		return true
	case (unchosen || (anew && len(delivery.Destinations) > 1)) && changing != changeToNewAddress && !typed.badNumber():
		f.Choices = append(f.Choices, destinationsOf(delivery))
		return true
	case anew:
		f.NewAddress = true
		for _, field := range wholeAddress {
			input := inputFor(field, n, typed)
			input.Required = field != fieldComplement
			f.ask("Endereço de entrega", input)
		}
		return true
	}
	for _, field := range addressParts {
		if n.has(field) {
			f.ask("Complete o endereço de entrega", inputFor(field, n, typed))
		}
	}
	if problem, needed := n.fields[commerce.FieldShippingOption]; needed || (changing == changeShipping && len(visit.Quote.ShippingOptions) > 0) {
		f.Choices = append(f.Choices, shippingOf(visit, needed && problem.Code != commerce.CodeMissing))
		return true
	}
	return n.has(commerce.FieldPostalCode, commerce.FieldCity, commerce.FieldState)
}

func destinationsOf(delivery commerce.Delivery) Choices {
	choices := Choices{Name: destinationInput, Legend: "Onde entregar?"}
	for i, destination := range delivery.Destinations {
		// Masked, two may look alike.
		title := fmt.Sprint(i+1, ". ", destination.Address.Line1)
		choices.Options = append(choices.Options, Option{Value: destination.ID, Title: title, Detail: strings.Join(placeOf(destination.Address), " · ")})
	}
	return choices
}

func shippingOf(visit checkout.Visit, withdrawn bool) Choices {
	choices := Choices{Name: shippingInput, Legend: "Como você quer receber?"}
	if withdrawn {
		choices.Error = "A opção escolhida não está disponível. Escolha outra."
	}
	for _, offered := range visit.Quote.ShippingOptions {
		option := Option{Value: offered.ID, Title: cmp.Or(offered.Title, offered.ID), Price: priceOrFree(offered.Price)}
		if option.Detail = cmp.Or(offered.Description, offered.Carrier); option.Detail == option.Title {
			option.Detail = ""
		}
		option.Checked = offered.ID == visit.Terms.Delivery.ShippingOption
		choices.Options = append(choices.Options, option)
	}
	return choices
}
