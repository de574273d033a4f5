package records

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

// holding is a checkout or a cart with something of a person's.
type holding struct {
	*store.Checkout
	part
}

// holdings finds them, oldest first.
func (s Shop) holdings(ctx context.Context, p Person) ([]holding, error) {
	ids, err := s.Store.SearchCheckouts(ctx, p.sieve())
	if err != nil {
		return nil, err
	}
	found, err := s.sift(ctx, ids, p.partIn)
	if err != nil {
		return nil, err
	}
	var own []string
	for _, h := range found {
		if h.role == Buyer {
			own = append(own, h.ID)
		}
	}
	if len(own) > 0 {
		if ids, err = s.Store.SearchCarts(ctx, containsAny(own)); err != nil {
			return nil, err
		}
		// A cart that names nobody has the signals of whoever checked it out.
		carts, err := s.sift(ctx, ids, func(cart *store.Checkout) part {
			if isNameless(cart) && p.partIn(cart).role == "" && slices.Contains(own, cart.Cart.CheckoutID) {
				return part{role: Buyer}
			}
			return part{}
		})
		if err != nil {
			return nil, err
		}
		found = append(found, carts...)
	}
	slices.SortStableFunc(found, func(a, b holding) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return found, nil
}

func isNameless(c *store.Checkout) bool {
	buyer := c.Terms.Buyer
	return buyer.Email == "" && buyer.Phone == "" && buyer.TaxID == "" && c.ErasedAt.IsZero()
}

func (s Shop) sift(ctx context.Context, ids []string, partIn func(*store.Checkout) part) (found []holding, _ error) {
	for _, id := range ids {
		c, err := s.Store.Checkout(ctx, id)
		if errors.Is(err, store.ErrNotFound) {
			continue // retention has just deleted it
		}
		if err != nil {
			return nil, err
		}
		if part := partIn(c); part.role != "" {
			found = append(found, holding{c, part})
		}
	}
	return found, nil
}

func containsAny(ids []string) store.Sieve {
	return func(text []byte) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return bytes.Contains(text, []byte(id)) })
	}
}

// proof is the evidence of one attempt.
type proof struct {
	reference string
	role      Role
	steps     []store.Evidence
}

// proofs finds evidence by its own content too, since it outlasts the erasure of its checkout.
func (s Shop) proofs(ctx context.Context, p Person, holdings []holding) (found []proof, _ error) {
	references, err := s.Store.SearchEvidence(ctx, p.sieve())
	if err != nil {
		return nil, err
	}
	roles := map[string]Role{}
	for _, h := range holdings {
		if h.Order != nil {
			sale := h.Attempts[len(h.Attempts)-1].Reference
			references, roles[sale] = append(references, sale), h.role
		}
	}
	slices.Sort(references)
	for _, reference := range slices.Compact(references) {
		steps, err := s.Store.Evidence(ctx, reference)
		if err != nil {
			return nil, err
		}
		shows := func(where func(string) bool) bool {
			return slices.ContainsFunc(steps, func(step store.Evidence) bool {
				return p.isIn([]byte(step.Terms), where) || p.isIn(step.Request.Body, where)
			})
		}
		switch {
		case len(steps) == 0:
		case roles[reference] == Buyer || shows(ofBuyer):
			found = append(found, proof{reference, Buyer, steps})
		case roles[reference] == Mentioned || shows(ofAnybody):
			found = append(found, proof{reference, Mentioned, steps})
		}
	}
	return found, nil
}
