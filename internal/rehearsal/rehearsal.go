// Package rehearsal takes an agent through one purchase at a running gateway, and
// tells each step.
package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/caddybcp/caddy-bcp/internal/agent"
)

type purchase struct {
	Wish
	out      io.Writer
	steps    int
	shop     agent.Shop
	agent    *agent.Agent
	checkout agent.Checkout
	report   Report
	// ordered is set before the request that may place the order is sent.
	ordered bool
}

// Run rehearses a purchase. An error means that it could not begin; whatever goes
// wrong later is in the report. If ctx ends first, the checkout is cancelled.
func Run(ctx context.Context, wish Wish, out io.Writer) (Report, error) {
	if err := wish.check(); err != nil {
		return Report{}, err
	}
	options, err := wish.agentOptions()
	if err != nil {
		return Report{}, err
	}
	p := &purchase{Wish: wish, out: out}
	if err := p.discover(ctx); err != nil {
		return Report{}, err
	}
	if p.agent, err = agent.Start(p.shop, options); err != nil {
		return Report{}, err
	}
	defer p.agent.Close()
	p.say("The agent's profile is %s", p.agent.ProfileURL)

	if err = p.buy(ctx); err != nil {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		err = p.giveUp(context.WithoutCancel(ctx), err)
	}
	if p.report.Outcome == Sold {
		err = p.verifyOrder(ctx)
	}
	return p.conclude(err), nil
}

func (p *purchase) discover(ctx context.Context) (err error) {
	p.step("Reading the profile of %s", p.Gateway)
	if p.shop, err = agent.Discover(ctx, p.Gateway); err != nil {
		return fmt.Errorf("no gateway was found at %s: %w", p.Gateway, err)
	}
	pix := "takes Pix, with REAL money"
	switch {
	case p.shop.PixHandlerID == "":
		pix = "takes no Pix"
	case p.shop.Sandbox:
		pix = "takes Pix in a test environment"
	}
	p.say("BCP %s at %s; it %s", p.shop.Version, p.shop.Endpoint, pix)
	switch {
	case p.Order && p.shop.PixHandlerID == "":
		return errors.New("--order pays by Pix, and this gateway takes none")
	case p.PayInSandbox != nil && !p.shop.Sandbox:
		return errors.New("--sandbox-pay needs a gateway with `pix sandbox`")
	case len(p.Items) == 0 && !p.shop.Searches:
		return errors.New("this shop's catalog cannot be searched: name an item with --item")
	}
	return nil
}

func (p *purchase) buy(ctx context.Context) error {
	steps, outcome := []func(context.Context) error{p.search, p.create, p.giveAddress, p.chooseShipping, p.checkQuote}, Quoted
	if p.Order {
		steps, outcome = append(steps, p.complete, p.awaitPayment), Sold
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	p.report.Outcome = outcome
	return nil
}
