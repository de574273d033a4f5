package stripetest

import "github.com/caddybcp/caddy-bcp/commerce"

// Outcome is what a card's issuer does: one of the constants, or any of Stripe's
// decline codes.
type Outcome string

// The outcomes.
const (
	Approved Outcome = "approved"
	// Challenged waits for [Answer], unless the token comes with a result of 3-D Secure.
	Challenged Outcome = "challenged"
	// Processing waits for [Server.Settle], and is then approved.
	Processing Outcome = "processing"
	Declined   Outcome = "generic_decline"
)

type token struct {
	outcome Outcome
	// most is a shared token's limit.
	most  commerce.Money
	spent bool
	// challenged is the intent that the token has left at a challenge, if any.
	challenged *intent
}

// awaitsResult reports that the token has met a challenge, and has not been put to the issuer.
func (t *token) awaitsResult() bool { return t.challenged != nil && t.challenged.latest == nil }

// PaymentMethod makes a pm_… token, as a platform would with the publishable key.
func (s *Server) PaymentMethod(outcome Outcome) string {
	return s.newToken("pm", &token{outcome: outcome, most: commerce.MaxMoney})
}

// SharedToken makes an spt_… token that pays up to an amount.
func (s *Server) SharedToken(outcome Outcome, most commerce.Money) string {
	return s.newToken("spt", &token{outcome: outcome, most: most})
}

func (s *Server) newToken(prefix string, t *token) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := s.newID(prefix)
	s.tokens[id] = t
	return id
}
