package bcp

import (
	"encoding/json/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// document is rendered JSON, read as a stranger would.
type document struct {
	t    failer
	body []byte
	tree any
}

// judged reads a body, which has to pass the official schemas where they are at hand.
func judged(t failer, judge func([]byte) error, body []byte, err error) document {
	t.Helper()
	check(t, err)
	if oracle.Available() {
		if err := judge(body); err != nil {
			t.Fatalf("%v\nin %s", err, body)
		}
	}
	d := document{t: t, body: body}
	check(t, json.Unmarshal(body, &d.tree))
	return d
}

// The other tests run without the official schemas; this one says if they did.
func TestTheOfficialSchemasAreJudging(t *testing.T) {
	oracle.Require(t)
	if oracle.Checkout([]byte("{}")) == nil {
		t.Error("an empty object passes for a checkout")
	}
}

func showCheckout(t failer, c commerce.Checkout, agreement protocol.Agreement) document {
	t.Helper()
	body, err := RenderCheckout(c, agreement, business)
	return judged(t, oracle.Checkout, body, err)
}

func showOrder(t failer, order commerce.Order, agreement protocol.Agreement) document {
	t.Helper()
	body, err := RenderOrder(order, agreement, business)
	return judged(t, oracle.Order, body, err)
}

// missing is the value at a path that leads nowhere, and absent is how to expect it.
const missing, absent = "(absent)", `"(absent)"`

// at follows a path such as "totals/0/type". A star stands for every element.
func at(value any, path string) any {
	if path == "" {
		return value
	}
	step, rest, _ := strings.Cut(path, "/")
	switch value := value.(type) {
	case map[string]any:
		if member, found := value[step]; found {
			return at(member, rest)
		}
	case []any:
		if step == "*" {
			all := []any{}
			for _, element := range value {
				all = append(all, at(element, rest))
			}
			return all
		}
		if i, err := strconv.Atoi(step); err == nil && i < len(value) {
			return at(value[i], rest)
		}
	}
	return missing
}

// has expects the JSON at a path.
func (d document) has(path, want string) {
	d.t.Helper()
	var wanted any
	check(d.t, json.Unmarshal([]byte(want), &wanted))
	if got := at(d.tree, path); !reflect.DeepEqual(got, wanted) {
		text, _ := wire.Marshal(got)
		d.t.Fatalf("%s is\n%s\nwant\n%s", path, text, want)
	}
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[T any](t failer, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		// JSON shows what is behind the pointers.
		gotText, _ := wire.Marshal(got)
		wantText, _ := wire.Marshal(want)
		t.Fatalf("got\n%s\nwant\n%s", gotText, wantText)
	}
}
