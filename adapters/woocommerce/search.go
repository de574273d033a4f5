package woocommerce

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce/br"
)

const searchPageSize = 30

// term is a category, a tag or a value of an attribute.
type term struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	Slug string `json:"slug"`
}

// pass is one listing of the REST API's, which looks for words in titles and
// descriptions and leaves out those that follow a hyphen.
type pass struct {
	words      string
	categories []int64
}

// Search implements [adapters.Searcher]. The Store API's own search would not do:
// it looks for the whole query as one piece of a title.
func (s *Shop) Search(ctx context.Context, query adapters.Query) (adapters.Page, error) {
	passes, err := s.passes(ctx, query)
	if err != nil {
		return adapters.Page{}, err
	}
	at, page := 0, int64(1)
	if query.Cursor != "" {
		if _, err := fmt.Sscanf(query.Cursor, "%d.%d", &at, &page); err != nil || at < 0 {
			return adapters.Page{}, misconfigured(fmt.Errorf("%.20q is not this adapter's cursor", query.Cursor))
		}
	}
	var listed []listing
	for at < len(passes) && len(listed) < searchPageSize {
		var some []listing
		c := listingCall("search", passes[at].words, "category", idList(passes[at].categories), "per_page", idText(searchPageSize), "page", idText(page))
		if err := s.api.do(ctx, c, &some); err != nil {
			return adapters.Page{}, err
		}
		if listed, page = append(listed, some...), page+1; len(some) < searchPageSize {
			at, page = at+1, 1
		}
	}
	// A product may be set to show only in the shop's lists, or only in its search.
	elsewhere := "catalog"
	if len(query.Words) == 0 {
		elsewhere = "search"
	}
	var result adapters.Page
	result.Products, err = s.describe(ctx, slices.DeleteFunc(listed, func(l listing) bool { return l.Visibility == elsewhere }))
	if at < len(passes) {
		result.Next = fmt.Sprintf("%d.%d", at, page)
	}
	return result, err
}

// passes do not overlap. Products with both stems come first, then those with one,
// whose other word may be a size or a colour, then those in a category so named.
func (s *Shop) passes(ctx context.Context, query adapters.Query) ([]pass, error) {
	stems := stemsOf(query.Words)
	if len(stems) == 0 && len(query.Filter.Categories) == 0 {
		return []pass{{}}, nil
	}
	categories, err := s.categories.get(s.host.Now(), time.Minute, func() (all []term, err error) {
		err = s.api.do(ctx, get(storeAPI+"products/categories", "id,name"), &all)
		return all, err
	})
	if err != nil {
		return nil, err
	}
	var within, named []int64
	for _, category := range categories {
		name := br.Fold(line(category.Name))
		if slices.ContainsFunc(query.Filter.Categories, func(wanted string) bool { return br.Fold(line(wanted)) == name }) {
			within = append(within, category.ID)
		}
		if slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(name, br.Fold(stem)) }) {
			named = append(named, category.ID)
		}
	}
	if len(query.Filter.Categories) > 0 && len(within) == 0 {
		return nil, nil
	}
	passes := []pass{{strings.Join(stems, " "), within}}
	if len(stems) == 2 {
		passes = append(passes, pass{stems[0] + " -" + stems[1], within}, pass{stems[1] + " -" + stems[0], within})
	}
	if len(named) > 0 {
		passes = append(passes, pass{"-" + strings.Join(stems, " -"), named})
	}
	return passes, nil
}

// stemsOf takes the two longest words, without the endings that plurals change.
// The shop's database ignores accents and capitals.
func stemsOf(words []string) (stems []string) {
	runs := run.FindAllString(strings.Join(words, " "), -1)
	slices.SortStableFunc(runs, func(a, b string) int { return cmp.Compare(len([]rune(b)), len([]rune(a))) })
	for _, word := range runs {
		letters := []rune(word)
		if len(letters) > 3 && word[0] > '9' {
			letters = []rune(strings.TrimSuffix(word, "s"))
			letters = letters[:min(len(letters), max(len(letters)-2, 4))]
		}
		// WordPress drops a single letter that stands beside another word.
		if stem := string(letters); len(stems) == 0 || (len(stems) == 1 && len(letters) > 1 && stem != stems[0]) {
			stems = append(stems, stem)
		}
	}
	return stems
}
