package woocommerce

import (
	"context"
	"encoding/json/jsontext"
	"net/http"

	"github.com/caddybcp/caddy-bcp/adapters"
)

// CheckAccess implements [adapters.AccessChecker]. A key may be for reading alone, which
// only a POST shows, so it also sends a batch with nothing in it.
func (s *Shop) CheckAccess(ctx context.Context, _ adapters.Purchase) error {
	if err := s.api.do(ctx, get(restAPI+"orders", "id", "per_page", "1"), new([]identified)); err != nil {
		return err
	}
	empty := call{method: http.MethodPost, route: restAPI + "orders/batch", body: map[string][]any{"update": {}}}
	return s.api.do(ctx, empty, new(jsontext.Value))
}
