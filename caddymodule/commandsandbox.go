package caddymodule

import (
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/books"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
)

const sandboxPayPath = "/bcp/sandbox/pay"

func init() {
	registerCommand(sandboxCommand, route(sandboxPayPath, ofShop, gateway.Operator.PayInSandbox))
}

func sandboxCommand() *cobra.Command {
	pay := &cobra.Command{
		Use:   "pay CHECKOUT",
		Short: "Pays a test purchase",
		Long: `Pays the open charge of a checkout in a shop with ` + "`pix sandbox`" + `, as nothing else
can. CHECKOUT is its id, its Pix code, or the shop's id or number of its order.

Exit codes: 0 paid; 1 there is no open charge, or the shop refused the order;
2 could not run; 3 the reply was lost.`,
		Example: `  caddy bcp sandbox pay 1001
  caddy bcp sandbox pay '00020101021226…'`,
	}
	client := newAdminClient(pay)
	pay.RunE = running(cobra.MinimumNArgs(1), func(_ *cobra.Command, args []string) error {
		// A Pix code has spaces, and may be pasted without quotes.
		report, err := ask(client, sandboxPayPath, gateway.SandboxWish{Checkout: strings.Join(args, " ")}, client.showSandboxPayment)
		if err == nil && report.Refused {
			return cli.ErrFailed
		}
		return err
	})
	return group(&cobra.Command{Use: "sandbox", Short: "Plays the buyer's bank in a shop with `pix sandbox`"}, pay)
}

func (c *adminClient) showSandboxPayment(report gateway.SandboxReport) {
	c.say("Paid %s for checkout %s, with no real money.", report.Amount, report.Checkout)
	switch {
	case report.Refused:
		c.say("The shop has cancelled or refused order %s, so there is no sale.", report.ShopOrder)
	case report.Order == "":
		c.say("The shop has yet to take the payment for order %s. The gateway keeps trying; its log says why.", report.ShopOrder)
	case !report.CancelAt.IsZero():
		c.say("Test order %s (%s) will be cancelled at %s, Brasília time.", report.ShopOrder, report.Order, books.LocalTime(report.CancelAt))
	}
}
