package checkout

import (
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/policy"
)

// withGrants gives the shop the accepted claims, and the coupons that stand for them.
func withGrants(basket commerce.Basket, grants []commerce.Grant) commerce.Basket {
	basket.Extras.Claims = nil
	for _, grant := range grants {
		if grant.Claim != "" {
			basket.Extras.Claims = append(basket.Extras.Claims, grant.Claim)
		}
		if grant.Coupon != "" && !hasCoupon(basket.Coupons, grant.Coupon) {
			basket.Coupons = append(slices.Clip(basket.Coupons), grant.Coupon)
		}
	}
	return basket
}

func hasCoupon(codes []string, code string) bool {
	return slices.ContainsFunc(codes, func(other string) bool { return strings.EqualFold(other, code) })
}

// isReserved reports whether a code is one that only the gateway may give the shop.
func (e *Engine) isReserved(code string) bool {
	discount := e.Config.PixDiscount
	return (discount != nil && strings.EqualFold(discount.Coupon, code)) ||
		slices.ContainsFunc(e.Config.Eligibility, func(b config.Eligibility) bool { return strings.EqualFold(b.Coupon, code) })
}

// withoutReserved answers such a code as any other that does not exist.
func (e *Engine) withoutReserved(basket commerce.Basket) (_ commerce.Basket, problems []commerce.Problem) {
	basket.Coupons = slices.DeleteFunc(slices.Clone(basket.Coupons), func(code string) bool {
		if e.isReserved(code) {
			problems = append(problems, commerce.Problem{
				Code: commerce.CodeCouponInvalid, Severity: commerce.Warning, Field: commerce.FieldCoupon, Key: code, Message: "Cupom inválido.",
			})
		}
		return e.isReserved(code)
	})
	return basket, problems
}

// withoutObjections takes out what the shop has against the coupons of grants, which
// would name their codes, and returns those codes.
func withoutObjections(problems []commerce.Problem, grants []commerce.Grant) (rest []commerce.Problem, declined []string) {
	for _, p := range problems {
		if p.Field == commerce.FieldCoupon && p.Key != "" && slices.ContainsFunc(grants, func(g commerce.Grant) bool { return strings.EqualFold(g.Coupon, p.Key) }) {
			declined = append(declined, p.Key)
		} else {
			rest = append(rest, p)
		}
	}
	return rest, declined
}

// refusalOfOrder gives up the grants that the shop would not place an order with.
func (r *run) refusalOfOrder(err error) []commerce.Problem {
	problems, declined := withoutObjections(refusal(err), r.c.Grants)
	if r.c.Declined = append(r.c.Declined, declined...); declined != nil {
		problems = append(problems, grantDeclined)
	}
	return problems
}

var grantDeclined = commerce.Problem{
	Code: "total_changed", Field: commerce.FieldPayment,
	Message: "A loja não concedeu um dos descontos e nada foi cobrado. Se o comprador concordar com o novo total, conclua novamente.",
}

// reviewClaims answers each claim, and returns the grants that stand.
func (r *run) reviewClaims(v *review, offered []commerce.Grant, sale policy.Sale) (grants []commerce.Grant) {
	var declined []string
	v.problems, declined = withoutObjections(v.problems, offered)
	for _, claim := range sale.Basket.Extras.Claims {
		i := slices.IndexFunc(offered, func(g commerce.Grant) bool { return g.Claim == claim })
		if i < 0 || hasCoupon(declined, offered[i].Coupon) {
			v.add(claimNotAccepted(claim))
			continue
		}
		grant := offered[i]
		var err error
		if grant.Verified, err = r.Policy.Verifies(claim, sale); err != nil {
			r.Logger.ErrorContext(r.ctx, "a rule cannot be applied", "checkout", r.c.ID, "error", err)
		}
		grants = append(grants, grant)
		v.add(claimAccepted(grant))
	}
	for _, grant := range offered {
		switch {
		case grant.Claim != "":
		case hasCoupon(declined, grant.Coupon):
			r.Logger.WarnContext(r.ctx, "the shop declined the coupon of pix_discount", "checkout", r.c.ID)
		default:
			grants = append(grants, grant)
		}
	}
	return grants
}

// unverified has an error for each benefit that may not yet be bought with.
func unverified(grants []commerce.Grant) (problems []commerce.Problem) {
	for _, grant := range grants {
		if !grant.Verified {
			problems = append(problems, commerce.Problem{
				Code: "eligibility_invalid", Field: commerce.FieldClaim, Key: grant.Claim,
				Message: "A loja não confirmou o direito a " + grant.Title + ". Comprove-o ou retire o benefício.",
			})
		}
	}
	return problems
}

func claimAccepted(grant commerce.Grant) commerce.Problem {
	message := "Benefício aplicado: " + grant.Title + "."
	if !grant.Verified {
		message = "Benefício provisório: " + grant.Title + ". Ele precisa ser confirmado antes de concluir a compra."
	}
	return commerce.Problem{Code: "eligibility_accepted", Severity: commerce.Info, Field: commerce.FieldClaim, Key: grant.Claim, Message: message}
}

func claimNotAccepted(claim string) commerce.Problem {
	return commerce.Problem{
		Code: "eligibility_not_accepted", Severity: commerce.Warning, Field: commerce.FieldClaim, Key: claim,
		Message: "Este benefício não vale nesta loja ou para esta compra.",
	}
}
