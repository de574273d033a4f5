package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func TestUCPIsDiscoveredFromTheSameConfiguration(t *testing.T) {
	s := startSite(t)
	const discount = "ucp/capabilities/dev.ucp.shopping.discount/"
	current := fetchProfile(t, s.URLs.Gateway+"/.well-known/ucp").expect(
		"ucp/version", "2026-08-25", "ucp/supported_versions/#", "1", "signing_keys/#", "1", "keys/#", "1",
		"ucp/services/dev.ucp.shopping/0/endpoint", s.URLs.Gateway+"/ucp/v1",
		discount+"*/version", "2026-08-25", discount+"0/schema", "https://ucp.dev/2026-08-25/schemas/shopping/discount.json",
		discount+"0/spec", "https://ucp.dev/2026-08-25/specification/shopping/extensions/discount",
		"ucp/capabilities/dev.ucp.shopping.cart/0/spec", "https://ucp.dev/2026-08-25/specification/shopping/cart",
		discount+"0/extends", "[dev.ucp.shopping.checkout dev.ucp.shopping.cart]", "ucp/payment_handlers/br.dev.bcp.pix/0/id", "pix")
	older := fetchProfile(t, current.text("ucp/supported_versions/2026-04-08")).expect(
		"ucp/version", "2026-04-08", "ucp/supported_versions", "", "signing_keys", current.text("keys"), discount+"*/version", "2026-04-08",
		discount+"0/spec", "https://ucp.dev/2026-04-08/specification/discount")
	for _, profile := range []reply{current, older} {
		if strings.Contains(profile.text("ucp/capabilities"), "bcp") {
			t.Errorf("UCP is offered %s", profile.text("ucp/capabilities"))
		}
	}
}

func TestEachPlatformIsAnsweredAndCalledInItsOwnVersion(t *testing.T) {
	s := startSite(t)
	for version, want := range map[string][2]string{protocol.UCPOlder: {"", ""}, protocol.UCPCurrent: {"shipping_address", "checkout_in_progress"}} {
		p := s.newPlatformOf(protocol.UCP, version)
		basket := object{"line_items": []object{line("cafe-500g", 1)}, "buyer": ana, "fulfillment": shipping(object{
			"type": "shipping", "destinations": []object{home}, "groups": []object{{"selected_option_id": "pac"}},
		})}
		created := p.create(basket).expect("ucp/version", version, "status", "ready_for_complete", "seller_identity", "",
			"fulfillment/methods/0/destinations/0/type", want[0])
		if description := created.text("fulfillment/methods/0/groups/0/options/0/description"); strings.HasPrefix(description, "map[plain:") != (version == protocol.UCPCurrent) {
			t.Errorf("%s: an option's description is %q", version, description)
		}
		id := created.text("id")
		charged := p.complete(id)
		again := p.update(id, string(charged.body)).expect("status", "complete_in_progress", "payment/instruments/0/credential/copia_e_cola", charged.pixCode())
		if strings.Contains(again.text("messages/*/code"), "checkout_in_progress") != (want[1] != "") {
			t.Errorf("%s: an update while completing gives %s", version, again.text("messages/*/code"))
		}
		s.pay(charged)
		hook := p.awaitWebhook(1)
		hook.expect("ucp/version", version, "ucp/capabilities/dev.ucp.shopping.order/0/version", version, "ucp/capabilities/#", "1")
		if got := hook.header.Get("UCP-Agent"); got != `profile="`+s.URLs.Gateway+`/.well-known/ucp"` || hook.header.Get("BCP-Agent") != "" {
			t.Errorf("the webhook names the shop as %s", got)
		}
		byWeight := object{"line_items": []object{{"item": object{"id": "cafe-500g", "quantity_unit": object{"unit": "KGM", "scale": 3}}, "quantity": 500}}}
		if version == protocol.UCPOlder {
			p.create(byWeight).expectError(400, "invalid_request", "quantity_unit")
			continue
		}
		p.update(p.create(basket).text("id"), byWeight).expect("line_items/*/quantity", "1", "status", "ready_for_complete").
			expectProblems("quantity_unit_mismatch recoverable $.line_items[0]")
	}
}

func TestUCPGoesToTheShopForWhatOnlyBCPCanSend(t *testing.T) {
	s := startSite(t, setting("require tax_id")...)
	s.newPlatformOf(protocol.UCP, protocol.UCPCurrent).create(ebook).expectProblems("taxpayer_id_required requires_buyer_input")
	cards := s.newPlatformOf(protocol.UCP, protocol.UCPOlder)
	clear(cards.declared("payment_handlers"))
	cards.declared("payment_handlers")["com.example.card"] = []object{{"id": "card", "version": cards.version, "spec": "https://example.com/card", "schema": "https://example.com/card.json"}}
	cards.create(ebook).expect("ucp/payment_handlers/#", "0", "status", "requires_escalation")
}

func TestAPlatformAtTheOtherDialectsDoorIsToldSo(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	p.dialect = protocol.UCP
	p.create(ebook).expectError(422, "version_unsupported", "2026-04-08, 2026-08-25").expect("ucp/version", "2026-08-25")
	p = s.newPlatformOf(protocol.UCP, protocol.UCPOlder)
	p.dialect = protocol.BCP
	p.create(ebook).expectProblems("capabilities_incompatible unrecoverable")
}

func TestADialectThatIsTurnedOffLeavesItsPathsToTheShop(t *testing.T) {
	s := startSite(t, setting("protocols bcp", "transports rest")...)
	for _, path := range []string{"/.well-known/ucp", "/ucp/v1/carts", protocol.AgentCardPath} {
		if status, header, _ := fetch(t, s.URLs.Gateway+path); status != http.StatusNotFound || header.Get("Via") == "" {
			t.Errorf("%s: HTTP %d, by way of %q", path, status, header.Get("Via"))
		}
	}
	fetchProfile(t, s.URLs.Gateway+protocol.ProfilePath).expect("ucp/services/"+protocol.Shopping+"/*/transport", "rest")
}
