package e2e

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

// acpPlatform is an agent that judges every reply and webhook by ACP's schemas.
type acpPlatform struct {
	site        *site
	t           *testing.T
	key, secret string
	webhookURL  string

	mu sync.Mutex
	// refusals answer the next webhooks; after them the answer is 200.
	refusals []http.HandlerFunc
	webhooks []webhook
}

// addACPPlatform registers a platform with a site that has yet to start, or to reload.
func (s *site) addACPPlatform(name string, settings ...string) *acpPlatform {
	p := &acpPlatform{site: s, t: s.t, key: "key-" + newKey(), secret: "secret-" + newKey()}
	server := httptest.NewServer(http.HandlerFunc(p.receive))
	s.t.Cleanup(server.Close)
	p.webhookURL = server.URL + "/agentic_checkout/webhooks/order_events"
	s.edit("\tacp {\n", fmt.Sprintf("\tacp {\nplatform %s {\nkeys %s\nwebhook_url %s\nwebhook_secret %s\n%s\n}\n",
		name, s.secret(name+"-key", p.key), p.webhookURL, s.secret(name+"-hook", p.secret), strings.Join(settings, "\n")))
	return p
}

// startACP starts a site that logs all it can, with a platform named "chat".
func startACP(t *testing.T, edits ...string) (*site, *acpPlatform) {
	t.Helper()
	t.Parallel()
	s := newSite(t, append(edits, "\tadmin", "\tdebug\n\tadmin")...)
	p := s.addACPPlatform("chat")
	s.start()
	return s, p
}

var merchantSignature = regexp.MustCompile(`^t=(\d+),v1=([0-9a-f]{64})$`)

func (p *acpPlatform) verifies(header http.Header, body []byte) bool {
	parts := merchantSignature.FindStringSubmatch(header.Get("Merchant-Signature"))
	if parts == nil {
		return false
	}
	mac := hmac.New(sha256.New, []byte(p.secret))
	mac.Write([]byte(parts[1] + "." + string(body)))
	signedAt, _ := strconv.ParseInt(parts[1], 10, 64)
	return hex.EncodeToString(mac.Sum(nil)) == parts[2] && time.Since(time.Unix(signedAt, 0)).Abs() < 300*time.Second
}

func (p *acpPlatform) receive(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || !p.verifies(r.Header, body) {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	conforms(p.t, oracle.ACPWebhook, body)
	p.mu.Lock()
	answer, accepted := answerWith(http.StatusOK), len(p.refusals) == 0
	if !accepted {
		answer, p.refusals = p.refusals[0], p.refusals[1:]
	}
	p.webhooks = append(p.webhooks, webhook{parse(p.t, 0, r.Header, body), p.webhookURL, time.Now(), accepted})
	p.mu.Unlock()
	answer(w, r)
}

func (p *acpPlatform) refuse(answers ...http.HandlerFunc) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusals = answers
}

func (p *acpPlatform) received() []webhook {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.webhooks
}

// awaitWebhook returns the nth, counted from 1.
func (p *acpPlatform) awaitWebhook(n int) webhook {
	p.t.Helper()
	eventually(p.t, fmt.Sprint("webhook ", n), func() bool { return len(p.received()) >= n })
	return p.received()[n-1]
}

// awaitOrder waits until the last webhook has a value at a path.
func (p *acpPlatform) awaitOrder(path, want string) (last webhook) {
	p.t.Helper()
	eventually(p.t, path+" to be "+want, func() bool {
		last = p.awaitWebhook(max(len(p.received()), 1))
		return last.text(path) == want
	})
	return last
}

// call sends a payload that is a string as it is. Headers come in pairs, and an empty one is left out.
func (p *acpPlatform) call(method, path string, payload any, headers ...string) reply {
	p.t.Helper()
	text, raw := payload.(string)
	body := []byte(text)
	if !raw && payload != nil {
		var err error
		body, err = json.Marshal(payload)
		check(p.t, err)
	}
	request, err := http.NewRequest(method, p.site.URLs.Gateway+"/acp/v1"+path, bytes.NewReader(body))
	check(p.t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + p.key}, "Api-Version": {"2026-04-17"}, "Content-Type": {"application/json"}, "Request-Id": {newKey()}}
	if method == http.MethodPost {
		request.Header.Set("Idempotency-Key", newKey())
	}
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i+1] == "" {
			request.Header.Del(headers[i])
		}
	}
	response, err := client.Do(request)
	if p.site.reloaded.Load() && closedUnread(err) {
		request.Body, _ = request.GetBody()
		response, err = client.Do(request)
	}
	check(p.t, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	check(p.t, err)
	for _, name := range []string{"Idempotency-Key", "Request-Id", "Content-Type"} {
		if got := response.Header.Get(name); got != request.Header.Get(name) {
			p.t.Errorf("HTTP %d has %s: %q", response.StatusCode, name, got)
		}
	}
	switch {
	case response.StatusCode/100 != 2:
		conforms(p.t, oracle.ACPError, body)
	case strings.HasPrefix(path, "/carts"):
		conforms(p.t, oracle.ACPCart, body)
	default:
		conforms(p.t, oracle.ACPSession, body)
	}
	return parse(p.t, response.StatusCode, response.Header, body)
}

const acpSessions = "/checkout_sessions"

func (p *acpPlatform) post(path string, payload any, headers ...string) reply {
	p.t.Helper()
	return p.call(http.MethodPost, path, payload, headers...)
}

func (p *acpPlatform) create(payload any) reply {
	p.t.Helper()
	return p.post(acpSessions, payload).expectHTTP(http.StatusCreated)
}

func (p *acpPlatform) get(id string) reply {
	p.t.Helper()
	return p.call(http.MethodGet, acpSessions+"/"+id, nil)
}

func (p *acpPlatform) update(id string, payload any) reply {
	p.t.Helper()
	return p.post(acpSessions+"/"+id, payload)
}

func (p *acpPlatform) complete(id string, payload any) reply {
	p.t.Helper()
	return p.post(acpSessions+"/"+id+"/complete", payload)
}

func (p *acpPlatform) cancel(id string) reply {
	p.t.Helper()
	return p.post(acpSessions+"/"+id+"/cancel", nil)
}

func (p *acpPlatform) awaitStatus(id, status string) (session reply) {
	p.t.Helper()
	eventually(p.t, "the status "+status, func() bool {
		session = p.get(id)
		return session.text("status") == status
	})
	return session
}

// ready makes a session for an e-book, of 1999 centavos, and returns its id.
func (p *acpPlatform) ready() string {
	p.t.Helper()
	return p.create(acpEbook).expect("status", "ready_for_payment").text("id")
}

// readyToShip makes a session for an item that goes home by PAC, and returns its id.
func (p *acpPlatform) readyToShip(item string, quantity int) string {
	p.t.Helper()
	id := p.create(with(acpBasket(item, quantity), object{"fulfillment_details": acpHome})).text("id")
	return p.update(id, acpShipBy("pac")).expect("status", "ready_for_payment").text("id")
}

func (r reply) expectHTTP(status int) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("got HTTP %d %s; want %d", r.status, r.body, status)
	}
	return r
}

// expectACPError checks a request that was refused for a fault of its own.
func (r reply) expectACPError(status int, code, param string) reply {
	r.t.Helper()
	if r.status != status || r.text("type") != "invalid_request" || r.text("code") != code || r.text("param") != param {
		r.t.Errorf("got HTTP %d %s; want %d %s at %q", r.status, r.body, status, code, param)
	}
	return r
}

// expectMessages checks every message but information, each written as "code resolution param".
func (r reply) expectMessages(want ...string) reply {
	r.t.Helper()
	var got []string
	messages, _ := r.document.(object)["messages"].([]any)
	for _, message := range messages {
		field := func(name string) string { return walk(message, []string{name}) }
		if field("type") != "info" {
			got = append(got, strings.Join(strings.Fields(field("code")+" "+field("resolution")+" "+field("param")), " "))
		}
	}
	if r.status/100 != 2 || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		r.t.Fatalf("the messages are %q; want %q\nHTTP %d %s", got, want, r.status, r.body)
	}
	return r
}

const acpDeclined = "payment_declined recoverable $.payment_data"

var (
	acpEbook   = acpBasket("ebook", 1)
	acpAddress = object{
		"name": "Ana Silva", "line_one": "Rua das Flores, 100", "line_two": "apto 12 - Bela Vista",
		"city": "São Paulo", "state": "SP", "country": "BR", "postal_code": "01310-100",
	}
	acpHome = object{"address": acpAddress}
	// acpRuns3DS is laid over a new session by a platform that can run 3-D Secure.
	acpRuns3DS = object{"capabilities": object{"interventions": object{"supported": []string{"3ds"}}}}
)

func acpLines(item string, quantity int) object {
	return object{"line_items": []object{{"id": item, "quantity": quantity}}}
}

func acpBasket(item string, quantity int) object {
	return with(acpLines(item, quantity), object{"currency": "brl", "capabilities": object{}, "buyer": ana})
}

func acpShipBy(option string) object {
	return object{"selected_fulfillment_options": []object{{"type": "shipping", "option_id": option, "item_ids": []string{"li_1"}}}}
}

// acpPayment is the body of a completion. More is laid over its payment_data.
func acpPayment(handler, token string, more object) object {
	instrument := object{"type": "card", "credential": object{"type": "spt", "token": token}}
	return object{"payment_data": with(object{"handler_id": handler, "instrument": instrument}, more)}
}

func acpCard(token string) object { return acpPayment(demoCard, token, nil) }

const acpCryptogram = "AAABBEg0VhI0VniQEjRWAAAAAAA="

// acpAuthenticated adds the result of 3-D Secure to a payment, with details if it went well.
func acpAuthenticated(payment object, outcome string) object {
	result := object{"outcome": outcome}
	if outcome == "authenticated" || outcome == "attempt_acknowledged" || outcome == "informational" {
		result["outcome_details"] = object{
			"three_ds_cryptogram": acpCryptogram, "electronic_commerce_indicator": "05", "transaction_id": newKey(), "version": "2.2.0",
		}
	}
	return with(payment, object{"authentication_result": result})
}
