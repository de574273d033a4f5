package e2e

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
)

// reply is a JSON document with the status and headers that it came with.
type reply struct {
	t        testing.TB
	status   int
	header   http.Header
	body     []byte
	document any
}

func parse(t testing.TB, status int, header http.Header, body []byte) reply {
	t.Helper()
	r := reply{t: t, status: status, header: header, body: body}
	if err := json.Unmarshal(body, &r.document); err != nil {
		t.Errorf("HTTP %d is not JSON: %v\n%s", status, err, body)
	}
	return r
}

// text reads a path such as "totals/0/amount". A step "*" joins the rest of the
// path over a list, and the step "#" counts members.
func (r reply) text(path string) string { return walk(r.document, strings.Split(path, "/")) }

func walk(value any, steps []string) string {
	if len(steps) == 0 {
		if number, ok := value.(float64); ok {
			return strconv.FormatFloat(number, 'f', -1, 64)
		}
		if value == nil {
			return ""
		}
		return fmt.Sprint(value)
	}
	list, _ := value.([]any)
	members, _ := value.(object)
	switch index, err := strconv.Atoi(steps[0]); {
	case steps[0] == "#":
		return strconv.Itoa(len(list) + len(members))
	case steps[0] == "*":
		var all []string
		for _, element := range list {
			all = append(all, walk(element, steps[1:]))
		}
		return strings.Join(all, " ")
	case err == nil && index < len(list):
		return walk(list[index], steps[1:])
	}
	return walk(members[steps[0]], steps[1:])
}

// expect checks pairs of path and value.
func (r reply) expect(pairs ...string) reply {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := r.text(pairs[i]); got != pairs[i+1] {
			r.t.Fatalf("%s is %q; want %q\nHTTP %d %s", pairs[i], got, pairs[i+1], r.status, r.body)
		}
	}
	return r
}

// expectError checks a protocol error, and that its content has some words.
func (r reply) expectError(status int, code, words string) reply {
	r.t.Helper()
	if r.status != status || r.text("code") != code || !strings.Contains(r.text("content"), words) {
		r.t.Errorf("got HTTP %d %s; want %d %s with %q", r.status, r.body, status, code, words)
	}
	return r
}

// expectProblems checks every message but the withdrawal notice and information,
// each written as "code severity path".
func (r reply) expectProblems(want ...string) reply {
	r.t.Helper()
	var got []string
	messages, _ := r.document.(object)["messages"].([]any)
	for _, message := range messages {
		field := func(name string) string { return walk(message, []string{name}) }
		if field("type") != "info" && field("code") != "withdrawal_right" {
			got = append(got, strings.Join(strings.Fields(field("code")+" "+field("severity")+" "+field("path")), " "))
		}
	}
	if r.status/100 != 2 || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		r.t.Fatalf("the problems are %q; want %q\nHTTP %d %s", got, want, r.status, r.body)
	}
	return r
}

func (r reply) pixCode() string { return r.text("payment/instruments/0/credential/copia_e_cola") }
