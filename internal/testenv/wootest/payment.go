package wootest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
)

// The Pix plugin that the fake has, as a real shop does only if one is made for it.
// Its code is what [PixCode] gives, and test_pix_calls counts its runs.
const (
	// PixMethod leaves an order pending.
	PixMethod = "test_pix"
	// HoldingPixMethod puts it on hold.
	HoldingPixMethod = "test_pix_hold"
	// PixCodeField is the order's custom field that gets the code.
	PixCodeField = "_test_pix_code"
	// PixExpiryField gets 2099-01-01T09:00:00-03:00.
	PixExpiryField = "_test_pix_expiry"
	// DeclinedName is the first name of a buyer who gets no Pix.
	DeclinedName = "Recusa"
)

// PixCode is the plugin's BR Code for an order's total, such as "120.00", and its _billing_cpf.
func PixCode(total, cpf string) string {
	location := "pix.loja.example/" + total + "/" + cpf
	account := fmt.Sprintf("0014br.gov.bcb.pix25%02d%s", len(location), location)
	code := fmt.Sprintf("00020101021226%02d%s5204000053039865802BR5904LOJA6006BRASIL62070503***6304", len(account), account)
	crc := uint16(0xFFFF) // CRC-16/CCITT-FALSE
	for _, b := range []byte(code) {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ crc>>15*0x1021
		}
	}
	return fmt.Sprintf("%s%04X", code, crc)
}

// NeedPixPlugin skips a test on a real shop that lacks the plugin.
func (m *Merchant) NeedPixPlugin() {
	m.t.Helper()
	if m.Try("GET", "payment_gateways/"+PixMethod+"?_fields=id", nil, nil) != nil {
		m.t.Skip("the shop has no Pix plugin made for the test")
	}
}

func (f *Fake) routePayment() {
	f.route("GET /wc/v3/payment_gateways/"+PixMethod, func(*request) reply { return ok(object{"id": PixMethod}) })
	f.route("/wc/v3/payment_gateways/"+transferMethod, func(r *request) reply {
		r.decode(&f.transfers)
		return ok(object{"enabled": f.transfers.Enabled})
	})
	f.cartRoute("POST /wc/store/v1/checkout", f.pay)
}

func (f *Fake) pay(r *request, s *session) reply {
	var sent struct {
		Billing    map[string]string            `json:"billing_address"`
		Shipping   map[string]string            `json:"shipping_address"`
		Method     string                       `json:"payment_method"`
		Note       string                       `json:"customer_note"`
		Extensions map[string]map[string]string `json:"extensions"`
	}
	r.decode(&sent)
	byTransfer := sent.Method == transferMethod && f.transfers.Enabled
	if !byTransfer && !slices.Contains([]string{"", PixMethod, HoldingPixMethod}, sent.Method) {
		refused := refusal(http.StatusBadRequest, "rest_invalid_param")
		refused.body.(object)["data"] = object{"params": object{"payment_method": "Not one of the shop's."}}
		return refused
	}
	if defersDrafts(f.Version) && f.settings["woocommerce_enable_guest_checkout"] == "no" {
		return refusal(http.StatusForbidden, "woocommerce_rest_guest_checkout_disabled")
	}
	// By the next request, a country or a state that was left empty is the shop's own again.
	defer func() {
		for _, address := range []map[string]string{s.billing, s.shipping} {
			address["country"], address["state"] = cmp.Or(address["country"], "BR"), cmp.Or(address["state"], "SP")
		}
	}()
	if defersDrafts(f.Version) && !slices.ContainsFunc(s.lines, func(l *cartLine) bool { return !l.product.Virtual }) {
		sent.Shipping = maps.Clone(sent.Billing)
		delete(sent.Shipping, "email")
	}
	maps.Copy(s.billing, sent.Billing)
	maps.Copy(s.shipping, sent.Shipping)
	if answer := f.draft(s); answer.status != http.StatusOK {
		return answer
	}
	switch {
	case sent.Method == "" && s.draft.total > 0:
		return refusal(http.StatusBadRequest, "woocommerce_rest_checkout_missing_payment_method")
	case s.billing["email"] == "":
		return refusal(http.StatusBadRequest, "woocommerce_rest_missing_email_address")
	case sent.Billing["country"] == "":
		return refusal(http.StatusBadRequest, "woocommerce_rest_invalid_address_country")
	}
	o := s.draft
	o.Note = sent.Note
	move := func(to string) {
		from := o.Status
		o.Status = to
		f.transition(o, from)
	}
	for name, value := range sent.Extensions[attributionExtension] {
		if value != "(none)" {
			o.meta = append(o.meta, field{"_wc_order_attribution_" + name, value})
		}
	}
	if o.Method = sent.Method; byTransfer || sent.Method == "" {
		move("pending")
		move("on-hold")
		s.lines = nil
		return ok(object{"order_id": o.ID})
	}
	o.meta = append(o.meta, field{"test_pix_calls", "1"})
	if move("pending"); sent.Billing["first_name"] == DeclinedName {
		return refusal(http.StatusBadRequest, "woocommerce_rest_checkout_process_payment_error")
	}
	o.meta = append(o.meta, field{PixCodeField, PixCode(reais(o.total), valueOf(o.meta, "_billing_cpf"))}, field{PixExpiryField, "2099-01-01T09:00:00-03:00"})
	if sent.Method == HoldingPixMethod {
		move("on-hold")
	}
	s.lines = nil
	return ok(object{"order_id": o.ID})
}
