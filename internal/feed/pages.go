package feed

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

const (
	// mostEmptyPages in a row are taken for a catalog that has no end.
	mostEmptyPages = 1000
	tries          = 3
	longestPause   = time.Minute
)

// eachPage turns all the shop's pages. A product that is added meanwhile pushes another
// onto the next page too, so what the page before had is left out.
func (s Source) eachPage(ctx context.Context, use func([]commerce.Product) error) error {
	var (
		query             adapters.Query
		cursors, contents loop
		before            map[string]bool
		empty             int
	)
	for number := 1; ; number++ {
		page, err := call(ctx, s, func(ctx context.Context) (adapters.Page, error) { return s.Shop.Searcher.Search(ctx, query) })
		if err != nil {
			return fmt.Errorf("reading page %d of the catalog: %w", number, err)
		}
		var fresh []commerce.Product
		ids := make(map[string]bool, len(page.Products))
		for _, product := range page.Products {
			if product.ID == "" || (!before[product.ID] && !ids[product.ID]) {
				fresh = append(fresh, product)
			}
			ids[product.ID] = true
		}
		if err := use(fresh); err != nil || page.Next == "" {
			return err
		}
		if empty++; len(ids) > 0 {
			before, empty = ids, 0
		}
		// A shop that ignores the page's number gives the same products under ever new cursors.
		if cursors.closes(page.Next) || (len(ids) > 0 && contents.closes(fmt.Sprintf("%q", slices.Sorted(maps.Keys(ids))))) || empty > mostEmptyPages {
			return fmt.Errorf("the catalog's pages go round in a loop, or have no end, as of page %d", number)
		}
		query.Cursor = page.Next
	}
}

// loop notices that a sequence repeats while remembering one value of it, by Brent's method.
type loop struct {
	mark        string
	steps, span int
}

func (l *loop) closes(value string) bool {
	if value == l.mark {
		return true
	}
	if l.steps++; l.steps > l.span {
		l.mark, l.steps, l.span = value, 0, 2*l.span+1
	}
	return false
}

// call repeats a call that has no effect, since a long catalog is bound to meet a hiccup.
func call[T any](ctx context.Context, s Source, do func(context.Context) (T, error)) (T, error) {
	for try := 1; ; try++ {
		limited, cancel := context.WithTimeout(ctx, s.Timeout)
		answer, err := do(limited)
		cancel()
		if err == nil {
			return answer, ctx.Err()
		}
		failure := commerce.FailureOf(err)
		if try == tries || failure.Kind == commerce.Refused || failure.Kind == commerce.Misconfigured {
			return answer, err
		}
		select {
		case <-time.After(min(max(failure.RetryAfter, s.Pause), longestPause)):
		case <-ctx.Done():
			return answer, errors.Join(err, ctx.Err())
		}
	}
}
