package ap2

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/commerce/br"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// riskSignal is the signal that holds risk_data.
const riskSignal = "org.ap2_protocol.risk_data"

const (
	mostSKUs     = 50
	longestText  = 2000
	longestRisk  = 8 << 10
	longestToken = 32 << 10
)

// Message is the data parts of one message. Each member may be missing.
type Message struct {
	Intent  *IntentMandate
	Address *ContactAddress
	Option  *PaymentShippingOption
	Method  *PaymentMethodData
	Payment *PaymentMandate
	// Cart is the gateway's own, sent back.
	Cart jsontext.Value
	// Rest has the members that are not AP2's.
	Rest map[string]jsontext.Value

	intentDigest, risk string
}

// IsKey reports whether a data part's key is one that only AP2 uses.
func IsKey(key string) bool {
	return slices.Contains([]string{IntentKey, CartKey, PaymentKey, methodKey, AddressKey, OptionKey}, key)
}

func invalid(format string, args ...any) error {
	return protocol.Errorf(protocol.InvalidRequest, format, args...)
}

// ParseMessage reads the merged data parts. Its error is a *protocol.Error.
func ParseMessage(payload []byte) (m Message, err error) {
	if err := json.Unmarshal(payload, &m.Rest); err != nil {
		return m, invalid("The data parts cannot be read: %.300v.", err)
	}
	m.Cart = m.Rest[CartKey]
	if risk := m.Rest[riskKey]; len(risk) > longestRisk {
		return m, invalid("%s is larger than %d KiB.", riskKey, longestRisk>>10)
	} else if json.Unmarshal(risk, &m.risk) != nil {
		m.risk = string(risk)
	}
	m.intentDigest, _ = Hash(m.Rest[IntentKey]) // it is of no use without an intent
	for _, part := range []struct {
		key  string
		into any
	}{{IntentKey, &m.Intent}, {AddressKey, &m.Address}, {OptionKey, &m.Option}, {methodKey, &m.Method}, {PaymentKey, &m.Payment}} {
		if sent := m.Rest[part.key]; sent != nil {
			if err := readObject(sent, part.into); err != nil {
				return m, invalid("%s cannot be read: %.300v.", part.key, err)
			}
		}
	}
	if m.Method != nil {
		if err := wire.RefuseCardNumbers(m.Method.Data, methodKey+".data"); err != nil {
			return m, err
		}
	}
	if m.Payment != nil {
		return m, m.Payment.read()
	}
	if m.Intent != nil {
		return m, m.Intent.check()
	}
	return m, nil
}

func (i IntentMandate) check() error {
	switch {
	case cmp.Or(i.Confirmation, i.OtherConfirmation) == nil || strings.TrimSpace(i.Description) == "" || i.Expiry.At.IsZero():
		return invalid("%s needs user_cart_confirmation_required, natural_language_description and intent_expiry.", IntentKey)
	case len(i.SKUs) > mostSKUs || len(i.Description) > longestText || slices.ContainsFunc(i.SKUs, func(sku string) bool { return len(sku) > 255 }):
		return invalid("%s may have %d skus of 255 bytes, and a description of %d.", IntentKey, mostSKUs, longestText)
	}
	return nil
}

func (p *PaymentMandate) read() error {
	if err := readObject(p.Sent, &p.Contents); err != nil {
		return invalid("payment_mandate_contents cannot be read: %.300v.", err)
	}
	c := p.Contents
	if c.ID == "" || len(c.ID) > 255 || c.DetailsID == "" || c.Total.Amount.Currency == "" || c.Response.RequestID == "" || c.Response.Method == "" || c.Agent == "" || c.Timestamp.At.IsZero() {
		return invalid("payment_mandate_contents needs a payment_mandate_id of up to 255 bytes, payment_details_id, payment_details_total, " +
			"merchant_agent, timestamp, and a payment_response with request_id and method_name.")
	}
	var details any
	_ = json.Unmarshal(c.Response.Details, &details) // it may be absent
	return wire.RefuseCardNumbers(details, "payment_response.details")
}

// Refusal is why the merchant cannot serve the intent, whatever it sells, or nil.
func (i IntentMandate) Refusal(merchant Merchant, tradeName string, now time.Time) *commerce.Problem {
	named := func(name string) bool {
		name = strings.TrimSpace(name)
		return merchant.Is(name) || br.Fold(name) == br.Fold(merchant.LegalName) || br.Fold(name) == br.Fold(tradeName)
	}
	switch {
	case !now.Before(i.Expiry.At):
		return &commerce.Problem{Code: Expired, Message: "O prazo desta intenção de compra já terminou."}
	case len(i.Merchants) > 0 && !slices.ContainsFunc(i.Merchants, named):
		return &commerce.Problem{Code: ScopeMismatch, Message: "Esta loja não está entre as que a intenção de compra permite."}
	}
	return nil
}

// Wish is what a checkout keeps of the message's intent, whose skus name the items given.
func (m Message) Wish(conversation string, itemIDs []string) commerce.Intent {
	return commerce.Intent{Conversation: conversation, Digest: m.intentDigest, ExpiresAt: m.Intent.Expiry.At, ItemIDs: itemIDs, Refundable: m.Intent.Refundable}
}

// Repeats reports whether the message's intent is the one that a checkout was made from.
func (m Message) Repeats(intent commerce.Intent) bool { return intent.Digest == m.intentDigest }

// AddTo lays what the message says over a change.
func (m Message) AddTo(change *commerce.Change, handlers []protocol.Handler) {
	address, option := m.Address, m.Option
	if m.risk != "" {
		wire.Put(&change.Extras.Signals, riskSignal, m.risk)
	}
	if m.Payment != nil {
		// Only what the buyer has signed counts.
		response := m.Payment.Contents.Response
		address, option = response.Address, response.Option
		payer := cmp.Or(change.Buyer, &commerce.Buyer{})
		if response.Name != "" {
			payer.FirstName, payer.LastName = wire.SplitName(response.Name)
		}
		payer.Email, payer.Phone = cmp.Or(response.Email, payer.Email), cmp.Or(response.Phone, payer.Phone)
		change.Buyer, change.MergeBuyer = payer, true
		choose(change, response.Method, response.Details, handlers)
	} else if m.Method != nil {
		choose(change, m.Method.Method, nil, handlers)
	}
	if address == nil && option == nil {
		return
	}
	change.Delivery, change.KeepDestinations, change.KeepOption = &commerce.Delivery{}, address == nil, option == nil
	if address != nil {
		change.Delivery.Destinations = []commerce.Destination{{Address: address.address()}}
	}
	if option != nil {
		change.Delivery.ShippingOption = option.ID
	}
}

// choose takes a handler's id or name, or CARD for the first that takes cards.
func choose(change *commerce.Change, method string, details jsontext.Value, handlers []protocol.Handler) {
	i := slices.IndexFunc(handlers, func(h protocol.Handler) bool { return strings.EqualFold(method, h.ID) || method == h.Name })
	if i < 0 && strings.EqualFold(method, "card") {
		i = slices.IndexFunc(handlers, func(h protocol.Handler) bool { return h.Card != nil })
	}
	var sent struct {
		Token any `json:"token"`
	}
	_ = json.Unmarshal(details, &sent) // a missing token has its own message
	// AP2's samples wrap the token in an object.
	if wrapped, isObject := sent.Token.(map[string]any); isObject {
		sent.Token = wrapped["value"]
	}
	switch token, _ := sent.Token.(string); {
	case i < 0 || len(token) > longestToken:
		change.Problems = append(change.Problems, commerce.Problem{
			Code: commerce.CodePaymentFailed, Field: commerce.FieldPayment, Message: "Este meio de pagamento não é aceito. Use um dos que estão em method_data.",
		})
	case handlers[i].Card == nil:
		change.Pix = &commerce.PixChoice{}
	default:
		change.Card = &commerce.CardChoice{
			Instrument: commerce.Instrument{HandlerID: handlers[i].ID}, Card: commerce.Card{Token: commerce.Secret(token), TokenType: "token", Installments: 1},
		}
	}
}

func (c ContactAddress) address() commerce.Address {
	address := commerce.Address{Phone: c.Phone, City: c.City, State: c.Region, PostalCode: c.PostalCode, Country: c.Country}
	address.FirstName, address.LastName = wire.SplitName(cmp.Or(c.Recipient, c.Organization))
	lines := slices.Clone(c.Lines)
	if len(lines) > 0 {
		address.Line1, lines = lines[0], lines[1:]
	}
	if c.District != "" {
		lines = append(lines, "Bairro: "+c.District)
	}
	address.Line2 = strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" }), " - ")
	return address
}

func contactOf(a commerce.Address) *ContactAddress {
	return &ContactAddress{
		Recipient: strings.TrimSpace(a.FirstName + " " + a.LastName), Phone: a.Phone, City: a.City, Region: a.State, PostalCode: a.PostalCode, Country: a.Country,
		Lines: slices.DeleteFunc([]string{a.Line1, a.Line2}, func(line string) bool { return line == "" }),
	}
}
