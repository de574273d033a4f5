package steps

import (
	"crypto/sha256"
	"fmt"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

const (
	byPage   = "page"
	byOffset = "offset"
	byCursor = "cursor"
	byLink   = "link"
)

// pageTypes has the type of the variable page, for each kind that sends one.
var pageTypes = map[string]types.Map{
	byPage:   {"number": types.Int},
	byOffset: {"offset": types.Int},
	byCursor: {"cursor": types.Any},
}

// paging is how a step's list goes on over several replies.
type paging struct {
	source.Position
	by                       string
	items, next, total, more *expression.Scalar
	// all is false for the step of a search whose pages the gateway turns.
	all bool
}

// bookmark is the place of a page. Its zero value is that of the first.
type bookmark struct {
	Pages   int `json:"pages"`
	Entries int `json:"entries"`
	// Next is the shop's cursor, or the path and query of its link.
	Next string `json:"next,omitempty"`
	// Digest is that of the page before.
	Digest string `json:"digest,omitempty"`
}

func (b bookmark) variable() map[string]any {
	return map[string]any{"number": b.Pages + 1, "offset": b.Entries, "cursor": value.Optional(b.Next)}
}

// compilePaging returns nil for a step with none, and the scope of its request.
func compilePaging(node source.Node, purpose Purpose, scope expression.Scope) (*paging, expression.Scope) {
	if !node.Present() {
		return nil, scope
	}
	node.Only("by", "items", "next", "total", "more", "all")
	p := &paging{Position: node.Position, by: node.Need("by").OneOf(byPage, byOffset, byCursor, byLink)}
	if of, sent := pageTypes[p.by]; sent {
		scope = scope.Add(node, "page", of)
	}
	if p.all = node.Get("all").Bool(purpose != Searching); !p.all && purpose != Searching {
		node.Get("all").Fail("only search can read one page at a time")
	}
	if next := node.Get("next"); p.by == byCursor {
		node.Need("next")
	} else if next.Present() && p.by != byLink {
		next.Fail("only paging by cursor or link has next")
	}
	node.Either("total", "more")
	reading := withReply(scope)
	p.items, p.more = reading.List(node.Need("items")), reading.Condition(node.Get("more"))
	if p.items.Uses("filter") {
		node.Get("items").Fail("items is the page's whole list, by which its end is told; filter steps.NAME.items instead")
	}
	p.next, p.total = reading.Expression(node.Get("next")), reading.Expression(node.Get("total"))
	return p, scope
}

// after returns the place of the page that follows, or nil after the last. A short
// page does not count as the last: shops cap the size that they are asked for.
func (p *paging) after(at bookmark, items []any, next string, withReply expression.Variables) (*bookmark, error) {
	following := &bookmark{Pages: at.Pages + 1, Entries: at.Entries + len(items), Next: next}
	if len(items) > 0 {
		digest := sha256.Sum256(fmt.Append(nil, items))
		following.Digest = fmt.Sprintf("%x", digest[:12])
	}
	if (following.Digest != "" && following.Digest == at.Digest) || (next != "" && next == at.Next) {
		return nil, p.Errorf("the shop answers with the same page again; check how the page is asked for, or tell the last one by total or more")
	}
	canGoOn := len(items) > 0
	if p.by == byCursor || p.by == byLink {
		canGoOn = next != ""
	}
	if p.more == nil && p.total == nil {
		return when(canGoOn, following), nil
	}
	promised, err := p.promisesMore(following.Entries, withReply)
	if err != nil {
		return nil, err
	}
	// A shop that filters its pages may leave one empty, and say that more follow.
	canGoOn = canGoOn || (p.by == byPage && p.more != nil)
	if promised && !canGoOn && p.all {
		return nil, p.Errorf("the list ends after %d entries, though the shop says that there are more", following.Entries)
	}
	return when(promised && canGoOn, following), nil
}

func (p *paging) promisesMore(seen int, withReply expression.Variables) (bool, error) {
	if p.more != nil {
		return expression.As(p.more, withReply, value.Bool)
	}
	total, err := expression.As(p.total, withReply, value.Integer)
	return seen < total, err
}

func when(wanted bool, place *bookmark) *bookmark {
	if !wanted {
		return nil
	}
	return place
}
