package steps

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
)

// lockoutPause is how long rejected credentials are not tried again. Shops lock
// an account after a few wrong passwords.
const lockoutPause = 30 * time.Second

// session is what a login or an OAuth 2 grant gave. All checkouts share it. A
// nil session is that of an auth that needs none.
type session struct {
	token string
	// lifetime is zero if the session lasts until the shop rejects it.
	lifetime time.Duration

	mu      sync.Mutex
	cookies jar
}

// addTo adds the token, for a request alone: nothing that is kept or shown can read it.
func (s *session) addTo(variables expression.Variables) expression.Variables {
	if s == nil {
		return variables
	}
	return variables.With("token", s.token)
}

// cookiesOver adds the login's cookies to a checkout's.
func (s *session) cookiesOver(checkout jar) jar {
	if s == nil {
		return checkout
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return checkout.with(s.cookies)
}

// takeCookie keeps a cookie that replaces one of the login's, and reports
// whether it did. Any other cookie belongs to the checkout.
func (s *session) takeCookie(cookie *http.Cookie, now time.Time) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, own := s.cookies[cookie.Name]
	if own {
		s.cookies.set(cookie, now)
	}
	if _, remains := s.cookies[cookie.Name]; own && !remains {
		// The name stays the login's, so that its next value reaches no checkout.
		s.cookies[cookie.Name] = ""
	}
	return own
}

// opener logs in. Its error is a [commerce.Failure].
type opener func(context.Context) (*session, error)

// sessions caches an auth's session, and opens one at a time.
type sessions struct {
	now  func() time.Time
	open opener
	// turn guards the rest. Unlike a mutex, waiting for it can be given up.
	turn chan struct{}

	current *session
	// rejection stands in for current after the shop refused the credentials.
	rejection error
	// until is when either stops counting; zero for never.
	until time.Time
}

func newSessions(now func() time.Time, open opener) *sessions {
	return &sessions{now: now, open: open, turn: make(chan struct{}, 1)}
}

// session returns a session other than the rejected one. Of many callers that
// bring the same rejected session, only the first logs in.
func (a *auth) session(ctx context.Context, rejected *session) (*session, error) {
	if a == nil || a.sessions == nil {
		return nil, nil
	}
	s := a.sessions
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, commerce.Fail(commerce.NothingHappened, fmt.Errorf("waiting for the login: %w", ctx.Err()))
	}
	expired := !s.until.IsZero() && !s.now().Before(s.until)
	if !expired && (s.rejection != nil || (s.current != nil && s.current != rejected)) {
		return s.current, s.rejection
	}
	opened, err := s.open.watched(ctx)
	s.current, s.rejection, s.until = opened, nil, time.Time{}
	switch {
	case err != nil && commerce.FailureOf(err).Kind == commerce.Misconfigured:
		s.rejection, s.until = err, s.now().Add(lockoutPause)
	case err == nil && opened.lifetime > 0:
		// The last tenth is left for requests on their way.
		s.until = s.now().Add(opened.lifetime / 10 * 9)
	}
	return opened, err
}
