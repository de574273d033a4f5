package steps

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// RunPage runs a search for one page. The cursor is empty, or the one that came
// with the page before; the last page comes with none.
func (s *Sequence) RunPage(ctx context.Context, variables expression.Variables, cursor string) (result Result, next string, err error) {
	r := &run{Sequence: s}
	if cursor != "" && json.Unmarshal([]byte(cursor), &r.at) != nil {
		return Result{}, "", commerce.Fail(commerce.Misconfigured, errors.New("the cursor was not made by a mapping"))
	}
	if result, err = r.all(ctx, variables, &adapters.MemoryState{}); err != nil || r.following == nil {
		return result, "", err
	}
	encoded, err := json.Marshal(r.following)
	return result, string(encoded), err
}

// pages runs a step that has paging, and returns the value of steps.NAME.
func (r *run) pages(ctx context.Context, step *step, variables expression.Variables) (map[string]any, error) {
	if !step.paging.all {
		if r.turned {
			return nil, errors.New("an earlier step has turned the search's page; let only one run, or give one all: true")
		}
		read, err := r.page(ctx, step, variables, r.at)
		r.turned, r.following = true, read.following
		return expression.Variables(read.members).With("items", read.items), err
	}
	items := []any{}
	for at := new(bookmark); at != nil; {
		read, err := r.page(ctx, step, variables, *at)
		if err != nil {
			return nil, err
		}
		if items, at = append(items, read.items...), read.following; len(items) > expression.MaxEntries {
			return nil, fmt.Errorf("the pages have more than %d entries", expression.MaxEntries)
		}
	}
	return map[string]any{"items": items}, nil
}

type page struct {
	reply
	items []any
	// following is nil on the last page.
	following *bookmark
}

func (r *run) page(ctx context.Context, step *step, variables expression.Variables, at bookmark) (read page, err error) {
	p := step.paging
	if p.by != byLink {
		variables = variables.With("page", at.variable())
	} else if at.Next != "" {
		if step, err = step.following(at.Next); err != nil {
			return read, err
		}
	}
	if read.reply, err = r.once(ctx, step, variables); err != nil {
		return read, err
	}
	if read.Status/100 == 4 && isBusinessAnswer(read.Status) && !read.IsPage() {
		// A rule has let it pass: some shops answer so past the last page.
		if read.items = []any{}; p.all && at.Pages > 0 && (p.more != nil || p.total != nil || at.Next != "") {
			err = p.Errorf("the shop answers HTTP %d for a page that it has announced", read.Status)
		}
		return read, err
	}
	variables = variables.WithAll(read.members)
	if read.items, err = expression.As(p.items, variables, value.List); err != nil {
		return read, err
	}
	next, err := p.next.Text(variables)
	if err == nil && p.by == byLink {
		next, err = r.api.nextLink(step, read.reply, next)
	}
	if err == nil {
		read.following, err = p.after(at, read.items, next, variables)
	}
	return read, err
}
