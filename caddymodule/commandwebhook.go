package caddymodule

import (
	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/caddybcp/caddy-bcp/internal/gateway"
)

const (
	showWebhookPath     = "/bcp/webhook/show"
	registerWebhookPath = "/bcp/webhook/register"
)

func init() {
	registerCommand(webhookCommand,
		route(showWebhookPath, ofShop, gateway.Operator.Webhooks),
		route(registerWebhookPath, ofShop, gateway.Operator.RegisterWebhooks),
	)
}

func webhookCommand() *cobra.Command {
	show := &cobra.Command{
		Use:   "show",
		Short: "Shows whom each PSP notifies",
		Long: `Asks each of the shop's PSPs whom it notifies of payments. Of another system's
URL, the query and whatever else could be a secret are left out.

Exit codes: 0 each PSP that can tell notifies the gateway; 1 one does not, or
could not be asked; 2 could not run; 3 the reply was lost.`,
		Example: "  caddy bcp webhook show",
	}
	register := &cobra.Command{
		Use:   "register",
		Short: "Has each PSP notify the gateway",
		Long: `Registers the gateway's URL at each of the shop's PSPs, or says how to by hand.
Repeating it is safe. A Pix key has one webhook, on which the shop's plugin or
ERP may depend: another system's URL is displaced only with --replace.

Exit codes: 0 registered wherever a PSP's API allows; 1 another URL is in the
way, or a PSP refused; 2 could not run; 3 the reply was lost.`,
		Example: `  caddy bcp webhook register
  caddy bcp webhook register --replace`,
	}
	var wish gateway.WebhookWish
	register.Flags().BoolVar(&wish.Replace, "replace", false, "displace another system's URL, which then hears of no payment")
	askOfWebhooks(show, showWebhookPath, struct{}{})
	askOfWebhooks(register, registerWebhookPath, &wish)
	return group(&cobra.Command{
		Use:   "webhook",
		Short: "Shows and registers the PSPs' notifications of payments",
		Long: `A PSP's webhook makes the gateway see a payment sooner. Without one, polling finds it.
For the webhooks that the gateway sends to agents' platforms, see caddy bcp webhooks.`,
	}, show, register)
}

func askOfWebhooks(command *cobra.Command, path string, wish any) {
	client := newAdminClient(command)
	command.RunE = running(cobra.NoArgs, func(*cobra.Command, []string) error {
		reports, err := ask(client, path, wish, client.showWebhooks)
		for _, report := range reports {
			if err == nil && report.Status != gateway.WebhookRegistered && report.Status != gateway.WebhookManual {
				return cli.ErrFailed
			}
		}
		return err
	})
}

func (c *adminClient) showWebhooks(reports []gateway.WebhookReport) {
	for _, report := range reports {
		c.say("%s (%s): %s", report.Handler, report.Account, report.Status)
		c.say("  The gateway's URL: %s", report.URL)
		for _, other := range report.Others {
			c.say("  The PSP notifies:  %s", other)
		}
		for _, other := range report.Replaced {
			c.say("  It has replaced:   %s", other)
		}
		switch report.Status {
		case gateway.WebhookUnregistered:
			c.say("  To register it, run: caddy bcp webhook register")
		case gateway.WebhookTaken:
			c.say("  Nothing was changed. Give the gateway a Pix key of its own, or add --replace if that system needs no notice of payments.")
		case gateway.WebhookManual:
			c.say("  The gateway can neither read nor set this PSP's webhook. Enter the gateway's URL in the PSP's dashboard, for payment events.")
		case gateway.WebhookFailed:
			c.say("  %s", report.Error)
		}
	}
}
