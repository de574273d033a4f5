package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
)

// expectOnlyInEvidence searches the bytes of the database's files, and the log.
func (s *site) expectOnlyInEvidence(data ...string) {
	s.t.Helper()
	s.kill()
	s.editDatabase(`DELETE FROM evidence; PRAGMA wal_checkpoint(TRUNCATE)`)
	s.expectNowhere(data...)
}

func TestAForgottenBuyersOrderGoesOn(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	her := with(ana, object{"phone_number": "11 98765-4321", "taxpayer_id": object{"kind": "cpf", "value": "111.444.777-35"}})
	creation := p.signed(http.MethodPost, sessions, with(coffeeByPAC, object{"buyer": her, "signals": object{buyerIP: "203.0.113.7"}}), newKey())
	id := p.send(creation).text("id")
	completion := p.completion(id)
	charged := p.send(completion)
	cart := p.send(p.signed(http.MethodPost, carts, ebook, newKey())).text("id")
	other := p.create(with(ebook, object{"buyer": object{"first_name": "Rui", "last_name": "Paz", "email": "rui@example.com"}})).text("id")

	s.operate("forget", 2, "name the buyer")
	s.operate("forget --cpf 111.444.777-36", 2, "--cpf")
	s.operate("forget --email ana@example.com --export --erase", 2, "export first")
	// An unset variable in a script must not send the buyer's data to the terminal, nor let the erasure go ahead.
	for _, more := range []string{"", " --export", " --erase"} {
		if said := s.operate("forget --email ana@example.com --out="+more, 2, "--out needs a file's name"); strings.Contains(said, "Silva") {
			t.Errorf("it prints the buyer:\n%s", said)
		}
	}
	s.operate("forget --cpf 111.444.777-35 --erase", 1, id, "waits for its payment", "Expected to end by")
	s.pay(charged)
	order := p.awaitWebhook(1)

	s.operate("forget --email ANA@Example.com", 0, "Would erase", id, cart, "evidence of sale", "art. 16", "own copies", "Nothing was changed")
	s.operateJSON("forget --phone (11)98765-4321 --export").expect("purchases/*/id", id, "purchases/0/tax_id", "11144477735",
		"purchases/0/addresses/0/line1", "Rua das Flores, 100", "evidence/0/terms/buyer/email", "ana@example.com")
	s.operate("forget --email ana@example.com --out ana.json", 0, "Purchases: 2")
	export, err := os.ReadFile(filepath.Join(s.dir, "ana.json"))
	check(t, err)
	info, err := os.Stat(filepath.Join(s.dir, "ana.json"))
	check(t, err)
	if text := string(export); info.Mode().Perm() != 0o600 || strings.Contains(text, "rui@") || strings.Contains(text, filepath.Base(charged.text("continue_url"))) {
		t.Errorf("the export has the mode %s, and\n%s", info.Mode(), text)
	}

	s.operate("forget --email ana@example.com --erase", 0, "Erased", "emptied its log")
	p.send(completion).expect("status", "completed", "order/id", order.text("id"), "buyer/email", "")
	p.send(creation).expectNotFound()
	p.get(carts + "/" + cart).expectNotFound()
	p.get(sessions+"/"+other).expect("status", "ready_for_complete", "buyer/email", "rui@example.com")
	s.control("orders/1001", object{"status": "shipped", "tracking": "AA123456785BR"})
	p.awaitOrder("fulfillment/events/*/tracking_number", "AA123456785BR")
	s.operate("refund 1001 --amount 5", 0, ": done")
	s.expectRefunded(0, 500)
	p.awaitOrder("adjustments/*/status", "completed")
	openPage(t, charged.text("continue_url")).expect(200, "1001")
	s.operate("evidence 1001", 0, "ana@example.com")
	s.operate("reconcile", 0, "1 agree")
	s.operate("orders 1001", 0, "erased")
	s.operate("attention", 0)
	s.awaitOrders("shipped 9480")
	s.expectOnlyInEvidence("ana@example.com", "Silva", "987654321", "11144477735", "Flores", "apto 12", "203.0.113.7")
}

func TestAnACPBuyerIsForgotten(t *testing.T) {
	s, p := startACP(t)
	id := p.readyToShip("cafe-500g", 1)
	complete := func() reply {
		return p.post(acpSessions+"/"+id+"/complete", acpCard(legacyshop.TokenApproved), "Idempotency-Key", "one").expect("status", "completed")
	}
	order := complete().text("order/id")
	p.awaitWebhook(1)
	s.operate("forget --email ana@example.com --erase", 0, id)
	complete().expect("order/id", order, "buyer/email", "")
	s.control("orders/1001", object{"status": "shipped", "tracking": "AA123456785BR"})
	p.awaitWebhook(2)
	s.awaitOrders("shipped 5490")
	s.expectOnlyInEvidence("ana@example.com", "Silva", "Flores", "apto 12")
}

func TestAnAP2BuyerIsForgotten(t *testing.T) {
	s := startAP2Site(t)
	a := s.newAgent("1.0")
	task := a.coffeeCart()
	mandate := a.authorized(task, paymentFor(task, "CARD", legacyshop.TokenApproved, nil))
	call := a.messageIn(task, mandate)
	a.invoke(call).expect("completed")
	a.awaitWebhook(1)
	s.operate("forget --email ana@example.com --erase", 0, task.id)
	a.getTask(task.id).expect("completed")
	a.invoke(call).rpc.expect("error/code", "-32001")
	a.tell(task, mandate).expect("completed")
	s.awaitOrders("paid 5490")
	s.operateJSON("forget --email ana@example.com --export").expect("purchases/#", "0", "evidence/#", "1")
	s.expectOnlyInEvidence("ana@example.com", "Silva", "Flores", "912345678")
}
