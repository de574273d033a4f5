package checkout

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Every webhook repeats all of an order's events, so those that a shop can cause
// without end are bounded.
const (
	mostNotes   = 50
	longestNote = 2000
	mostEvents  = 200
)

// A CNPJ, and so an access key, may hold letters.
var accessKey = regexp.MustCompile(`^[0-9A-Z]{44}$`)

// withNews adds an event for each note, invoice and return that is new or has
// changed. Values are tidied first, so that they compare equal once stored.
func (r *run) withNews(events []commerce.OrderEvent, order commerce.ShopOrder) []commerce.OrderEvent {
	// An event is news unless the last one of its subject says the same.
	add := func(event commerce.OrderEvent, sameSubject func(commerce.OrderEvent) bool) {
		for _, earlier := range slices.Backward(events) {
			if event.At = earlier.At; sameSubject(earlier) {
				if reflect.DeepEqual(earlier, event) {
					return
				}
				break
			}
		}
		if event.At = r.Now(); len(events) < mostEvents {
			events = append(events, event)
		}
	}
	for _, note := range order.Notes[:min(len(order.Notes), mostNotes)] {
		if note = fmt.Sprintf("%.*s", longestNote, storable(note)); note != "" && !isForMerchant(note) {
			add(commerce.OrderEvent{Note: note}, func(e commerce.OrderEvent) bool { return e.Note == note })
		}
	}
	invoice := order.Invoice
	switch invoice.AccessKey = strings.ToUpper(strings.Join(strings.Fields(invoice.AccessKey), "")); {
	case accessKey.MatchString(invoice.AccessKey):
		invoice.DANFEURL, invoice.XMLURL, invoice.IssuedAt = storable(invoice.DANFEURL), storable(invoice.XMLURL), toSecond(invoice.IssuedAt)
		add(commerce.OrderEvent{Invoice: invoice}, func(e commerce.OrderEvent) bool { return e.Invoice.AccessKey != "" })
	case invoice.AccessKey != "":
		r.Logger.WarnContext(r.ctx, "an order's NF-e key does not have 44 digits, and is not passed on", "checkout", r.c.ID, "shop_order", order.ID)
	}
	for _, back := range order.Returns {
		back.ID, back.Reason, back.ShippingCode, back.Carrier = storable(back.ID), storable(back.Reason), storable(back.ShippingCode), storable(back.Carrier)
		back.Deadline, back.Items = toSecond(back.Deadline), append([]commerce.Item(nil), back.Items...)
		add(commerce.OrderEvent{Return: &back}, func(e commerce.OrderEvent) bool { return e.Return != nil && e.Return.ID == back.ID })
	}
	return events
}

func storable(text string) string { return strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD") }

func toSecond(t time.Time) time.Time { return t.Truncate(time.Second).UTC() }
