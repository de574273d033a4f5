package stripetest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/psp"
)

type endpoint struct {
	identity
	URL           string   `json:"url"`
	Status        string   `json:"status"`
	EnabledEvents []string `json:"enabled_events"`
}

// Notification makes the signed event that Stripe would send about an intent as it is
// now. The fake delivers nothing by itself.
func (s *Server) Notification(eventType, intentID string) (psp.Notification, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := find(s.intents, intentID)
	if i == nil {
		return psp.Notification{}, fmt.Errorf("there is no intent %s", intentID)
	}
	body, err := json.Marshal(map[string]any{
		"id": s.newID("evt"), "object": "event", "type": eventType, "data": map[string]any{"object": i.view(nil)},
	})
	now, mac := time.Now().Unix(), hmac.New(sha256.New, []byte(WebhookSecret))
	fmt.Fprintf(mac, "%d.%s", now, body)
	return psp.Notification{Body: body, Header: http.Header{
		"Content-Type":     {"application/json; charset=utf-8"},
		"Stripe-Signature": {fmt.Sprintf("t=%d,v1=%x,v0=00", now, mac.Sum(nil))},
	}}, err
}

// AddEndpoint registers a webhook, as in the Dashboard.
func (s *Server) AddEndpoint(url, status string, events ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addEndpoint(url, status, events)
}

// Events lists the events that are sent to a URL, once for each endpoint that sends them.
func (s *Server) Events(url string) (events []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.endpoints {
		if e.URL == url && e.Status == "enabled" {
			events = append(events, e.EnabledEvents...)
		}
	}
	return events
}

// addEndpoint takes the same URL any number of times, as Stripe does.
func (s *Server) addEndpoint(url, status string, events []string) *endpoint {
	added := &endpoint{identity{s.newID("we"), "webhook_endpoint"}, url, status, events}
	s.endpoints = append(s.endpoints, added)
	return added
}

func (s *Server) createEndpoint(r *http.Request) reply {
	return ok(s.addEndpoint(r.Form.Get("url"), "enabled", r.Form["enabled_events[]"]))
}

func (s *Server) updateEndpoint(r *http.Request) reply {
	e := find(s.endpoints, r.PathValue("id"))
	if e == nil {
		return missing(http.StatusNotFound, "id", r.PathValue("id"))
	}
	if r.Form.Get("disabled") == "false" {
		e.Status = "enabled"
	}
	if r.Form.Has("enabled_events[]") {
		e.EnabledEvents = r.Form["enabled_events[]"]
	}
	return ok(e)
}

func (s *Server) listEndpoints(r *http.Request) reply {
	return page(r, s.endpoints, func(*endpoint) bool { return true })
}
