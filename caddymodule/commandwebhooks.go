package caddymodule

import (
	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/books"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/records"
)

const (
	listDeliveriesPath = "/bcp/webhooks/list"
	replayPath         = "/bcp/webhooks/replay"
)

func init() {
	registerCommand(webhooksCommand,
		route(listDeliveriesPath, ofRecords, gateway.Clerk.Webhooks),
		route(replayPath, ofRecords, gateway.Clerk.Replay),
	)
}

func webhooksCommand() *cobra.Command {
	command := listDeliveriesCommand("webhooks", "Lists and replays the webhooks that agents' platforms have not taken")
	command.AddCommand(listDeliveriesCommand("list", "Lists them, as webhooks alone does"), replayCommand())
	return command
}

func listDeliveriesCommand(use, short string) *cobra.Command {
	command := &cobra.Command{
		Use: use, Short: short,
		Long: `Lists, oldest first, the webhooks about orders that are failing, and those that
were abandoned after four days. For the PSPs' notifications to the gateway, see
caddy bcp webhook, with no s.

Exit codes: 0 there is none; 1 there is one, or the database is down; 2 could not
run; 3 the reply was lost.`,
		Example: "  caddy bcp webhooks --shop loja.example.com.br",
	}
	client := newAdminClient(command)
	var filter records.WebhookFilter
	command.Flags().IntVar(&filter.Limit, "limit", 50, "the most to list, up to 1000")
	command.RunE = running(cobra.NoArgs, func(*cobra.Command, []string) error {
		list, err := ask(client, listDeliveriesPath, filter, func(list records.WebhookList) {
			client.showDeliveries(list.Webhooks)
			client.say("Webhooks: %d failing, %d abandoned, %d waiting for their first try.", list.Failing, list.Abandoned, list.Waiting)
		})
		return failedIf(list.Failing+list.Abandoned > 0, err)
	})
	return command
}

func replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "replay (ID | --all)",
		Short: "Sends failing and abandoned webhooks again now",
		Long: `Sends a webhook now, with its Webhook-Id, after those of its order that came
before it. One that is delivered closes its case. An abandoned one gets one try,
or none if the platform has since taken a later one, which has the whole order.

Exit codes: 0 the platforms have them all; 1 one failed again, is still queued or
needs no replay; 2 no such webhook, or could not run; 3 the reply was lost, and
repeating is safe.`,
		Example: `  caddy bcp webhooks replay --all
  caddy bcp webhooks replay 0b6f1c0e-52a1-4c58-9d0e-3f6f0a1b2c3d`,
	}
	client := newAdminClient(command)
	var wish records.ReplayWish
	command.Flags().BoolVar(&wish.All, "all", false, "all of the shop's that are failing or abandoned")
	command.Flags().IntVar(&wish.Wait, "wait", 30, "for how many `seconds` to wait for the tries")
	command.RunE = running(cobra.MaximumNArgs(1), func(_ *cobra.Command, args []string) error {
		if len(args) == 1 {
			wish.ID = args[0]
		}
		report, err := ask(client, replayPath, wish, func(report records.Replay) {
			client.showDeliveries(report.Failures)
			client.say("Webhooks: %d delivered, %d superseded, %d failed, %d still queued.", report.Delivered, report.Superseded, report.Failed, report.Queued)
		})
		return failedIf(report.Failed+report.Queued > 0, err)
	})
	return command
}

func (c *adminClient) showDeliveries(webhooks []records.Webhook) {
	for _, w := range webhooks {
		c.say("%s  %s  since %s  %s", w.ID, w.Status, books.LocalTime(w.FailingSince), w.Outcome())
		if w.Platform != "" {
			c.say("  Checkout %s, to %s", w.Checkout, w.Platform)
		}
	}
}
