package woocommerce

import (
	"context"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// checkCouponUse enforces a coupon's limit for each buyer. The shop does that for
// guests only in its own checkout's last step, which these orders never take.
func (s *Shop) checkCouponUse(ctx context.Context, discounts []commerce.Discount, email string) error {
	for _, discount := range discounts {
		if discount.Code == "" {
			continue
		}
		var coupons []struct {
			Limit int `json:"usage_limit_per_user"`
			// UsedBy has an e-mail address or a customer's id for each use.
			UsedBy []scalar `json:"used_by"`
		}
		if err := s.api.do(ctx, get(restAPI+"coupons", "usage_limit_per_user,used_by", "code", discount.Code), &coupons); err != nil {
			return err
		}
		if len(coupons) == 0 || coupons[0].Limit == 0 || len(coupons[0].UsedBy) < coupons[0].Limit {
			continue
		}
		var accounts []identified
		if err := s.api.do(ctx, get(restAPI+"customers", "id", "email", email, "role", "all"), &accounts); err != nil {
			return err
		}
		uses := 0
		for _, user := range coupons[0].UsedBy {
			if strings.EqualFold(string(user), email) || slices.ContainsFunc(accounts, func(a identified) bool { return idText(a.ID) == string(user) }) {
				uses++
			}
		}
		if uses >= coupons[0].Limit {
			problem := couponProblem(discount.Code, "O comprador já usou este cupom o máximo de vezes. Remova-o para concluir.")
			problem.Severity = commerce.Recoverable
			return commerce.Refuse(problem)
		}
	}
	return nil
}
