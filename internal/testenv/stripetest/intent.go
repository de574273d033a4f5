package stripetest

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

const sharedTokenParameter = "payment_method_data[shared_payment_granted_token]"

type intent struct {
	identity
	Status           string            `json:"status"`
	Amount           commerce.Money    `json:"amount"`
	Currency         string            `json:"currency"`
	ClientSecret     string            `json:"client_secret"`
	Metadata         map[string]string `json:"metadata"`
	LastPaymentError *apiError         `json:"last_payment_error"`
	NextAction       *nextAction       `json:"next_action"`
	// LatestCharge is set only in a view.
	LatestCharge any `json:"latest_charge"`

	latest *charge
}

type nextAction struct {
	Type          string    `json:"type"`
	RedirectToURL *redirect `json:"redirect_to_url,omitzero"`
}

type redirect struct {
	URL       string `json:"url"`
	ReturnURL string `json:"return_url"`
}

type charge struct {
	identity
	PaymentIntent  string            `json:"payment_intent"`
	Status         string            `json:"status"`
	Created        int64             `json:"created"`
	Amount         commerce.Money    `json:"amount"`
	AmountCaptured commerce.Money    `json:"amount_captured"`
	AmountRefunded commerce.Money    `json:"amount_refunded"`
	Disputed       bool              `json:"disputed"`
	Metadata       map[string]string `json:"metadata"`
	FailureCode    *string           `json:"failure_code"`
	Outcome        struct {
		Reason *string `json:"reason"`
	} `json:"outcome"`
}

func (i intent) view(expand []string) intent {
	switch {
	case i.latest != nil && slices.Contains(expand, "latest_charge"):
		i.LatestCharge = i.latest
	case i.latest != nil:
		i.LatestCharge = i.latest.ID
	}
	return i
}

func (s *Server) withIntent(serve func(*http.Request, *intent) reply) func(*http.Request) reply {
	return func(r *http.Request) reply {
		if intent := find(s.intents, r.PathValue("id")); intent != nil {
			return serve(r, intent)
		}
		return missing(http.StatusNotFound, "intent", r.PathValue("id"))
	}
}

func (s *Server) createIntent(r *http.Request) reply {
	amount := commerce.Money(number(r, "amount", 0))
	switch {
	case amount < 50:
		return invalid("amount_too_small", "amount", "The amount is too small")
	case amount > 999_999_99:
		return invalid("amount_too_large", "amount", "The amount is too large")
	}
	id := s.newID("pi")
	created := &intent{
		identity: identity{id, "payment_intent"}, Status: "requires_payment_method", Amount: amount,
		Currency: r.Form.Get("currency"), ClientSecret: id + "_secret_fake", Metadata: metadata(r),
	}
	s.intents = append(s.intents, created)
	return ok(created)
}

func (s *Server) readIntent(r *http.Request, i *intent) reply { return ok(i.view(r.Form["expand[]"])) }

func unexpectedState(i *intent) reply {
	return invalid("payment_intent_unexpected_state", "", "The status is "+i.Status)
}

func (s *Server) confirm(r *http.Request, i *intent) reply {
	param, prefix := "payment_method", "pm_"
	if r.Form.Has(sharedTokenParameter) {
		param, prefix = sharedTokenParameter, "spt_"
	}
	id := r.Form.Get(param)
	token, cryptogram := s.tokens[id], r.Form.Get(resultMember("cryptogram"))
	switch {
	case i.Status != "requires_payment_method" && i.Status != "requires_action":
		return unexpectedState(i)
	case token == nil || !strings.HasPrefix(id, prefix):
		return missing(http.StatusBadRequest, param, id)
	case token.spent && (cryptogram == "" || !token.awaitsResult()):
		return invalid("", "", id+" was used before")
	case token.most < i.Amount:
		return invalid("", param, id+" does not cover the amount")
	}
	token.spent, token.challenged, i.LastPaymentError, i.NextAction = true, nil, nil, nil
	switch returnURL := r.Form.Get("return_url"); {
	case cryptogram == ForgedCryptogram:
		s.attempt(i, "authentication_required")
	case token.outcome == Processing:
		i.Status = "processing"
	case token.outcome != Challenged:
		s.attempt(i, token.outcome)
	case cryptogram != "":
		s.attempt(i, Approved)
	case r.Form.Get("error_on_requires_action") == "true":
		s.attempt(i, "authentication_required")
	case returnURL == "":
		i.Status, i.NextAction = "requires_action", &nextAction{Type: "use_stripe_sdk"}
	default:
		i.Status, i.NextAction = "requires_action", &nextAction{"redirect_to_url", &redirect{s.URL + "/3ds/" + i.ID, returnURL}}
	}
	if i.Status == "requires_action" {
		token.challenged = i
	}
	if i.LastPaymentError != nil {
		return i.LastPaymentError.reply(http.StatusPaymentRequired)
	}
	return s.readIntent(r, i)
}

// attempt puts the charge to the issuer.
func (s *Server) attempt(i *intent, outcome Outcome) {
	c := &charge{identity: identity{s.newID("ch"), "charge"}, PaymentIntent: i.ID, Created: time.Now().Unix(), Amount: i.Amount, Metadata: i.Metadata}
	s.charges, i.latest, i.NextAction = append(s.charges, c), c, nil
	if outcome == Approved {
		c.Status, c.AmountCaptured, i.Status, i.LastPaymentError = "succeeded", i.Amount, "succeeded", nil
		return
	}
	c.Status, c.FailureCode, c.Outcome.Reason = "failed", new("card_declined"), new(string(outcome))
	i.Status = "requires_payment_method"
	i.LastPaymentError = &apiError{Type: "card_error", Code: "card_declined", DeclineCode: string(outcome), Message: "Declined: " + string(outcome)}
}

func (s *Server) cancel(r *http.Request, i *intent) reply {
	if i.Status != "requires_payment_method" && i.Status != "requires_action" {
		return unexpectedState(i)
	}
	i.Status, i.LastPaymentError, i.NextAction = "canceled", nil, nil
	return s.readIntent(r, i)
}

func (s *Server) listCharges(r *http.Request) reply {
	from, to := number(r, "created[gte]", 0), number(r, "created[lt]", 1<<62)
	return page(r, s.charges, func(c *charge) bool { return from <= c.Created && c.Created < to })
}

// PayFromBrowser confirms an intent with a good card, as can anyone who has its
// client secret, and reports whether that took money.
func (s *Server) PayFromBrowser(intentID string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := find(s.intents, intentID)
	if i == nil || i.Status != "requires_payment_method" {
		return false
	}
	s.attempt(i, Approved)
	return true
}

// Settle approves what is processing and completes the pending refunds.
func (s *Server) Settle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, i := range s.intents {
		if i.Status == "processing" {
			s.attempt(i, Approved)
		}
	}
	for _, refund := range s.refunds {
		if refund.Status == "pending" {
			refund.Status = "succeeded"
		}
	}
}
