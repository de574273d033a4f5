package mapping

import (
	"context"
	"time"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/steps"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

var shopPixFields = []expression.Field[adapters.ShopPix]{
	expression.TextField("code", func(p *adapters.ShopPix) *string { return &p.Code }).Required(),
	expression.TimeField("expires_at", func(p *adapters.ShopPix) *time.Time { return &p.ExpiresAt }),
}

var challengeFields = []expression.Field[commerce.Challenge]{
	expression.TextField("challenge_url", func(c *commerce.Challenge) *string { return &c.URL }),
}

// paymentOperation is issue_pix or charge_card.
type paymentOperation[T any] struct {
	name adapters.Operation
	// sequence is nil if the file omits the operation.
	sequence *steps.Sequence
	result   expression.Record[T]
}

func compilePayment[T any](c orderCompiler, name adapters.Operation, fields []expression.Field[T]) paymentOperation[T] {
	operation, node := paymentOperation[T]{name: name}, c.root.Get(string(name))
	if !node.Present() {
		return operation
	}
	if !c.root.Get("cancel").Present() || (!c.root.Get("order").Present() && !c.root.Get("find").Present()) {
		node.Fail("%s needs cancel, and order or find: the order's status is what proves the payment", name)
	}
	node.Only("steps", "result")
	scope := c.scope.With("order_id", types.String)
	if name == adapters.OpChargeCard {
		scope = scope.With("card", typeOf(cardObject(adapters.CardCharge{}))).WithSecret("card_token").WithSecret("card_cryptogram")
	} else {
		node.Need("result")
	}
	operation.sequence, scope = c.api.Sequence(node, steps.Changing, scope)
	if result := node.Get("result"); result.Present() {
		operation.result = expression.NewRecord(scope, result, fields)
	}
	return operation
}

func (o paymentOperation[T]) run(ctx context.Context, variables expression.Variables, state adapters.State) (value T, err error) {
	if o.sequence == nil {
		return value, lacking(o.name)
	}
	result, err := o.sequence.Run(ctx, variables, state)
	if err != nil {
		return value, err
	}
	if err := o.result.Fill(result.Variables, &value); err != nil {
		return value, unusable(o.name, commerce.UnknownOutcome, err)
	}
	return value, nil
}

// IssuePix implements [adapters.PixIssuer].
func (s *Shop) IssuePix(ctx context.Context, purchase adapters.Purchase) (adapters.ShopPix, error) {
	return s.pix.run(ctx, purchaseVariables(purchase), purchase.State)
}

// ChargeCard implements [adapters.CardCharger].
func (s *Shop) ChargeCard(ctx context.Context, purchase adapters.Purchase, charge adapters.CardCharge) (commerce.Challenge, error) {
	variables := purchaseVariables(purchase).With("card", cardObject(charge)).With("card_token", string(charge.Token)).
		With("card_cryptogram", value.Optional(string(charge.Authentication.Cryptogram)))
	return s.card.run(ctx, variables, purchase.State)
}
