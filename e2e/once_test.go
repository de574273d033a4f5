package e2e

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv/nodesig"
)

func TestEveryWriteSentTwiceGivesOneReplyAcrossARestart(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	requests := []*http.Request{p.signed(http.MethodPost, sessions, ebook, newKey())}
	replies := []reply{p.send(requests[0])}
	path := sessions + "/" + replies[0].text("id")
	requests = append(requests,
		p.signed(http.MethodPut, path, object{"line_items": []object{line("ebook", 2)}, "buyer": ana}, newKey()),
		p.signed(http.MethodPost, path+"/complete", withPix, newKey()),
		p.signed(http.MethodPost, path+"/cancel", nil, newKey()),
		p.signed(http.MethodPost, sessions, ebook, ""))
	for _, request := range requests[1:] {
		replies = append(replies, p.send(request))
	}
	s.kill()
	s.start()
	for i, request := range requests {
		if again := p.send(request); again.status != replies[i].status || !bytes.Equal(again.body, replies[i].body) {
			t.Errorf("%s %s gave\n%s\nand then\n%s", request.Method, request.URL.Path, replies[i].body, again.body)
		}
	}
	s.awaitOrders("canceled 3998")
	if fresh := p.send(p.signed(http.MethodPost, sessions, ebook, "")); fresh.text("id") == replies[4].text("id") {
		t.Error("a new signature with no key was taken for a repetition")
	}
}

func TestAKeyBelongsToOneRequestOfOnePlatform(t *testing.T) {
	s := startSite(t)
	p, other, key := s.newPlatform(), s.newPlatform(), newKey()
	first := p.send(p.signed(http.MethodPost, sessions, ebook, key)).text("id")
	p.send(p.signed(http.MethodPost, sessions, object{"line_items": []object{line("ebook", 2)}}, key)).expectError(409, "idempotency_conflict", "")
	if other.send(other.signed(http.MethodPost, sessions, ebook, key)).text("id") == first {
		t.Error("another platform got this one's checkout")
	}
	second := p.ready()
	p.send(p.signed(http.MethodPost, sessions+"/"+first+"/cancel", nil, key)).expect("status", "canceled")
	p.send(p.signed(http.MethodPost, sessions+"/"+second+"/cancel", nil, key)).expectError(409, "idempotency_conflict", "")
	p.get(sessions+"/"+second).expect("status", "ready_for_complete")
}

// Ed25519 has no chance in it, so a new request can have an old one's signature.
func TestARepeatedSignatureWithNoKeyNeverShowsAnOldCheckout(t *testing.T) {
	peer := nodesig.Start(t)
	p, key := startSite(t).newPlatform(), peer.NewKey(t, "EdDSA")
	p.profile["keys"] = []jsontext.Value{key.PublicJWK}
	send := func(method, path string, quantity int, params ...string) reply {
		request, _ := p.unsigned(method, path, object{"line_items": []object{line("ebook", quantity)}}, "")
		peer.SignRequest(t, key, request, nodesig.SignOptions{
			Components: []string{"@method", "@authority", "@path", "bcp-agent", "content-digest", "content-type"},
			Params:     append(params, "keyid"),
		})
		return p.send(request)
	}
	send(http.MethodPost, sessions, 1).expectError(400, "invalid_request", "Idempotency-Key")

	sameSecond := fmt.Sprint("created=", time.Now().Unix())
	path := sessions + "/" + send(http.MethodPost, sessions, 1, sameSecond).text("id")
	send(http.MethodPut, path, 2, sameSecond)
	send(http.MethodPut, path, 2, sameSecond).expect("line_items/0/quantity", "2")
	send(http.MethodPut, path, 9, sameSecond)
	send(http.MethodPut, path, 2, sameSecond).expectError(409, "idempotency_conflict", "written since")
}

func TestTwoKeysAreRefused(t *testing.T) {
	p := startSite(t).newPlatform()
	request := p.signed(http.MethodPost, sessions, ebook, newKey())
	request.Header.Add("Idempotency-Key", newKey())
	p.send(request).expectError(400, "invalid_request", "only once")
}

// inParallel returns what each of 12 requests got in the end.
func inParallel(p *platform, request func(i int) *http.Request) []reply {
	replies := make([]reply, 12)
	var all sync.WaitGroup
	for i := range replies {
		all.Go(func() { replies[i] = p.persist(request(i)) })
	}
	all.Wait()
	return replies
}

func TestParallelRetriesEndInOnePaidOrder(t *testing.T) {
	s := startSite(t)
	p, key := s.newPlatform(), newKey()
	created := inParallel(p, func(int) *http.Request { return p.signed(http.MethodPost, sessions, ebook, key) })
	id := created[0].text("id")
	charged := inParallel(p, func(i int) *http.Request {
		if i%2 == 0 {
			return p.completion(id)
		}
		return p.signed(http.MethodPost, sessions+"/"+id+"/complete", withPix, key)
	})
	for i := range created {
		created[i].expect("id", id)
		charged[i].expect("status", "complete_in_progress", "payment/instruments/0/credential/copia_e_cola", charged[0].pixCode())
	}
	expectOneSale(p, charged[0])
}

// expectOneSale pays, and checks that all there is in the end is one of each.
func expectOneSale(p *platform, charged reply) {
	p.t.Helper()
	p.site.pay(charged)
	expectOneDelivery(p, charged.text("id"))
}

func expectOneDelivery(p *platform, id string) {
	p.t.Helper()
	p.awaitStatus(id, "completed")
	eventually(p.t, "a delivered webhook", func() bool {
		hooks := p.received()
		return len(hooks) > 0 && hooks[len(hooks)-1].accepted
	})
	for _, hook := range p.received() {
		if hook.header.Get("Webhook-Id") != p.received()[0].header.Get("Webhook-Id") {
			p.t.Error("the order was announced under two ids")
		}
	}
	if charges := p.site.Bank.Charges(); p.site.orders() != "paid 1999" || len(charges) != 1 || charges[0].Refunded != 0 {
		p.t.Errorf("the shop has %q and the bank %+v", p.site.orders(), charges)
	}
}

func TestAFaultOfTheShopEndsInOnePaidOrder(t *testing.T) {
	for _, operation := range []string{"quote", "place", "mark_paid"} {
		for _, mode := range []string{"error", "drop_reply", "hang"} {
			t.Run(operation+" "+mode, func(t *testing.T) {
				s := startSite(t, "shop 5s", "shop 2s")
				p := s.newPlatform()
				id := p.ready()
				s.fault(operation, mode, 1)
				expectOneSale(p, p.persist(p.completion(id)))
			})
		}
	}
}

func TestAFaultOfTheBankEndsInOnePaidOrder(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	request := p.completion(p.ready())
	s.Bank.Fail("create", "error", 1000)
	if answer := p.send(request).expectError(503, "processor_unavailable", ""); answer.header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	s.Bank.Fail("create", "drop_reply", 1)
	expectOneSale(p, p.persist(request))
}

func TestAKillWhileTheShopHangsEndsInOnePaidOrder(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	id := p.ready()
	s.fault("place", "hang", 1)
	request, cut := p.completion(id), make(chan struct{})
	go func() {
		defer close(cut)
		_, _ = p.try(request) // it dies with Caddy
	}()
	s.awaitOrders("held 1999")
	s.kill()
	<-cut
	s.start()
	expectOneSale(p, p.persist(request))
}

func TestAClientThatHangsUpStillGetsItsOrder(t *testing.T) {
	s := startSite(t, "shop 5s", "shop 2s")
	p := s.newPlatform()
	id := p.ready()
	s.fault("place", "hang", 1)
	impatient := &http.Client{Timeout: 500 * time.Millisecond}
	if response, err := impatient.Do(p.completion(id)); err == nil {
		response.Body.Close()
		t.Fatal("the shop did not hang")
	}
	var charged reply
	eventually(t, "the charge", func() bool {
		charged = p.get(sessions + "/" + id)
		return charged.pixCode() != ""
	})
	expectOneSale(p, charged)
}

func TestAKillBetweenPaymentAndWebhookEndsInOnePaidOrder(t *testing.T) {
	moments := map[string]func(*platform, reply){
		"before the bank calls": func(p *platform, charged reply) {
			p.site.kill()
			p.site.pay(charged)
		},
		"as the bank has called": func(p *platform, charged reply) {
			p.site.pay(charged)
			p.site.kill()
		},
		"while the shop is told": func(p *platform, charged reply) {
			p.site.fault("mark_paid", "hang", 1)
			p.site.pay(charged)
			p.site.awaitOrders("paid 1999")
			p.site.kill()
		},
		"while the platform is told": func(p *platform, charged reply) {
			p.refuse(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
			p.site.pay(charged)
			p.awaitWebhook(1)
			p.site.kill()
		},
	}
	for name, kill := range moments {
		t.Run(name, func(t *testing.T) {
			s := startSite(t)
			p := s.newPlatform()
			charged := p.complete(p.ready())
			kill(p, charged)
			s.start()
			expectOneDelivery(p, charged.text("id"))
		})
	}
}
