package mapping

import (
	"context"

	"github.com/caddybcp/caddy-bcp/adapters"
)

// CheckAccess implements [adapters.AccessChecker] by the steps of order, if there are any.
// Their result is not read, since there is no such order.
func (s *Shop) CheckAccess(ctx context.Context, purchase adapters.Purchase) error {
	if s.order.sequence == nil {
		return nil
	}
	_, err := s.order.run(ctx, purchaseVariables(purchase), purchase.State)
	return err
}
