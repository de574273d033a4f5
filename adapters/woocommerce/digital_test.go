package woocommerce_test

import (
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

// The fake's packages list no lines, so this edits those of a real cart of three.
func TestALineInNoPackageIsDigital(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	r.quote(r.basket(r.Ebook, 1))
	for _, c := range []struct {
		items    []any
		from, to int
		want     string
	}{
		{[]any{"12", 2, "16", 1, "21", 1}, 0, 3, "[false false false]"},
		{[]any{"12", 2, "16", 1, "21", 1}, 1, 3, "[true false false]"},
		{[]any{"12", 2, "16", 1, "21", 1}, 0, 0, "[false false false]"},
		// A plugin has added the last line, and ships it.
		{[]any{"12", 2, "16", 1}, 1, 3, "[false false]"},
	} {
		var cart object
		if err := json.Unmarshal(sharedRecording(t, "10.0.2/flow-1-cart").Response.Body, &cart); err != nil {
			t.Fatal(err)
		}
		parcel := cart["shipping_rates"].([]any)[0].(object)
		parcel["items"] = parcel["items"].([]any)[c.from:c.to]
		step := `{"status":200,"headers":{"Cart-Token":"T"},"body":` + string(must(json.Marshal(cart))(t)) + `}`
		basket := r.basket(c.items...)
		basket.Buyer.Email, basket.ShippingOption = "joao@comprador.example", ""
		r.once("POST batch", answer(207, `{"responses":[`+strings.Repeat(step+",", len(basket.Items))+step+`]}`))
		var digital []bool
		for _, item := range r.quote(basket).Items {
			digital = append(digital, item.Digital)
		}
		r.expect(c.want, digital)
	}
}
