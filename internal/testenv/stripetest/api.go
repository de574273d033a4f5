package stripetest

import (
	"encoding/json/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

type route struct {
	pattern string
	serve   func(*http.Request) reply
	// parameters are those that are known, without their named members.
	parameters string
}

type reply struct {
	status int
	body   any
}

func ok(body any) reply { return reply{http.StatusOK, body} }

type apiError struct {
	Type        string `json:"type"`
	Code        string `json:"code,omitempty"`
	DeclineCode string `json:"decline_code,omitempty"`
	Param       string `json:"param,omitempty"`
	Message     string `json:"message"`
}

func (e apiError) reply(status int) reply { return reply{status, map[string]any{"error": e}} }

func invalid(code, param, message string) reply {
	return apiError{Type: "invalid_request_error", Code: code, Param: param, Message: message}.reply(http.StatusBadRequest)
}

func missing(status int, param, id string) reply {
	return reply{status, invalid("resource_missing", param, "Unknown id "+id).body}
}

// replay is the reply that an idempotency key stands for.
type replay struct {
	request string
	status  int
	body    []byte
}

// ForgetKeys lets the idempotency keys lapse, as they may after 24 hours.
func (s *Server) ForgetKeys() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.replays)
}

func (s *Server) api(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		rejected := route.check(r)
		s.mu.Lock()
		defer s.mu.Unlock()
		key, request := r.Header.Get("Idempotency-Key"), r.URL.Path+"?"+r.Form.Encode()
		answer, seen := s.replays[key]
		switch {
		case rejected != nil:
			answer = rejected.frozen(request)
		case seen && answer.request != request:
			answer = apiError{Type: "idempotency_error", Message: "The key was used for another request"}.reply(http.StatusBadRequest).frozen(request)
		case seen:
			w.Header().Set("Idempotent-Replayed", "true")
		default:
			if answer = route.serve(r).frozen(request); key != "" {
				s.replays[key] = answer
			}
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Request-Id", s.newID("req"))
		w.WriteHeader(answer.status)
		_, _ = w.Write(answer.body)
	}
}

func (r reply) frozen(request string) replay {
	body, err := json.Marshal(r.body)
	if err != nil {
		panic(err)
	}
	return replay{request, r.status, body}
}

// check makes the rejections that come before a call begins, which no key remembers.
func (route route) check(r *http.Request) *reply {
	if err := r.ParseForm(); err != nil {
		return new(invalid("", "", "The form cannot be read"))
	}
	if key := r.Header.Get("Authorization"); key != "Bearer "+SecretKey {
		return &reply{http.StatusUnauthorized, invalid("", "", "Unknown key "+key).body}
	}
	known := strings.Fields(route.parameters)
	for name, values := range r.Form {
		outer, _, _ := strings.Cut(name, "[")
		switch {
		case !slices.Contains(known, name) && !slices.Contains(known, outer),
			name == sharedTokenParameter && !strings.HasSuffix(r.Header.Get("Stripe-Version"), ".preview"):
			return new(invalid("parameter_unknown", name, "Unknown parameter"))
		case slices.Contains(values, ""):
			return new(invalid("parameter_invalid_empty", name, "The parameter cannot be unset"))
		}
	}
	return checkResult(r.Form)
}

func number(r *http.Request, name string, otherwise int64) int64 {
	if n, err := strconv.ParseInt(r.Form.Get(name), 10, 64); err == nil {
		return n
	}
	return otherwise
}

func metadata(r *http.Request) map[string]string {
	all := map[string]string{}
	for name := range r.Form {
		if key, found := strings.CutPrefix(name, "metadata["); found {
			all[strings.TrimSuffix(key, "]")] = r.Form.Get(name)
		}
	}
	return all
}

// page lists what is wanted, newest first.
func page[T identified](r *http.Request, all []T, wanted func(T) bool) reply {
	var data []T
	for _, entry := range slices.Backward(all) {
		if entry.id() == r.Form.Get("starting_after") {
			data = nil
		} else if wanted(entry) {
			data = append(data, entry)
		}
	}
	limit := min(int(number(r, "limit", 10)), 100, len(data))
	return ok(map[string]any{"object": "list", "url": r.URL.Path, "data": data[:limit], "has_more": limit < len(data)})
}
