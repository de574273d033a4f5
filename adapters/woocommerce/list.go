package woocommerce

import (
	"context"
	"slices"
)

// perPage is the most that either API lists at once.
const perPage = 100

// identified is a resource of which only the id is read.
type identified struct {
	ID int64 `json:"id"`
}

// byID reads the members of a list that have the ids.
func byID[T any](ctx context.Context, a *api, list call, ids []int64) (all []T, err error) {
	for some := range slices.Chunk(ids, perPage) {
		list.query.Set("include", idList(some))
		list.query.Set("per_page", idText(perPage))
		var page []T
		if err := a.do(ctx, list, &page); err != nil {
			return nil, err
		}
		all = append(all, page...)
	}
	return all, nil
}
