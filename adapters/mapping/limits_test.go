package mapping_test

import (
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

func listOf(entries int) string { return "[" + strings.Repeat("1,", entries-1) + "1]" }

func nested(depth int) string { return strings.Repeat("[", depth) + "1" + strings.Repeat("]", depth) }

func textOf(size int) string { return `"` + strings.Repeat("a", size-2) + `"` }

func TestLimits(t *testing.T) {
	const (
		first  = "{name: a, get: /a, let: {list: $(body)}}, "
		square = "{name: b, post: /b, json: [{for_each: $(list), row: [{for_each: $(list), as: cell, n: 1}]}]}"
	)
	for cause, c := range map[string]struct {
		steps, within, beyond string
		kind                  commerce.FailureKind
	}{
		"larger than 8 MiB":            {first, textOf(host.MaxReplySize), textOf(host.MaxReplySize + 1), nothing},
		"nested more than 64 deep":     {first, nested(64), nested(65), nothing},
		"more than 256 KiB":            {"{name: a, get: /a, keep: {all: $(body)}}", textOf(255 << 10), textOf(256 << 10), misconfigured},
		"more than 10000 entries":      {first + square, listOf(99), listOf(100), misconfigured},
		"the list has more than 10000": {"{name: a, get: /a, let: {n: $(uniq(body))}}", listOf(10000), listOf(10001), misconfigured},
		"more than 2000 calls":         {first + "{name: b, for_each: $(list), get: /b}", listOf(1999), listOf(2000), misconfigured},
		"reached 32 MiB":               {first + "{name: b, for_each: $(list), get: /large, reply: text}", listOf(4), listOf(5), misconfigured},
		"more than 1000000 values":     {`{name: a, get: /a, let: {n: "$(len(map(body, map(body, 1))))"}}`, listOf(100), listOf(1001), misconfigured},
	} {
		t.Run(cause, func(t *testing.T) {
			shop, _ := open(t, "quote: {steps: ["+c.steps+"], result: {items: [], total: 0}}", routes{
				"/a":     inTurn(answer(200, c.within), answer(200, c.beyond)),
				"/large": answer(200, textOf(host.MaxReplySize)),
			})
			must(shop.Quote(t.Context(), commerce.Basket{}, &adapters.MemoryState{}))(t)
			_, err := shop.Quote(t.Context(), commerce.Basket{}, &adapters.MemoryState{})
			failsAs(t, err, c.kind, cause)
		})
	}
}

func TestOrderWhoseReplyIsBeyondALimitIsUnknown(t *testing.T) {
	for _, body := range []string{textOf(host.MaxReplySize + 1), nested(65)} {
		shop, _ := open(t, "", routes{"/orders": answer(200, body)})
		_, err := shop.Place(t.Context(), somePurchase())
		failsAs(t, err, unknown, "step create")
	}
}
