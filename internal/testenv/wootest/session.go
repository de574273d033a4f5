package wootest

import (
	"crypto/rand"
	"encoding/json/jsontext"
	"net/http"
	"net/url"
)

const sessionCookie = "wp_woocommerce_session_0123"

// session is a cart. Its token is also the value of its cookie.
type session struct {
	token             string
	lines             []*cartLine
	coupons           []*coupon
	billing, shipping map[string]string
	// chosen has a rate's id for each package, or under "" for all.
	chosen map[string]string
	draft  *order
}

type cartLine struct {
	product  *product
	quantity int
	// options has a value for each of the parent's attributes.
	options []string
}

// newSession starts in the shop's own state, and so with freight.
func (f *Fake) newSession() *session {
	s := &session{token: rand.Text(), chosen: map[string]string{}}
	s.billing, s.shipping = map[string]string{"country": "BR", "state": "SP"}, map[string]string{"country": "BR", "state": "SP"}
	f.sessions[s.token] = s
	return s
}

// sessionOf takes a token that it does not know for none.
func (f *Fake) sessionOf(r *request) *session {
	if r.cart == nil {
		r.cart = f.sessions[r.Header.Get("Cart-Token")]
	}
	if cookie, err := r.Cookie(sessionCookie); r.cart == nil && err == nil {
		r.cart = f.sessions[cookie.Value]
	}
	if r.cart == nil {
		r.cart = f.newSession()
	}
	return r.cart
}

func (f *Fake) setCookie(r *request) {
	if len(r.cart.lines) > 0 && r.Header.Get("Cart-Token") == "" {
		r.header.Add("Set-Cookie", (&http.Cookie{Name: sessionCookie, Value: r.cart.token, Path: f.Folder + "/", MaxAge: 172800, HttpOnly: true}).String())
	}
}

func (f *Fake) cartRoute(pattern string, handle func(*request, *session) reply) {
	f.route(pattern, func(r *request) reply {
		s := f.sessionOf(r)
		r.header.Set("Nonce", f.nonce)
		r.header.Set("Cart-Token", s.token)
		defer f.setCookie(r)
		waived := !f.old() && r.Header.Get("Cart-Token") == s.token
		switch nonce := r.Header.Get("Nonce"); {
		case pattern == "GET /wc/store/v1/cart" || waived:
		case nonce == "":
			return refusal(http.StatusUnauthorized, "woocommerce_rest_missing_nonce")
		case nonce != f.nonce:
			return refusal(http.StatusForbidden, "woocommerce_rest_invalid_nonce")
		}
		return handle(r, s)
	})
}

func (f *Fake) batch(r *request) reply {
	var batch struct {
		Requests []struct {
			Path    string            `json:"path"`
			Body    jsontext.Value    `json:"body"`
			Headers map[string]string `json:"headers"`
		} `json:"requests"`
	}
	if r.decode(&batch); len(batch.Requests) > 25 {
		return refusal(http.StatusBadRequest, "rest_invalid_param")
	}
	var responses []object
	for _, step := range batch.Requests {
		address, _ := url.Parse(step.Path)
		inner := &request{Request: &http.Request{Method: http.MethodPost, Header: http.Header{}}, cart: f.sessionOf(r), header: http.Header{}}
		inner.query, inner.body = address.Query(), step.Body
		for name, value := range step.Headers {
			inner.Header.Set(name, value)
		}
		answer := f.dispatch(inner, address.Path)
		responses = append(responses, object{"status": answer.status, "body": answer.body, "headers": object{"Cart-Token": r.cart.token}})
	}
	f.sessionOf(r)
	f.setCookie(r)
	r.header.Set("Nonce", f.nonce)
	return reply{http.StatusMultiStatus, object{"responses": responses}}
}
