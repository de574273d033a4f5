package e2e

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
	"uuid"

	"github.com/caddybcp/caddy-bcp/internal/agent"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

type object = agent.Object

// platform is an agent that checks every response and webhook: against the
// shop's signature, and against the official schemas.
type platform struct {
	site       *site
	t          *testing.T
	key        *signing.Key
	profileURL string
	// mux serves the profile's origin.
	mux     *http.ServeMux
	dialect protocol.Dialect
	version string

	mu      sync.Mutex
	profile object
	fetches int
	// refusals answer the next webhooks; after them the answer is 200.
	refusals []http.HandlerFunc
	webhooks []webhook
}

type webhook struct {
	reply
	url      string
	at       time.Time
	accepted bool
}

// edition is a dialect at one of its versions.
type edition struct {
	dialect protocol.Dialect
	version string
}

var everyEdition = []edition{{protocol.BCP, protocol.CurrentVersion}, {protocol.UCP, protocol.UCPOlder}, {protocol.UCP, protocol.UCPCurrent}}

func (s *site) newPlatform() *platform { return s.newPlatformOf(protocol.BCP, protocol.CurrentVersion) }

func (s *site) newPlatformOf(dialect protocol.Dialect, version string) *platform {
	der, err := signing.GenerateKey()
	check(s.t, err)
	p := &platform{site: s, t: s.t, dialect: dialect, version: version}
	p.key, err = signing.ParseKey(der)
	check(s.t, err)
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	s.t.Cleanup(server.Close)
	p.profileURL, p.mux = server.URL+"/profile", mux
	p.profile = agent.Profile(version, server.URL+"/orders?from=loja", p.key.PublicJWK)
	if dialect == protocol.UCP {
		p.turnToUCP()
	}
	mux.HandleFunc("GET /profile", func(w http.ResponseWriter, _ *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.fetches++
		_ = json.MarshalWrite(w, p.profile)
	})
	known := s.known
	mux.HandleFunc("POST /orders", func(w http.ResponseWriter, r *http.Request) { p.receive(known, w, r) })
	return p
}

// turnToUCP renames what the profile declares.
func (p *platform) turnToUCP() {
	capabilities := p.declared("capabilities")
	delete(capabilities, protocol.FiscalIdentity)
	inBCP, err := json.Marshal(capabilities)
	check(p.t, err)
	clear(capabilities)
	inUCP := strings.NewReplacer("br.dev.bcp.", "dev.ucp.", "bcp.dev.br/draft", "ucp.dev/"+p.version).Replace(string(inBCP))
	check(p.t, json.Unmarshal([]byte(inUCP), &capabilities))
	if p.version == protocol.UCPOlder {
		p.profile["signing_keys"] = p.profile["keys"]
		delete(p.profile, "keys")
	}
}

// declare adds a capability of the protocol's own, by its BCP name, before the first request.
func (p *platform) declare(names ...string) {
	for _, name := range names {
		site := p.dialect.Site(p.version)
		p.declared("capabilities")[p.dialect.WireName(name)] = []object{{"version": p.version, "spec": site, "schema": site + "/schemas/" + name + ".json"}}
	}
}

// declared is a registry of the profile, to be changed before the first request.
func (p *platform) declared(registry string) object {
	return p.profile["ucp"].(object)[registry].(object)
}

// conforms is skipped without the official schemas; TestTheOfficialSchemasAreAtHand
// then says so.
func conforms(t testing.TB, judge func([]byte) error, body []byte) {
	t.Helper()
	if !oracle.Available() && os.Getenv("BCP_TEST_ALL") == "" {
		return
	}
	if err := judge(body); err != nil {
		t.Errorf("not valid by the official schemas: %v\n%s", err, body)
	}
}

func TestTheOfficialSchemasAreAtHand(t *testing.T) {
	oracle.Require(t)
	if oracle.Checkout([]byte(`{}`)) == nil {
		t.Error("an empty object passes for a checkout")
	}
}

func (p *platform) receive(shop agent.Shop, w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // Caddy was killed
	}
	if err := shop.VerifyWebhook(r, body); err != nil {
		p.site.t.Errorf("a webhook does not verify: %v", err)
	}
	// The platform's own test may be over by now.
	conforms(p.site.t, oracle.Order, body)
	p.mu.Lock()
	var refuse http.HandlerFunc
	if len(p.refusals) > 0 {
		refuse, p.refusals = p.refusals[0], p.refusals[1:]
	}
	p.webhooks = append(p.webhooks, webhook{parse(p.t, 0, r.Header, body), "http://" + r.Host + r.RequestURI, time.Now(), refuse == nil})
	p.mu.Unlock()
	if refuse != nil {
		refuse(w, r)
	}
}

func (p *platform) refuse(answers ...http.HandlerFunc) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusals = answers
}

func (p *platform) received() []webhook {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.webhooks
}

// awaitWebhook returns the nth, counted from 1.
func (p *platform) awaitWebhook(n int) webhook {
	p.t.Helper()
	eventually(p.t, fmt.Sprint("webhook ", n), func() bool { return len(p.received()) >= n })
	return p.received()[n-1]
}

// unsigned builds a request. A payload that is a string is sent as it is.
func (p *platform) unsigned(method, path string, payload any, key string) (*http.Request, []byte) {
	endpoint := strings.TrimSuffix(p.site.known.Endpoint, protocol.RESTPath) + p.dialect.Path(protocol.REST)
	return p.unsignedTo(method, endpoint+path, payload, key)
}

func (p *platform) unsignedTo(method, address string, payload any, key string) (*http.Request, []byte) {
	var body []byte
	if text, raw := payload.(string); raw {
		body = []byte(text)
	} else if payload != nil {
		var err error
		body, err = json.Marshal(payload, json.Deterministic(true))
		check(p.t, err)
	}
	request, err := http.NewRequest(method, address, bytes.NewReader(body))
	check(p.t, err)
	request.Header.Set(p.dialect.AgentHeader(), fmt.Sprintf("profile=%q", p.profileURL))
	if len(body) > 0 {
		request.Header.Set("Content-Type", "application/json")
	}
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	return request, body
}

func (p *platform) signed(method, path string, payload any, key string) *http.Request {
	return p.sign(p.unsigned(method, path, payload, key))
}

// sign covers those of the protocol's headers that the request has.
func (p *platform) sign(request *http.Request, body []byte) *http.Request {
	covered := slices.DeleteFunc([]string{"bcp-agent", "ucp-agent", "idempotency-key"}, func(name string) bool { return request.Header.Get(name) == "" })
	check(p.t, p.key.SignRequest(request, body, covered...))
	return request
}

var client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true, ExpectContinueTimeout: 30 * time.Second}}

// roundTrip returns the whole response, whose signature it has verified.
func (p *platform) roundTrip(request *http.Request) (reply, error) {
	p.t.Helper()
	request.Body, _ = request.GetBody() // so that a request can be sent twice
	// A refusal closes the connection, and a large body still on its way would hide the answer.
	if request.ContentLength > 64<<10 {
		request.Header.Set("Expect", "100-continue")
	}
	response, err := client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return reply{}, err
	}
	if err := p.site.known.VerifyResponse(response, body); err != nil {
		p.t.Errorf("HTTP %d does not verify: %v\n%s", response.StatusCode, err, body)
	}
	if got := response.Header.Get("Content-Type"); got != "application/json" {
		p.t.Errorf("HTTP %d has the type %q", response.StatusCode, got)
	}
	return parse(p.t, response.StatusCode, response.Header, body), nil
}

func (r reply) expectWholeError() {
	r.t.Helper()
	if r.text("code") == "" || r.text("content") == "" || r.text("continue_url") == "" {
		r.t.Errorf("HTTP %d lacks code, content or continue_url: %s", r.status, r.body)
	}
}

func (p *platform) try(request *http.Request) (reply, error) {
	p.t.Helper()
	answer, err := p.roundTrip(request)
	switch body := answer.body; {
	case err != nil:
		return answer, err
	case answer.status/100 != 2:
		answer.expectWholeError()
	case strings.Contains(request.URL.Path, "/orders/"):
		conforms(p.t, oracle.Order, body)
	case strings.Contains(request.URL.Path, "/carts"):
		conforms(p.t, oracle.Cart, body)
	case strings.HasSuffix(request.URL.Path, "/catalog/search"):
		conforms(p.t, oracle.Search, body)
	case strings.HasSuffix(request.URL.Path, "/catalog/lookup"):
		conforms(p.t, oracle.Lookup, body)
	case strings.HasSuffix(request.URL.Path, "/catalog/product"):
		conforms(p.t, oracle.Product, body)
	default:
		conforms(p.t, oracle.Checkout, body)
	}
	return answer, nil
}

func (p *platform) send(request *http.Request) reply {
	p.t.Helper()
	return p.pastReload(p.try, request)
}

// pastReload sends a request again if it met the instant of a reload.
func (p *platform) pastReload(try func(*http.Request) (reply, error), request *http.Request) reply {
	p.t.Helper()
	answer, err := try(request)
	if p.site.reloaded.Load() && closedUnread(err) {
		answer, err = try(request)
	}
	check(p.t, err)
	return answer
}

// closedUnread is what any Caddy does, in the instant of a reload, to a
// connection that its old server has accepted and not yet read: net/http calls
// no handler once it is shutting down. A reply that breaks off is not this.
func closedUnread(err error) bool {
	_, beforeAnyReply := errors.AsType[*url.Error](err)
	return beforeAnyReply && (errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) ||
		strings.Contains(err.Error(), "server closed idle connection"))
}

// persist sends a request again for as long as it gets 503, as agents are told to.
func (p *platform) persist(request *http.Request) (answer reply) {
	p.t.Helper()
	eventually(p.t, "an answer other than 503", func() bool {
		if answer = p.send(request); answer.status == http.StatusServiceUnavailable {
			time.Sleep(200 * time.Millisecond)
		}
		return answer.status != http.StatusServiceUnavailable
	})
	return answer
}

func newKey() string { return uuid.New().String() }

const sessions = "/checkout-sessions"

func (p *platform) create(payload any) reply {
	p.t.Helper()
	return p.send(p.signed(http.MethodPost, sessions, payload, newKey()))
}

func (p *platform) update(id string, payload any) reply {
	p.t.Helper()
	return p.send(p.signed(http.MethodPut, sessions+"/"+id, payload, newKey()))
}

func (p *platform) completion(id string) *http.Request {
	return p.signed(http.MethodPost, sessions+"/"+id+"/complete", withPix, newKey())
}

func (p *platform) complete(id string) reply {
	p.t.Helper()
	return p.send(p.completion(id))
}

func (p *platform) cancel(id string) reply {
	p.t.Helper()
	return p.send(p.signed(http.MethodPost, sessions+"/"+id+"/cancel", nil, newKey()))
}

func (p *platform) get(path string) reply {
	p.t.Helper()
	return p.send(p.signed(http.MethodGet, path, nil, ""))
}

// catalog asks for a search, a lookup or a product.
func (p *platform) catalog(operation string, payload any) reply {
	p.t.Helper()
	return p.send(p.signed(http.MethodPost, "/catalog/"+operation, payload, ""))
}

func (p *platform) awaitStatus(id, status string) (checkout reply) {
	p.t.Helper()
	eventually(p.t, "the status "+status, func() bool {
		checkout = p.get(sessions + "/" + id)
		return checkout.text("status") == status
	})
	return checkout
}

// ready makes a checkout for an e-book, of 1999 centavos, and returns its id.
func (p *platform) ready() string {
	p.t.Helper()
	return p.create(ebook).expect("status", "ready_for_complete").text("id")
}

var (
	ana     = object{"first_name": "Ana", "last_name": "Silva", "email": "ana@example.com"}
	ebook   = object{"line_items": []object{line("ebook", 1)}, "buyer": ana}
	withPix = object{"payment": object{"instruments": []object{{"handler_id": "pix", "type": "pix", "selected": true}}}}
	home    = object{
		"street_address": "Rua das Flores, 100", "extended_address": "apto 12 - Bela Vista",
		"address_locality": "São Paulo", "address_region": "sp", "postal_code": "01310-100", "address_country": "BRA",
	}
)

func line(item string, quantity int) object {
	return object{"item": object{"id": item}, "quantity": quantity}
}

func shipping(method object) object { return object{"methods": []object{method}} }
