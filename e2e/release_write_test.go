package e2e

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv"
	"github.com/caddybcp/caddy-bcp/internal/testenv/nodesig"
	"github.com/caddybcp/caddy-bcp/internal/testenv/release"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

var releaseName = flag.String("release", "", "write the databases of the release with this `name`, for later ones to open")

func TestWriteAReleasesDatabases(t *testing.T) {
	if *releaseName == "" {
		t.Skip("runs with -release NAME")
	}
	for _, engine := range []release.Engine{release.SQLite, release.Postgres} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			inbox := newAlertInbox(t)
			inbox.down.Store(true)
			// Webhooks move everything on, and polls would fill the dump with their jobs.
			s := &ap2Site{wallet: nodesig.StartWallet(t), site: newSite(t, append(setting("alerts {", "webhook_url "+inbox.url, "secret "+alertSecret, "}"),
				"charge 1s", "charge 1m", "order 2s", "order 10m", "shop 5s", "shop 30s", "psp 5s", "psp 30s")...)}
			w := &releaseWriter{ap2Site: s, notes: releaseNotes{EncryptionKey: firstEncryptionKey, TenantSecret: "key-" + newKey()}}
			w.write(release.Fixture{Release: *releaseName, Engine: engine})
		})
	}
}

const ofTheSite = " --shop " + firstHost

// releaseWriter leaves a database with rows in every table, and every kind of document and job.
type releaseWriter struct {
	*ap2Site
	notes releaseNotes
}

func (w *releaseWriter) write(fixture release.Fixture) {
	t := w.t
	database, server := w.useEngine(fixture.Engine)
	tenant := w.hostBeside(w.notes.EncryptionKey)
	w.start()
	w.shopKeys = object{"keys": []jsontext.Value{w.signingKey()}}
	w.issuerKey, w.buyerKey, w.agentKey = w.wallet.ImportKey(t, w.IssuerKey), w.wallet.NewKey(t, "ES256"), w.wallet.NewKey(t, "EdDSA")
	p := w.newCardPlatform()
	w.notes.Gateway, w.notes.Platform, w.notes.Tenant, w.notes.Version = w.URLs.Gateway, p.origin(), tenant.URLs.Gateway, p.version

	order := w.sellAndShip(p)
	w.sellInEachProtocol()
	w.leaveUnsold(p)
	w.host(tenant)
	w.notes.Order = p.get("/orders/" + order).body
	w.leaveTrouble(p)

	db := fixture.Engine.Open(t, database+map[release.Engine]string{release.SQLite: "?_pragma=busy_timeout(60000)"}[fixture.Engine])
	for table := range fixture.Engine.Tables(t, db) {
		eventually(t, "a row in "+table, func() bool { return release.Rows(t, db, `SELECT 1 FROM `+table+` LIMIT 1`) != nil })
	}
	w.leaveWorkHalfDone(p)
	// These name the machine.
	_, err := db.Exec(`DELETE FROM river_leader; UPDATE river_job SET attempted_by = NULL`)
	check(t, err)
	var dump string
	if server == nil {
		dump = release.DumpSQLite(t, db)
	} else {
		dump = server.Dump(t, database)
	}
	notes, err := json.Marshal(w.notes, jsontext.Multiline(true))
	check(t, err)
	machine, err := os.Hostname()
	check(t, err)
	for _, local := range []string{filepath.Dir(w.dir), testenv.Root(), machine + "_20"} {
		if strings.Contains(dump+string(notes), local) {
			t.Fatalf("the fixture would name %s", local)
		}
	}
	fixture.Save(t, dump, append(notes, '\n'))
}

// sellAndShip returns an order that was paid by Pix, shipped and partly refunded.
func (w *releaseWriter) sellAndShip(p *platform) string {
	buyer := with(ana, object{"phone_number": "11 98765-4321", "taxpayer_id": object{"kind": "cpf", "value": "111.444.777-35"}})
	id := p.create(with(coffeeByPAC, object{"buyer": buyer, "discounts": object{"codes": []string{"dez"}}, "signals": object{buyerIP: "203.0.113.7"}})).text("id")
	body, err := json.Marshal(withPix)
	check(w.t, err)
	write := &w.notes.Write
	write.Path, write.Key, write.Body = sessions+"/"+id+"/complete", newKey(), string(body)
	charged := p.send(p.signed(http.MethodPost, write.Path, write.Body, write.Key)).expect("status", "complete_in_progress")
	write.Reply = string(charged.body)
	w.pay(charged)
	order := p.awaitWebhook(1).text("id")
	w.control("orders/"+w.Shop.Orders()[0].ID, object{"status": "shipped", "tracking": "AA123456789BR"})
	p.awaitOrder("fulfillment/events/*/type", "shipped")
	w.operate("refund "+order+" --amount 5,50 --note Frete"+ofTheSite, 0)
	p.awaitOrder("adjustments/*/status", "completed")
	return order
}

func (w *releaseWriter) sellInEachProtocol() {
	ucp := w.newPlatformOf(protocol.UCP, protocol.UCPCurrent)
	id := ucp.mcpPost(ucp.mcpToolCall(1, "create_checkout", object{"checkout": ebook}, newKey())).mcpResource().text("id")
	// Pix is chosen first, so that the sale has evidence of both steps.
	w.pay(ucp.complete(ucp.update(id, with(ebook, withPix)).text("id")))
	ucp.awaitWebhook(1)

	a := w.newPlatform().overA2A("1.0")
	a.call(a.message("", "msg-1", a2aAction("create_checkout", ebook))).expect("status", "ready_for_complete")

	chat := &acpPlatform{site: w.site, t: w.t, key: w.URLs.ACPKey}
	id = chat.ready()
	chat.complete(id, acpCard(legacyshop.TokenDeclined))
	chat.complete(id, acpCard(legacyshop.TokenApproved)).expect("status", "completed")

	shopper := w.newAgent("1.0")
	shopper.payBy(shopper.intend("receitas", nil), "CARD", legacyshop.TokenApproved).expect("completed")

	m := w.newMandator(everyEdition[0], "REST")
	checkout := m.create(ebook)
	open := m.opening(m.open(onlyItems(wanting(1, "ebook"))))
	m.buy(checkout, m.closing(open, m.agentKey, m.closed(checkout)), withApprovedCard).expect("status", "completed")
}

func (w *releaseWriter) leaveUnsold(p *platform) {
	p.send(p.signed(http.MethodPost, carts, ebook, newKey())).expect("line_items/#", "1")
	p.create(object{"line_items": []object{line("cafe-500g", 1)}}).expect("status", "incomplete")
	openPage(w.t, p.create(with(ebook, object{"line_items": []object{line("ebook", 2)}})).text("continue_url")).handOver()
	p.cancel(p.complete(p.ready()).text("id")).expect("status", "canceled")
	p.complete(p.ready()).expect("status", "complete_in_progress")
	p.completeWith(p.ready(), byCard(demoCard, legacyshop.TokenChallenged)).expect("status", "requires_escalation")
	p.create(with(ebook, object{"buyer": object{"first_name": "Rui", "last_name": "Paz", "email": "rui@example.com"}}))
	w.operate("forget --email rui@example.com --erase"+ofTheSite, 0)
}

// host leaves a tenant that has sold, with a checkout that expires, one suspended and one removed.
func (w *releaseWriter) host(first *site) {
	logo, err := os.ReadFile(filepath.Join(w.dir, "logo.svg"))
	check(w.t, err)
	h := &hoster{site: w.site}
	for id, origin := range map[string]string{"aurora": first.URLs.Gateway, "brisa": "https://brisa.localhost", "cedro": "https://cedro.localhost"} {
		h.wish("add", object{"tenant": object{
			"id": id, "url": origin, "aliases": []string{"www." + id + ".localhost"}, "logins": []string{id}, "suspended": id == "brisa",
			"settings": object{"seller": object{"name": "Café Ltda", "cnpj": "19131243000197"}, "pages": object{"logo": "logo.svg"}},
			"secrets":  object{"ACP_KEY": w.notes.TenantSecret}, "files": object{"logo.svg": logo},
		}}).expect("applied", "true")
	}
	w.operate("tenants remove cedro", 0)
	chat := &acpPlatform{site: first, t: w.t, key: w.notes.TenantSecret}
	w.notes.TenantSale = chat.complete(chat.ready(), acpCard(legacyshop.TokenApproved)).expect("status", "completed").text("id")
	h.change("aurora", object{"settings": object{"lifetimes": object{"checkout": "1s"}}}).expect("applied", "true")
	chat.create(acpEbook)

	before := string(first.signingKey())
	w.operate("keys rotate --shop aurora --lead 0s", 0)
	eventually(w.t, "the tenant's new key", func() bool { return string(first.signingKey()) != before })
	w.notes.TenantSigningKey = first.signingKey()
}

// leaveTrouble makes cases, open and resolved, refunds that fail and wait, and a webhook that is not taken.
func (w *releaseWriter) leaveTrouble(p *platform) {
	charged := p.complete(p.ready())
	w.pay(charged)
	id := charged.text("id")
	p.awaitOrder("checkout_id", id)
	p.refuse(slices.Repeat([]http.HandlerFunc{answerWith(http.StatusTooManyRequests, "Retry-After", "3600")}, 5)...)
	w.Bank.FailRefunds(true)
	w.operate("refund "+id+" --amount 10"+ofTheSite, 1, ": failed")
	w.operate("attention resolve "+w.awaitCaseOf("refund_failed")+" --note devolvido", 0)
	w.Bank.FailRefunds(false)
	w.Bank.HoldRefunds(true)
	w.operate("refund "+id+" --amount 5 --wait 0"+ofTheSite, 0, ": pending")
	check(w.t, w.Bank.ImposeReturn(pixtest.ReturnRequest{TxID: w.Shop.Orders()[len(w.Shop.Orders())-1].Reference, Amount: 100}))
	w.awaitCaseOf("payment_disputed")

	before := string(w.signingKey())
	w.operate("keys rotate --lead 0s"+ofTheSite, 0)
	eventually(w.t, "the new key", func() bool { return string(w.signingKey()) != before })
	w.notes.SigningKey = w.signingKey()
	w.awaitDiscovery()
}

// leaveWorkHalfDone kills the gateway while attempts are paid, voiding and starting.
func (w *releaseWriter) leaveWorkHalfDone(p *platform) {
	paid, voiding, starting := p.complete(p.ready()), p.complete(p.ready()).text("id"), p.completion(p.ready())
	w.fault("mark_paid", "hang", 1)
	w.pay(paid)
	eventually(w.t, "the shop to hear of the payment", func() bool { return strings.HasSuffix(w.orders(), "paid 1999, held 1999") })
	w.Bank.Fail("read", "error", 1000)
	p.cancel(voiding).expectHTTP(http.StatusServiceUnavailable)

	w.fault("place", "hang", 1)
	orders := len(w.Shop.Orders())
	var buyer sync.WaitGroup
	buyer.Go(func() { _, _ = p.try(starting) })
	eventually(w.t, "the last order", func() bool { return len(w.Shop.Orders()) > orders })
	w.kill()
	buyer.Wait()
}
