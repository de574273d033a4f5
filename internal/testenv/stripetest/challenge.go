package stripetest

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// Answer passes or fails the challenge at a URL, as the buyer's browser would, and
// returns where the browser is sent next, without going there.
func Answer(challengeURL string, pass bool) (returnURL string, _ error) {
	browser := http.Client{
		Timeout:       30 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := browser.PostForm(challengeURL, url.Values{"pass": {fmt.Sprint(pass)}})
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusSeeOther {
		return "", fmt.Errorf("the challenge answers %s", response.Status)
	}
	return response.Header.Get("Location"), nil
}

// challenged returns nil, and answers, if no challenge is waiting.
func (s *Server) challenged(w http.ResponseWriter, r *http.Request) *intent {
	i := find(s.intents, r.PathValue("id"))
	if i == nil || i.NextAction == nil || i.NextAction.RedirectToURL == nil {
		http.Error(w, "No challenge is waiting.", http.StatusGone)
		return nil
	}
	return i
}

func (s *Server) showChallenge(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.challenged(w, r) != nil {
		_, _ = io.WriteString(w, `<!DOCTYPE html><title>3-D Secure</title><form method="post">
<button name="pass" value="true">Pass</button> <button name="pass" value="false">Fail</button></form>`)
	}
}

func (s *Server) answerChallenge(w http.ResponseWriter, r *http.Request) {
	pass := r.FormValue("pass") == "true"
	s.mu.Lock()
	defer s.mu.Unlock()
	i := s.challenged(w, r)
	if i == nil {
		return
	}
	back, err := url.Parse(i.NextAction.RedirectToURL.ReturnURL)
	if err != nil {
		http.Error(w, "The return_url is no URL.", http.StatusBadRequest)
		return
	}
	if pass {
		s.attempt(i, Approved)
	} else {
		i.Status, i.NextAction = "requires_payment_method", nil
		i.LastPaymentError = &apiError{Type: "invalid_request_error", Code: "payment_intent_authentication_failure", Message: "Not authenticated"}
	}
	query := back.Query()
	query.Set("payment_intent", i.ID)
	query.Set("payment_intent_client_secret", i.ClientSecret)
	back.RawQuery = query.Encode()
	http.Redirect(w, r, back.String(), http.StatusSeeOther)
}
