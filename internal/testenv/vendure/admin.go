package vendure

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"testing"
	"time"
)

var client = &http.Client{Timeout: time.Minute}

// response is Vendure's answer to one request.
type response struct {
	Data   jsontext.Value `json:"data"`
	Errors []struct {
		Message    string `json:"message"`
		Extensions struct {
			Code string `json:"code"`
		} `json:"extensions"`
	} `json:"errors"`

	token string
}

// Admin runs a GraphQL document as the administrator, and fails the test if the
// reply has errors. The reply's data is decoded into into, unless that is nil;
// field names match in any case, so they need no tags.
//
// A "logout" ends every session of the administrator, which is how a test makes
// an adapter's token expire. Admin itself then logs in again.
func (s *Server) Admin(t testing.TB, query string, variables map[string]any, into any) {
	t.Helper()
	s.adminMu.Lock()
	defer s.adminMu.Unlock()

	answer := s.post(t, query, variables)
	if len(answer.Errors) > 0 && answer.Errors[0].Extensions.Code == "FORBIDDEN" {
		s.logIn(t)
		answer = s.post(t, query, variables)
	}
	if len(answer.Errors) > 0 {
		t.Fatalf("Vendure answered %v\nto %s", answer.Errors, query)
	}
	if into == nil {
		return
	}
	if err := json.Unmarshal(answer.Data, into, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatalf("decoding %s: %v", answer.Data, err)
	}
}

func (s *Server) logIn(t testing.TB) {
	t.Helper()
	answer := s.post(t, `mutation($username: String!, $password: String!) {
		login(username: $username, password: $password) { __typename }
	}`, object{"username": s.Username, "password": s.Password})
	if s.adminToken = answer.token; s.adminToken == "" {
		t.Fatalf("Vendure gave its administrator no token: %s %v", answer.Data, answer.Errors)
	}
}

// mutate runs a document with one mutation and returns the id of its result. A
// refusal comes as a result of another type, which has no id.
func (s *Server) mutate(t testing.TB, query string, variables map[string]any) (id string) {
	t.Helper()
	var results map[string]struct{ ID, Message string }
	s.Admin(t, query, variables, &results)
	for name, result := range results {
		if id = result.ID; id == "" {
			t.Fatalf("Vendure refused %s: %s", name, result.Message)
		}
	}
	return id
}

func (s *Server) post(t testing.TB, query string, variables map[string]any) response {
	t.Helper()
	body, err := json.Marshal(map[string]any{"query": query, "variables": variables})
	if err != nil {
		t.Fatal(err)
	}
	req, err := http.NewRequest(http.MethodPost, s.URL+"/admin-api", bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	if s.adminToken != "" {
		req.Header.Set("Authorization", "Bearer "+s.adminToken)
	}
	resp, err := client.Do(req)
	if err != nil {
		t.Fatalf("calling Vendure: %v", err)
	}
	defer resp.Body.Close()

	answer := response{token: resp.Header.Get("Vendure-Auth-Token")}
	if err := json.UnmarshalRead(resp.Body, &answer); err != nil {
		t.Fatalf("reading Vendure's reply (%s): %v", resp.Status, err)
	}
	return answer
}
