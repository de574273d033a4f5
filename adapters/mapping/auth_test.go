package mapping_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters/mapping"
)

func TestStaticAuth(t *testing.T) {
	for auth, want := range map[string]string{
		"{headers: {Authorization: chave $(settings.key)}}":  "chave s3gredo",
		"{bearer: $(settings.key)}":                          "Bearer s3gredo",
		"{basic: {username: ck, password: $(settings.key)}}": "Basic Y2s6czNncmVkbw==",
		"{basic: {username: $(settings.key)}}":               "Basic czNncmVkbzo=",
		"{query: {token: $(settings.key)}}":                  "token=s3gredo",
	} {
		shop, fake := open(t, "auth: "+auth, nil)
		must(shop.Place(t.Context(), somePurchase()))(t)
		sent := fake.to("/orders")[0]
		equal(t, auth, sent.Header.Get("Authorization")+sent.URL.RawQuery, want)
	}
}

func authorizations(requests []received) (values []string) {
	for _, request := range requests {
		values = append(values, request.Header.Get("Authorization"))
	}
	return values
}

func TestStepsChooseTheirAuth(t *testing.T) {
	shop, fake := open(t, `
auth:
  - {name: admin, bearer: $(settings.key)}
  - {name: cart, bearer: $(kept.cart)}
cancel:
  steps:
    - {name: a, post: /a}
    - {name: b, post: /b, auth: cart, keep: {cart: $(body.id)}}
    - {name: c, post: /c, auth: cart}
    - {name: d, post: /d, auth: none}`, nil)
	succeed(t, shop.Cancel(t.Context(), somePurchase()))
	equal(t, "credentials", authorizations(fake.to("")), []string{"Bearer " + secret, "", "Bearer 7", ""})
}

const (
	withOAuth2 = `
auth:
  oauth2: {token_url: /token, client_id: gateway, client_secret: $(settings.key), scopes: [a, b], params: {audience: loja}}`
	withLogin = `
auth:
  login:
    steps: [{name: in, post: /token, json: {password: $(settings.key)}}]
    token: $(steps.in.body.access_token)
    expires_in: $(steps.in.body.expires_in)`
)

func eachTokenAuth(t *testing.T, test func(t *testing.T, auth string)) {
	t.Run("oauth2", func(t *testing.T) { test(t, withOAuth2) })
	t.Run("login", func(t *testing.T) { test(t, withLogin) })
}

// issueTokens hands out t1, t2 and so on, each good for an hour.
func issueTokens() http.HandlerFunc {
	var issued atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		body := fmt.Sprintf(`{"access_token": "t%d", "expires_in": 3600}`, issued.Add(1))
		answer(200, body, "Content-Type", "application/json")(w, r)
	}
}

func openWithClock(t *testing.T, sections string, answers routes) (*mapping.Shop, *fakeShop, *time.Time) {
	fake, h, now := serve(t, answers), hostWith(complete(sections)), time.Unix(0, 0)
	h.Now = func() time.Time { return now }
	return must(load(fake.URL, h))(t), fake, &now
}

func TestOAuth2Grant(t *testing.T) {
	shop, fake := open(t, withOAuth2, routes{"/token": issueTokens()})
	must(shop.Place(t.Context(), somePurchase()))(t)
	grant := fake.to("/token")[0]
	id, password, _ := grant.BasicAuth()
	equal(t, "client", id+":"+password, "gateway:"+secret)
	equal(t, "form", must(url.ParseQuery(grant.body))(t), url.Values{"grant_type": {"client_credentials"}, "scope": {"a b"}, "audience": {"loja"}})
}

func TestTokenIsKeptUntilItExpires(t *testing.T) {
	eachTokenAuth(t, func(t *testing.T, auth string) {
		shop, fake, now := openWithClock(t, auth, routes{"/token": issueTokens()})
		for range 3 {
			must(shop.Place(t.Context(), somePurchase()))(t)
			*now = now.Add(30 * time.Minute)
		}
		equal(t, "tokens", authorizations(fake.to("/orders")), []string{"Bearer t1", "Bearer t1", "Bearer t2"})
	})
}

func TestCheckoutsShareOneRenewal(t *testing.T) {
	eachTokenAuth(t, func(t *testing.T, auth string) {
		const checkouts = 8
		var allRejected, done sync.WaitGroup
		allRejected.Add(checkouts)
		shop, fake := open(t, auth, routes{"/token": issueTokens(), "/orders": func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") == "Bearer t1" {
				allRejected.Done()
				allRejected.Wait()
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprint(w, anOrder)
		}})
		for range checkouts {
			done.Go(func() {
				if _, err := shop.Place(t.Context(), somePurchase()); err != nil {
					t.Error(err)
				}
			})
		}
		done.Wait()
		equal(t, "logins", len(fake.to("/token")), 2)
	})
}

func TestTokenIsRenewedOnlyOnce(t *testing.T) {
	eachTokenAuth(t, func(t *testing.T, auth string) {
		shop, fake := open(t, auth, routes{"/token": issueTokens(), "/orders": answer(401, "")})
		_, err := shop.Place(t.Context(), somePurchase())
		failsAs(t, err, misconfigured)
		equal(t, "tokens", authorizations(fake.to("/orders")), []string{"Bearer t1", "Bearer t2"})
	})
}

func TestFailedLogin(t *testing.T) {
	eachTokenAuth(t, func(t *testing.T, auth string) {
		var status atomic.Int32
		shop, fake, now := openWithClock(t, auth, routes{"/token": func(w http.ResponseWriter, r *http.Request) {
			answer(int(status.Load()), `{"error": "`+secret+`"}`, "Content-Type", "application/json")(w, r)
		}})
		place := func() error { _, err := shop.Place(t.Context(), somePurchase()); return err }
		status.Store(500)
		failsAs(t, place(), nothing)
		status.Store(401)
		failsAs(t, place(), misconfigured)

		tries := len(fake.to("/token"))
		failsAs(t, place(), misconfigured)
		equal(t, "tries right after a rejection", len(fake.to("/token")), tries)
		status.Store(500)
		*now = now.Add(time.Minute)
		failsAs(t, place(), nothing)
		equal(t, "orders", len(fake.to("/orders")), 0)
	})
}

func TestMutationIsResentOnlyIfNoneOfItRan(t *testing.T) {
	const file = withLogin + `
errors: [{when: $(body.errors != nil), then: login_expired}]
cancel: {steps: [{name: a, post: /a, graphql: "mutation { a { b } c }"}]}`
	for reply, sent := range map[string]int{
		`{"errors": [{"path": ["a"]}], "data": null}`:                 2,
		`{"errors": [{"path": ["a", "b"]}], "data": null}`:            1,
		`{"errors": [{"path": ["c"]}], "data": {"a": {}, "c": null}}`: 1,
	} {
		shop, fake := open(t, file, routes{"/token": issueTokens(), "/a": inTurn(answer(200, reply), answer(200, `{"data": {}}`))})
		if err := shop.Cancel(t.Context(), somePurchase()); sent == 1 {
			failsAs(t, err, unknown)
		} else {
			succeed(t, err)
		}
		equal(t, reply, len(fake.to("/a")), sent)
	}
}

func TestLoginCookiesBelongToTheAuth(t *testing.T) {
	shop, fake := open(t, `
auth: {login: {steps: [{name: in, post: /login, reply: text}]}}
cancel: {steps: [{name: a, post: /a}, {name: b, post: /b, auth: none}]}`, routes{
		"/login": answer(200, "", "Set-Cookie", "admin=first"),
		"/a":     inTurn(answer(200, "{}", "Set-Cookie", "admin=second", "Set-Cookie", "cart=ana"), answer(200, "{}")),
	})
	purchase := somePurchase()
	succeed(t, shop.Cancel(t.Context(), purchase))
	succeed(t, shop.Cancel(t.Context(), somePurchase()))
	var cookies []string
	for _, request := range fake.to("")[1:] {
		cookies = append(cookies, request.Header.Get("Cookie"))
	}
	equal(t, "cookies", cookies, []string{"admin=first", "cart=ana", "admin=second", ""})
	equal(t, "the login is in the checkout's state", strings.Contains(string(purchase.State.Load()), "admin"), false)
}

func TestDeletedLoginCookieStaysOutOfTheCheckout(t *testing.T) {
	shop, _ := open(t, `
auth: {login: {steps: [{name: in, post: /login}]}}
cancel: {steps: [{name: a, post: /a}]}`, routes{
		"/login": answer(200, "{}", "Set-Cookie", "admin=first"),
		"/a":     answer(200, "{}", "Set-Cookie", "admin=; Max-Age=0", "Set-Cookie", "admin=second"),
	})
	purchase := somePurchase()
	succeed(t, shop.Cancel(t.Context(), purchase))
	equal(t, "state", string(purchase.State.Load()), "")
}

func TestLoginThatGivesNothing(t *testing.T) {
	shop, _ := open(t, "auth: {login: {steps: [{name: in, post: /login}]}}", nil)
	_, err := shop.Place(t.Context(), somePurchase())
	failsAs(t, err, misconfigured, "no token or cookie")
}

func TestTokenIsSentBesideOtherCredentials(t *testing.T) {
	eachTokenAuth(t, func(t *testing.T, auth string) {
		for more, want := range map[string][]string{
			"headers: {X-App: $(settings.key)}": {"Bearer t1", secret, ""},
			"query: {format: json}":             {"Bearer t1", "", "format=json"},
			"headers: {X-App: $(token)}":        {"", "t1", ""},
			"query: {session: $(token)}":        {"", "", "session=t1"},
		} {
			shop, fake := open(t, auth+"\n  "+more, routes{"/token": issueTokens()})
			must(shop.Place(t.Context(), somePurchase()))(t)
			sent := fake.to("/orders")[0]
			equal(t, more, []string{sent.Header.Get("Authorization"), sent.Header.Get("X-App"), sent.URL.RawQuery}, want)
		}
	})
}
