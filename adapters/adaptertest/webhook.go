package adaptertest

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/caddybcp/caddy-bcp/adapters"
)

func checkWebhook(t *trial) {
	t.SkipUnless(t.shop.Notifier != nil, "the adapter takes no webhooks")
	forgeries := map[string]adapters.Notification{
		"has no proof": {Header: http.Header{"Content-Type": {"application/json"}}, Body: []byte(`{"id": 1}`)},
	}
	if t.Notification != nil && t.canPlace() {
		id := t.placedSale().OrderID
		authentic, err := t.Notification(id)
		t.Must("making a notification", err)
		if ids, err := t.shop.Notifier.ChangedOrders(authentic); err != nil || !slices.Contains(ids, id) {
			t.Complain("an authentic webhook about order %q gives %q, %v", id, ids, err)
		}
		forgeries["is a real one without its headers and query"] = adapters.Notification{Body: authentic.Body}
		forgeries["is a real one with a wrong proof"] = adapters.Notification{
			Header: altered(authentic.Header), Query: altered(authentic.Query), Body: authentic.Body,
		}
	}
	for what, forgery := range forgeries {
		if _, err := t.shop.Notifier.ChangedOrders(forgery); err == nil {
			t.Complain("a webhook that %s is taken as authentic", what)
		} else {
			t.judgeWording(err)
		}
	}
}

// altered changes one character in the middle of every value, which leaves
// hexadecimal and base64 well formed.
func altered[T http.Header | url.Values](fields T) T {
	changed := T{}
	for name, values := range fields {
		for _, value := range values {
			text := []byte(value)
			if middle := len(text) / 2; len(text) > 0 && text[middle] == '0' {
				text[middle] = '1'
			} else if len(text) > 0 {
				text[middle] = '0'
			}
			changed[name] = append(changed[name], string(text))
		}
	}
	return changed
}
