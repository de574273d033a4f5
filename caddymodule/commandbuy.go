package caddymodule

import (
	"context"
	"encoding/json/v2"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/rehearsal"
)

func init() {
	registerCommand(buyCommand)
}

func buyCommand() *cobra.Command {
	var (
		wish        rehearsal.Wish
		profileFile string
		sandboxPay  bool
	)
	command := &cobra.Command{
		Use:   "buy GATEWAY",
		Short: "Plays a signed agent, to rehearse a purchase",
		Long: `Buys from the gateway at an address as an agent would, prints each step, and
verifies the shop's signatures. It stops at the quote. With --order it places a
REAL order in the shop, shows its Pix code and waits; on timeout or Ctrl-C it
cancels the checkout.

The gateway fetches the agent's profile. For one with ` + "`development`" + ` the command
serves that on loopback, and gets the order's webhook too. For a public one, run
it with --key and --write-profile, publish that file on HTTPS, and buy with --key
and --profile-url.

--address, --config, --adapter and --shop serve only --sandbox-pay.

Exit codes: 0 quoted or sold; 1 refused, unpaid or not verified; 2 could not run;
3 an order may stand, and its outcome is unknown.`,
		Example: `  caddy bcp buy localhost:8081
  caddy bcp buy localhost:8081 --item cafe-500g --quantity 2 --cep 20040-020 --order

  caddy bcp buy --key agent.key --write-profile agent.json
  caddy bcp buy loja.example.com.br --key agent.key --profile-url https://example.com/agent.json`,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&wish.Items, "item", nil, "the `id` of an item; it may be repeated (default: the cheapest on the catalog's first page)")
	flags.StringVar(&wish.Search, "search", "", "take the cheapest item that these `words` find")
	flags.IntVar(&wish.Quantity, "quantity", 1, "how many `units` of each item")
	flags.StringArrayVar(&wish.Coupons, "coupon", nil, "a coupon's `code`; it may be repeated")
	flags.StringVar(&wish.Shipping, "shipping", "", "the shipping option's `id` (default: the cheapest)")
	flags.StringVar(&wish.Buyer.Name, "name", "", "the buyer's full `name`; this and the next seven are made up by default")
	flags.StringVar(&wish.Buyer.Email, "email", "", "the buyer's e-mail `address`")
	flags.StringVar(&wish.Buyer.Phone, "phone", "", "the buyer's phone `number`")
	flags.StringVar(&wish.Buyer.TaxID, "tax-id", "", "the buyer's `CPF` or CNPJ")
	flags.StringVar(&wish.Buyer.Street, "street", "", "the `street` and number")
	flags.StringVar(&wish.Buyer.District, "district", "", "the `district` (bairro)")
	flags.StringVar(&wish.Buyer.City, "city", "", "the `city`")
	flags.StringVar(&wish.Buyer.CEP, "cep", "", "the `CEP`, which also gives the state")
	flags.BoolVar(&wish.Order, "order", false, "go beyond the quote: place a real order, and wait for its Pix")
	flags.DurationVar(&wish.Timeout, "timeout", 5*time.Minute, "how long to wait for the payment")
	flags.BoolVar(&sandboxPay, "sandbox-pay", false, "with --order, pay a sandbox's charge through Caddy's admin endpoint")
	flags.StringVar(&wish.KeyFile, "key", "", "the `file` of the agent's key, which is made if it is missing")
	flags.StringVar(&wish.ProfileURL, "profile-url", "", "the `URL` of that key's profile; the command itself serves an http:// one on loopback")
	flags.StringVar(&profileFile, "write-profile", "", "write the profile of --key to this `file`, and buy nothing")
	client := newAdminClient(command)

	arguments := func(_ *cobra.Command, args []string) error {
		switch {
		case profileFile != "" && len(args) > 0:
			return errors.New("--write-profile buys nothing, and takes no gateway")
		case profileFile == "" && len(args) != 1:
			return errors.New("name one gateway, such as localhost:8081 or loja.example.com.br")
		}
		return nil
	}
	command.RunE = running(arguments, func(_ *cobra.Command, args []string) (err error) {
		if profileFile != "" {
			return writeAgentProfile(client, wish.KeyFile, profileFile)
		}
		if wish.Gateway = args[0]; sandboxPay {
			if client.address, err = client.findCaddy(); err != nil {
				return err
			}
			wish.PayInSandbox = client.payInSandbox
		}
		return rehearse(client, wish)
	})
	return command
}

func writeAgentProfile(c *adminClient, keyFile, profileFile string) error {
	written, err := rehearsal.WriteProfile(keyFile, profileFile)
	if err != nil {
		return err
	}
	if c.asJSON {
		return json.MarshalEncode(c.jsonEncoder(), written)
	}
	c.say("Wrote %s, which holds no secret. Keep %s private.", written.Profile, written.Key)
	c.say("Publish the profile at a public HTTPS address that answers with no redirect, and run:")
	c.say("  caddy bcp buy GATEWAY --key %s --profile-url URL", written.Key)
	return nil
}

func rehearse(c *adminClient, wish rehearsal.Wish) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A later Ctrl-C ends the process without waiting for the cancellation. One at
	// once does not: timeout(1) sends its signal twice.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	// Ctrl-C also ends a pager or tee, and the next line printed would end us before we cancel.
	signal.Ignore(syscall.SIGPIPE)

	steps := c.command.OutOrStdout()
	if c.asJSON {
		steps = c.command.ErrOrStderr()
	}
	report, err := rehearsal.Run(ctx, wish, steps)
	if err != nil {
		return err
	}
	if c.asJSON {
		if err := json.MarshalEncode(c.jsonEncoder(), report); err != nil {
			return err
		}
	}
	switch {
	case report.Outcome == rehearsal.Unknown:
		return errors.Join(cli.ErrUnknownOutcome, errors.New(report.Error))
	case report.Error != "":
		cli.PrintError(c.command.ErrOrStderr(), errors.New(report.Error))
		return cli.ErrFailed
	}
	return nil
}

func (c *adminClient) payInSandbox(checkout string) error {
	reply, err := c.open(sandboxPayPath, gateway.SandboxWish{Checkout: checkout})
	if err != nil {
		return err
	}
	return reply.Close()
}
