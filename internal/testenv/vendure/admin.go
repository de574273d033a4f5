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

// Admin runs a GraphQL document as the administrator, and fails the test if the
// reply has errors. The reply's data is decoded into into, unless that is nil;
// field names match in any case, so they need no tags.
func (s *Server) Admin(t testing.TB, query string, variables map[string]any, into any) {
	t.Helper()
	s.post(t, query, variables, into)
}

func (s *Server) logIn(t testing.TB) {
	t.Helper()
	header := s.post(t, `mutation($username: String!, $password: String!) {
		login(username: $username, password: $password) { __typename }
	}`, map[string]any{"username": s.Username, "password": s.Password}, nil)
	if s.adminToken = header.Get("Vendure-Auth-Token"); s.adminToken == "" {
		t.Fatal("Vendure gave its administrator no token")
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

func (s *Server) post(t testing.TB, query string, variables map[string]any, into any) http.Header {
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

	var reply struct {
		Data   jsontext.Value `json:"data"`
		Errors jsontext.Value `json:"errors"`
	}
	if err := json.UnmarshalRead(resp.Body, &reply); err != nil {
		t.Fatalf("reading Vendure's reply (%s): %v", resp.Status, err)
	}
	if reply.Errors != nil {
		t.Fatalf("Vendure answered %s\nto %s", reply.Errors, query)
	}
	if into != nil {
		if err := json.Unmarshal(reply.Data, into, json.MatchCaseInsensitiveNames(true)); err != nil {
			t.Fatalf("decoding %s: %v", reply.Data, err)
		}
	}
	return resp.Header
}
