package operation

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/commerce/br"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// readers has what to do with each key that a map may have.
type readers map[string]func(source.Node)

func (r readers) read(node source.Node) {
	node.Only(slices.Sorted(maps.Keys(r))...)
	for _, entry := range node.Entries() {
		if read := r[entry.Key]; read != nil {
			read(entry)
		}
	}
}

func textInto(target *string) func(source.Node) {
	return func(node source.Node) {
		if *target = ""; !node.IsNull() {
			*target = node.Text()
		}
	}
}

func textsInto(target *[]string) func(source.Node) {
	return func(node source.Node) {
		*target = nil
		for _, entry := range node.OneOrMore() {
			*target = append(*target, entry.Text())
		}
	}
}

func timeInto(target *time.Time) func(source.Node) {
	return func(node source.Node) {
		var err error
		if *target, err = time.Parse(time.RFC3339, node.Text()); err != nil {
			node.Fail("%s must be a time such as 2026-01-31T12:00:00Z", node.Key)
		}
	}
}

func readMoney(node source.Node) commerce.Money {
	amount, err := value.Reais(node.Text())
	if err != nil || amount < 0 {
		node.Fail("%s must be an amount in reais, such as 39.90", node.Key)
	}
	return amount
}

// Read replaces each part of the checkout that the input gives. Mistakes are
// reported to the input's file.
func (c *Checkout) Read(input source.Node) {
	readers{
		"items":           c.readItems,
		"coupons":         textsInto(&c.Basket.Coupons),
		"buyer":           func(node source.Node) { c.Basket.Buyer = readBuyer(node) },
		"address":         func(node source.Node) { c.Basket.Address = readAddress(node) },
		"shipping_option": textInto(&c.Basket.ShippingOption),
		"customer":        func(node source.Node) { c.Basket.Extras.Customer = readCustomer(node) },
		"consent":         func(node source.Node) { c.Basket.Extras.Consent = readConsent(node) },
		"claims":          textsInto(&c.Basket.Extras.Claims),
		"signals":         membersInto(&c.Basket.Extras.Signals, source.Node.Text),
		"attribution":     membersInto(&c.Basket.Extras.Attribution, source.Node.Text),
		"extensions":      membersInto(&c.Basket.Extras.Fields, asJSON),
		"reference":       textInto(&c.Reference),
		"checkout_id":     textInto(&c.CheckoutID),
		"agent":           textInto(&c.Agent),
		"started_at":      timeInto(&c.StartedAt),
		"order_id":        textInto(&c.OrderID),
		"payment":         c.readPayment,
		"refund":          c.readRefund,
		"note":            c.readNote,
		"card":            c.readCard,
		"query":           c.readQuery,
		"ids":             textsInto(&c.IDs),
		"webhook":         c.readWebhook,
	}.read(input)
	c.addressToBuyer()
}

func (c *Checkout) readItems(node source.Node) {
	c.Basket.Items = nil
	for _, entry := range node.List() {
		entry.Only("id", "quantity")
		if err := c.AddItem(entry.Need("id").Text(), cmp.Or(entry.Get("quantity").Text(), "1")); err != nil {
			entry.Fail("%w", err)
		}
	}
}

// AddItem puts a further item in the basket.
func (c *Checkout) AddItem(id, quantity string) error {
	units, err := strconv.Atoi(quantity)
	switch {
	case id == "":
		return errors.New("an item needs an id")
	case err != nil || units < 1:
		return fmt.Errorf("the quantity of %s must be a whole number from 1 up, not %q", id, quantity)
	case slices.ContainsFunc(c.Basket.Items, func(item commerce.Item) bool { return item.ID == id }):
		return fmt.Errorf("%s is in the basket twice; give it once, with a quantity", id)
	}
	c.Basket.Items = append(c.Basket.Items, commerce.Item{ID: id, Quantity: units})
	return nil
}

// Pay gives the checkout a made-up Pix payment of the quote's total.
func (c *Checkout) Pay() {
	c.Payment = &commerce.Payment{Method: "pix", ID: "E" + c.Reference[min(1, len(c.Reference)):], Amount: c.Quote.Total, PaidAt: c.StartedAt}
}

func (c *Checkout) readPayment(node source.Node) {
	c.Pay()
	readers{
		"method":  textInto(&c.Payment.Method),
		"id":      textInto(&c.Payment.ID),
		"amount":  func(node source.Node) { c.Payment.Amount = readMoney(node) },
		"paid_at": timeInto(&c.Payment.PaidAt),
	}.read(node)
	node.Need("amount")
}

func (c *Checkout) readNote(node source.Node) {
	node.Only("id", "text")
	c.Note = adapters.Note{ID: node.Need("id").Text(), Text: node.Need("text").Text()}
}

func (c *Checkout) readRefund(node source.Node) {
	node.Only("id", "amount", "reason")
	c.Refund = commerce.Refund{ID: node.Need("id").Text(), Amount: readMoney(node.Need("amount")), Reason: node.Get("reason").Text()}
}

func (c *Checkout) readQuery(node source.Node) {
	c.Query = adapters.Query{}
	readers{
		"text":       func(node source.Node) { c.Query.Words = br.SearchWords(node.Text()) },
		"categories": textsInto(&c.Query.Filter.Categories),
		"min_price":  func(node source.Node) { c.Query.Filter.MinPrice = new(readMoney(node)) },
		"max_price":  func(node source.Node) { c.Query.Filter.MaxPrice = new(readMoney(node)) },
	}.read(node)
}

func (c *Checkout) readWebhook(node source.Node) {
	node.Only("headers", "query", "body")
	c.Notification = adapters.Notification{Header: Header(node.Get("headers")), Query: Fields(node.Get("query")), Body: []byte(node.Get("body").Text())}
}

// Fields reads names that each have a value or a list of values.
func Fields(node source.Node) map[string][]string {
	fields := map[string][]string{}
	for _, entry := range node.Entries() {
		var values []string
		textsInto(&values)(entry)
		fields[entry.Key] = values
	}
	return fields
}

// Header is Fields for headers, in whose names case does not count.
func Header(node source.Node) http.Header {
	header := http.Header{}
	for name, values := range Fields(node) {
		header[http.CanonicalHeaderKey(name)] = values
	}
	return header
}
