package e2e

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

// One platform, with one key, calls both tenants: nothing but the tenant tells the calls apart.
func TestOneTenantReachesNothingOfAnothers(t *testing.T) {
	t.Parallel()
	edits := []string{"charge 1s", "charge 1h", "order 2s", "order 1h", "cache 1s", "cache 1h", "open_orders 1000000000", "open_orders 1"}
	a, b := newTenantShop(t, "a", edits...), newTenantShop(t, "b", edits...)
	b.control("products/ebook", object{"price": 2500})
	h := startNeighbours(t, a, b)
	atA := a.newPlatform()
	atB := atA.at(b)
	order := atA.sell()

	t.Log("checkouts, orders, carts and links")
	checkout := atA.create(ebook)
	id, cart := checkout.text("id"), atA.send(atA.signed(http.MethodPost, carts, ebook, newKey())).text("id")
	for _, answer := range []reply{
		atB.get(sessions + "/" + id), atB.update(id, ebook), atB.complete(id), atB.cancel(id),
		atB.get("/orders/" + order.text("id")), atB.get(carts + "/" + cart), atB.create(object{"cart_id": cart}),
	} {
		answer.expectNotFound()
	}
	atA.get(sessions+"/"+id).expect("status", "ready_for_complete")
	atA.get(carts+"/"+cart).expect("id", cart)
	for _, link := range []string{checkout.text("continue_url"), order.text("permalink_url")} {
		openPage(t, link).expect(http.StatusOK)
		openPage(t, strings.Replace(link, a.URLs.Gateway, b.URLs.Gateway, 1)).expect(http.StatusNotFound)
	}

	t.Log("idempotency keys and conversations")
	key := newKey()
	atA.send(atA.signed(http.MethodPost, sessions, ebook, key)).expect("totals/0/amount", "1999")
	atB.send(atB.signed(http.MethodPost, sessions, ebook, key)).expect("totals/0/amount", "2500")
	add := a2aAction("add_to_checkout", object{"product_id": "ebook"})
	for _, p := range []*platform{atA, atB} {
		peer := p.overA2A("1.0")
		peer.call(peer.message("one-conversation", "one-message", add)).expect("line_items/*/quantity", "1")
	}
	atB.overA2A("1.0").say("one-conversation", add).expect("totals/0/amount", "5000")
	atA.overA2A("1.0").say("one-conversation", a2aAction("get_checkout")).expect("totals/0/amount", "1999")

	t.Log("the catalog's cache and cursors")
	for p, price := range map[*platform]string{atA: "1999", atB: "2500"} {
		p.catalog("search", object{"query": "receitas"}).expect("products/0/price_range/min/amount", price)
		p.catalog("product", object{"id": "ebook"}).expect("product/price_range/min/amount", price)
	}
	page := func(p *platform, cursor string) reply {
		return p.catalog("search", object{"filters": everyProduct, "pagination": object{"limit": 2, "cursor": cursor}})
	}
	cursor := page(atA, "").text("pagination/cursor")
	page(atA, cursor).expect("products/*/id", "ebook vaso")
	page(atB, cursor).expectError(400, "invalid_request", "not from this search")

	t.Log("signatures and signing keys")
	replayed := atA.signed(http.MethodPost, sessions, ebook, newKey())
	replayed.URL.Host, replayed.Host = authorityOf(b.URLs.Gateway), authorityOf(b.URLs.Gateway)
	atB.send(replayed).expectError(401, "signature_invalid", "")
	keyOfA := fetchProfile(t, a.URLs.Gateway+protocol.ProfilePath).text("keys/*/kid")
	if keyOfB := fetchProfile(t, b.URLs.Gateway+protocol.ProfilePath).text("keys/*/kid"); keyOfA == keyOfB {
		t.Errorf("both sign with %s", keyOfA)
	}

	t.Log("the operator's commands")
	h.operate("keys revoke --shop b --id="+keyOfA, 2, "no key with this id")
	h.operate("refund "+order.text("id")+" --shop b", 2, "shop b has no order")
	h.operate("refund 1001 --shop "+secondHost, 2, "shop b has no order")
	h.operate("evidence "+order.text("id")+" --shop b", 2, "shop b has no order")
	h.operate("refund 1001", 2, "choose a shop")
	h.expectRefused("b", object{"aliases": []string{firstHost}}, "belongs to tenant a")
	h.change("a", object{"logins": []string{"ana"}, "secrets": object{"ONLY_A": "1"}, "files": object{"a.svg": a.files["logo.svg"]}}).expect("applied", "true")
	h.expectRefused("b", object{"logins": []string{"ana"}}, "belongs to tenant a")
	h.expectRefused("b", withSetting("settings.shop.settings.token", "{env.ONLY_A}"), "it has none of this name")
	h.expectRefused("b", withSetting("settings.pages.logo", "a.svg"), "no file of this name")

	t.Log("budgets, and the calls of PSP and shop")
	open := atA.complete(id).expect("status", "complete_in_progress")
	atA.complete(atA.ready()).expectProblems("limit_reached requires_buyer_input")
	check(t, a.Bank.Pay(pixtest.PayRequest{Code: open.pixCode(), Silent: true}))
	notice := `{"pix": [{"txid": "` + open.text("payment/instruments/0/credential/provider_payment_id") + `", "endToEndId": "E00000000202612251200aaaaaaaaaaa", "valor": "19.99"}]}`
	callsOfA := a.Bank.Calls()
	b.expectHook(protocol.PixHookPath, notice, a, http.StatusOK)
	b.expectHook(protocol.ShopHookPath, `{"pedido":"1001"}`, a, http.StatusUnauthorized)
	buyer := b.newPlatform()
	buyer.sell().expect("totals/0/amount", "2500")
	if a.orders() != "paid 1999, held 1999" || a.Bank.Calls() != callsOfA || b.orders() != "paid 2500" {
		t.Errorf("a has %q after %d more calls to its bank, and b has %q", a.orders(), a.Bank.Calls()-callsOfA, b.orders())
	}
	a.expectHook(protocol.ShopHookPath, `{"pedido":"1001"}`, a, http.StatusOK)
	a.expectHook(protocol.PixHookPath, notice, a, http.StatusOK)
	atA.awaitWebhook(2).expect("checkout_id", id)

	t.Log("API keys and ACP's keys")
	keys := map[*tenantShop]string{a: newKey(), b: newKey()}
	for m, key := range keys {
		h.change(m.id, object{"settings": object{
			"platforms": []object{{"profile": atA.profileURL, "api_keys": []string{key}}}, "rate_limits": object{"platform": 10},
		}}).expect("applied", "true")
	}
	atA.proving(byAPIKey(keys[a]), http.MethodPost, sessions, ebook).expect("status", "ready_for_complete")
	atB.proving(byAPIKey(keys[a]), http.MethodPost, sessions, ebook).expectError(401, "credential_invalid", "")
	overACP := func(at, keyOf *tenantShop) *acpPlatform {
		return &acpPlatform{site: at.site, t: t, key: keyOf.URLs.ACPKey}
	}
	session := overACP(a, a).ready()
	overACP(b, a).get(session).expectHTTP(http.StatusUnauthorized)
	overACP(b, b).get(session).expectHTTP(http.StatusNotFound)

	t.Log("rate limits")
	eventually(t, "a's limit", func() bool { return atA.get(sessions+"/"+id).status == http.StatusTooManyRequests })
	atB.create(ebook).expect("status", "ready_for_complete")
}

// expectHook calls a merchant's hook, signed as the shop of some merchant would.
func (m *tenantShop) expectHook(path, body string, signer *tenantShop, status int) {
	m.t.Helper()
	request, err := http.NewRequest(http.MethodPost, m.URLs.Gateway+path, strings.NewReader(body))
	check(m.t, err)
	mac := hmac.New(sha256.New, []byte(signer.secrets["SHOP_HOOK"]))
	mac.Write([]byte(body))
	request.Header = http.Header{"Content-Type": {"application/json"}, "X-Assinatura": {hex.EncodeToString(mac.Sum(nil))}}
	response, err := client.Do(request)
	check(m.t, err)
	if response.Body.Close(); response.StatusCode != status {
		m.t.Errorf("%s of %s answers %d; want %d", path, m.id, response.StatusCode, status)
	}
}

// jam holds requests until it is cleared.
type jam struct {
	cleared chan struct{}

	mu            sync.Mutex
	begun         bool
	holding, most int
}

func (j *jam) update(change func()) (most int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change()
	j.most = max(j.most, j.holding)
	return j.most
}

func (j *jam) hold(_ http.ResponseWriter, r *http.Request) {
	var begun bool
	if j.update(func() { begun = j.begun }); !begun {
		return
	}
	j.update(func() { j.holding++ })
	select {
	case <-j.cleared:
	case <-r.Context().Done():
	}
	j.update(func() { j.holding-- })
}

func TestATenantThatHangsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	const purchases = 36
	a, b := newTenantShop(t, "a", "shop 5s", "shop 1m\nwebhook 1m", "charge 1s", "charge 1h", "order 2s", "order 1h"), newTenantShop(t, "b")
	shop, receiver := &jam{cleared: make(chan struct{})}, &jam{cleared: make(chan struct{}), begun: true}
	target, err := url.Parse(a.URLs.Shop)
	check(t, err)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // only then is a caller seen to hang up
		r.Body = io.NopCloser(bytes.NewReader(body))
		shop.hold(w, r)
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	a.setting("shop")["url"] = front.URL
	h := startNeighbours(t, a, b)
	defer h.kill()
	stuck, buyer := a.newPlatform(), b.newPlatform()
	stuck.refuse(slices.Repeat([]http.HandlerFunc{receiver.hold}, purchases)...)

	var charged []reply
	for range purchases {
		charged = append(charged, stuck.complete(stuck.ready()))
	}
	shop.update(func() { shop.begun = true })
	for _, checkout := range charged {
		a.pay(checkout)
	}
	for _, j := range []*jam{shop, receiver} {
		eventually(t, "many calls to hang", func() bool { return j.update(func() {}) >= 8 })
		buyer.sell()
		if j == receiver {
			a.awaitOrders(strings.TrimSuffix(strings.Repeat("paid 1999, ", purchases), ", "))
		}
		if most := j.update(func() {}); most >= purchases {
			t.Errorf("one tenant held %d workers at once", most)
		}
		close(j.cleared)
	}
	stuck.awaitWebhook(purchases)
}
