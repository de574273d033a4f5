package acp

import (
	"cmp"
	_ "embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/commerce/br"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

//go:embed request.schema.json
var requestSchemaSource []byte

var requestSchemas = sync.OnceValue(func() map[string]*jsonschema.Schema {
	return protocol.Schemas(requestSchemaSource,
		string(protocol.CreateCheckout), string(protocol.UpdateCheckout), string(protocol.CompleteCheckout), string(protocol.CancelCheckout),
		string(protocol.CreateCart), string(protocol.UpdateCart), string(protocol.CancelCart))
})

// The members that reach the shop as a checkout's fields.
const (
	purchaseOrderField = "purchase_order_number"
	notesField         = "order_notes"
	companyField       = "company"
)

// patch is a member that is left as it is if absent, and cleared if null.
type patch[T any] struct {
	sent  bool
	value *T
}

func (p *patch[T]) UnmarshalJSON(encoded []byte) error {
	p.sent = true
	return json.Unmarshal(encoded, &p.value)
}

func (p patch[T]) cleared() bool { return p.sent && p.value == nil }

func (p patch[T]) orZero() T { return *cmp.Or(p.value, new(T)) }

type buyerRequest struct {
	buyer
	FullName string `json:"full_name"`
	Company  struct {
		Name  string `json:"name"`
		TaxID string `json:"tax_id"`
	} `json:"company"`
}

type anyWrite struct {
	Buyer       patch[buyerRequest] `json:"buyer"`
	Notes       patch[string]       `json:"order_notes"`
	Attribution map[string]any      `json:"affiliate_attribution"`
}

// ParseChange validates and reads the body of a write. Its error is a *protocol.Error.
func (s Seller) ParseChange(operation protocol.Operation, body []byte, limits protocol.Limits) (change commerce.Change, err error) {
	cancels := operation == protocol.CancelCheckout || operation == protocol.CancelCart
	if cancels && len(body) == 0 {
		return change, nil
	}
	if err := validate(operation, body, limits); err != nil || cancels {
		return change, err
	}
	var common anyWrite
	if err = json.Unmarshal(body, &common); err != nil {
		return change, unreadable(err)
	}
	// A completion is no patch. Its nulls are how generated clients write "not set".
	if operation == protocol.CompleteCheckout {
		common.Buyer.sent, common.Notes.sent = common.Buyer.value != nil, common.Notes.value != nil
	}
	common.addTo(&change)
	switch operation {
	case protocol.CompleteCheckout:
		err = s.readComplete(&change, body)
	case protocol.CreateCart, protocol.UpdateCart:
		// A cart is replaced as a whole.
		var request struct {
			Lines []lineRequest `json:"line_items"`
		}
		err = json.Unmarshal(body, &request)
		change.Buyer, change.MergeBuyer = cmp.Or(change.Buyer, &commerce.Buyer{}), false
		err = cmp.Or(err, readLines(&change, request.Lines))
	case protocol.CreateCheckout:
		err = s.readCreate(&change, body)
	default:
		err = s.readUpdate(&change, body)
	}
	return change, unreadable(err)
}

func validate(operation protocol.Operation, body []byte, limits protocol.Limits) error {
	document, err := wire.Decode(body, limits)
	if err != nil {
		return err
	}
	members, _ := document.(map[string]any)
	payment, _ := members["payment_data"].(map[string]any)
	payment = maps.Clone(payment)
	delete(payment, purchaseOrderField) // it may pass for a card's number by chance
	if err := wire.RefuseCardNumbers(payment, "$.payment_data"); err != nil {
		return err
	}
	if err := protocol.Validate(requestSchemas()[string(operation)], document); err != nil {
		return invalidAt(pathAtFault(err), "The body does not fit the schema: %v.", err)
	}
	return nil
}

var missingMember = regexp.MustCompile(`^missing propert(?:y|ies) '(\w+)'`)

// pathAtFault names the member that is missing, where the schema blames its parent.
func pathAtFault(err error) string {
	path, cause, _ := strings.Cut(err.Error(), ": ")
	if missing := missingMember.FindStringSubmatch(cause); missing != nil {
		return path + "." + missing[1]
	}
	return path
}

func invalidAt(path, format string, args ...any) error {
	failure := protocol.Errorf(protocol.InvalidRequest, format, args...)
	failure.Path = path
	return failure
}

func unreadable(cause error) error {
	if _, worded := cause.(*protocol.Error); worded || cause == nil { //nolint:errorlint // these are never wrapped
		return cause
	}
	return protocol.Errorf(protocol.InvalidRequest, "The body cannot be read: %.300v.", cause)
}

func (w anyWrite) addTo(change *commerce.Change) {
	if w.Buyer.sent {
		sent := w.Buyer.orZero()
		b := commerce.Buyer{FirstName: sent.FirstName, LastName: sent.LastName, Email: sent.Email, Phone: sent.Phone}
		if b.Name() == "" {
			b.FirstName, b.LastName = wire.SplitName(sent.FullName)
		}
		// A company's is ACP's only member for a tax id.
		if b.TaxID = sent.Company.TaxID; b.TaxID != "" {
			b.TaxIDKind = commerce.CNPJ
			if _, err := br.ParseCPF(b.TaxID); err == nil {
				b.TaxIDKind = commerce.CPF
			}
		}
		if change.Buyer, change.MergeBuyer = &b, w.Buyer.value != nil; sent.Company.Name != "" || !change.MergeBuyer {
			setField(change, companyField, sent.Company.Name)
		}
	}
	if w.Notes.sent {
		setField(change, notesField, w.Notes.orZero())
	}
	for name, ours := range map[string]string{
		"provider": "campaign_source", "campaign_id": "campaign_id", "publisher_id": "publisher_id", "creative_id": "creative_id", "sub_id": "sub_id", "token": "affiliate_token",
	} {
		if text, _ := w.Attribution[name].(string); text != "" && len(text) <= 1024 {
			wire.Put(&change.Extras.Attribution, ours, text)
		}
	}
}

// ForgetEarlierBuyer keeps a patch that names another e-mail address from inheriting the tax
// id and the company, which no reply shows. Mending an address that was refused names nobody new.
func ForgetEarlierBuyer(c commerce.Checkout, change commerce.Change) commerce.Change {
	earlier := c.Terms.Buyer
	refused := slices.ContainsFunc(c.Problems, func(p commerce.Problem) bool { return p.Field == commerce.FieldEmail })
	if !patchesEmail(change) || earlier.Email == "" || refused || strings.EqualFold(strings.TrimSpace(change.Buyer.Email), earlier.Email) {
		return change
	}
	b := *change.Buyer
	b.FirstName, b.LastName, b.Phone = cmp.Or(b.FirstName, earlier.FirstName), cmp.Or(b.LastName, earlier.LastName), cmp.Or(b.Phone, earlier.Phone)
	if change.Buyer, change.MergeBuyer = &b, false; change.Extras.Fields[companyField] == "" {
		change.Extras.Fields = maps.Clone(change.Extras.Fields)
		setField(&change, companyField, "")
	}
	return change
}

// patchesEmail reports whether a change lays an e-mail address over the session's buyer.
func patchesEmail(change commerce.Change) bool { return change.MergeBuyer && change.Buyer.Email != "" }

// setField removes the field if the text is empty.
func setField(change *commerce.Change, name, text string) {
	var quoted []byte
	if text != "" {
		quoted, _ = jsontext.AppendQuote(nil, text) // it has just been decoded
	}
	wire.Put(&change.Extras.Fields, name, string(quoted))
}

// lineRequest has a quantity, which ACP's examples send and its schema has lost.
type lineRequest struct {
	ID       string  `json:"id"`
	Quantity float64 `json:"quantity"`
}

// readLines adds up repeated ids, which is how the schema lets several units be asked for.
func readLines(change *commerce.Change, sent []lineRequest) error {
	var single, lines []commerce.Line
	for _, line := range sent {
		single = append(single, commerce.Line{ItemID: line.ID, Quantity: max(int(line.Quantity), 1)})
	}
	for _, item := range commerce.ItemsOf(single) {
		if item.Quantity > commerce.MaxQuantity {
			return invalidAt("$.line_items", "An item has more than %d units.", commerce.MaxQuantity)
		}
		lines = append(lines, commerce.Line{ItemID: item.ID, Quantity: item.Quantity})
	}
	change.Lines, change.KeepExtras = &lines, true
	return nil
}

func (s Seller) readCreate(change *commerce.Change, body []byte) error {
	var request struct {
		Currency     string `json:"currency"`
		Capabilities struct {
			Interventions struct {
				Supported []string `json:"supported"`
			} `json:"interventions"`
		} `json:"capabilities"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return err
	}
	if !strings.EqualFold(request.Currency, currency) {
		return invalidAt("$.currency", "This shop sells only in %s.", currency)
	}
	change.Authenticates = slices.Contains(request.Capabilities.Interventions.Supported, threeDS)
	return s.readUpdate(change, body)
}

func (s Seller) readUpdate(change *commerce.Change, body []byte) error {
	var request struct {
		Lines     patch[[]lineRequest] `json:"line_items"`
		Coupons   patch[[]string]      `json:"coupons"`
		Discounts patch[struct {
			Codes patch[[]string] `json:"codes"`
		}] `json:"discounts"`
		fulfillmentRequest
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return err
	}
	codes := request.Coupons // the deprecated member gives way to the other
	if discounts := request.Discounts; discounts.sent && (discounts.value == nil || discounts.value.Codes.sent) {
		codes, codes.sent = discounts.orZero().Codes, true
	}
	if codes.sent && s.Offer.Has(protocol.Discount) {
		change.Coupons = new(codes.orZero())
	} else if len(codes.orZero()) > 0 {
		change.Problems = append(change.Problems, commerce.Problem{Code: commerce.CodeCouponInvalid, Severity: commerce.Warning, Message: "Esta loja não aceita cupons por aqui."})
	}
	request.addTo(change)
	if !request.Lines.sent {
		return nil
	}
	return readLines(change, request.Lines.orZero())
}
